# The installed package inside its host: forks, garbage collection, interrupts and a limit on memory.
library(markerstat)

cohort <- simulate_cohort(2000, 100, seed = 1)
x <- cohort$x
y <- cohort$subtype
follow_up <- survival::Surv(cohort$time, cohort$event)

message("Forked children compute after the parent has used threads")
threaded <- function(seed) {
  list(permute_genes(x, y, permutations = 2000, seed = seed), cluster_tree(x, items = "rows")$merge)
}
in_parent <- lapply(1:2, threaded)
stopifnot(identical(parallel::mclapply(1:2, threaded, mc.cores = 2L), in_parent))

message("The glue is clean under gctorture")
small <- x[1:12, 1:10]
colnames(small)[1L] <- iconv("caf\u00e9", "UTF-8", "latin1")
counts <- matrix(as.integer(small * 10), 12L)
classes <- list(codes = rep(0:1, 5L))
survival <- list(time = 1:10, event = rep(1, 10L))
glue <- function(name, ...) {
  arguments <- list(...)
  entry <- markerstat:::C_call_library
  function() .Call(entry, name, arguments)
}
# Between them, these convert every kind of argument and result, and take each way out.
calls <- list(
  glue("rank_genes", x = small, y = list(classes = classes), options = list(method = "welch")),
  glue("cluster_tree", x = counts),
  glue("distance_matrix", x = small, distances = list(length = 45, attributes = list(Size = 10L, class = "dist"))),
  glue("kaplan_meier", survival = survival, group = classes$codes),
  glue("logrank", survival = survival, group = classes$codes, options = list(seed = 2, trend = FALSE)),
  glue("find_subtypes", x = small, y = survival, genes = list(rows = 1:6)),
  glue("cluster_tree", x = small, options = list(metric = "none")),
  glue("adjust_p", p = 2),
  function() .Call(markerstat:::C_library_defaults, "logrank")
)
outcome <- function(call) tryCatch(call(), markerstat_error = conditionMessage)
# Compiling under torture would take minutes. Torture comes first, when the glue has cached little.
invisible(compiler::enableJIT(0L))
tortured <- lapply(calls, function(call) {
  on.exit(gctorture(FALSE))
  outcome(function() {
    gctorture(TRUE)
    call()
  })
})
stopifnot(identical(tortured, lapply(calls, outcome)), identical(which(vapply(tortured, is.character, NA)), 7:8))

message("SIGINT stops long calls")
wide <- matrix(rnorm(2.4e7), 3000L)
model <- simulate_expression(2000, seed = 1)$model
long_calls <- alist(
  permute_genes(x, y, permutations = 1e8),
  permute_genes(x, follow_up, permutations = 1e8),
  logrank(follow_up, y, p_method = "permutation", permutations = 2e8),
  rank_genes(wide, rep(1:2, 4000L), "svm_rfe"),
  resample_selection(x, y, top = 1, scheme = "bootstrap", times = 1e6),
  select_signature(wide, rep(1:2, 4000L)),
  distance_matrix(wide, "manhattan"),
  cluster_tree(wide, "spearman"),
  cluster_graph(wide),
  cluster_support(x, replicates = 1e7),
  consensus_clusters(x, resamples = 1e5),
  find_subtypes(x, follow_up, 1:50, random_sets = 1e6),
  assess_rankers(model, repeats = 1e4)
)
# Whether the interrupt was raised in one of the two functions that enter the library.
interrupted <- function(call) {
  system(sprintf("sleep 0.4 && kill -INT %d", Sys.getpid()), wait = FALSE)
  callCC(function(leave) {
    withCallingHandlers(eval(call), interrupt = function(condition) {
      leave(deparse1(sys.call(-1L)[[1L]]) %in% c("call_library", "logrank"))
    })
    FALSE
  })
}
ranking <- rank_genes(x, y)
for (call in long_calls) {
  if (!interrupted(call)) stop("not interrupted: ", deparse1(call))
  stopifnot(identical(rank_genes(x, y), ranking))
}

message("configure finds a Rust that is new enough")
home <- tempfile("a home")
toolchain <- function(folder, version) {
  dir.create(file.path(home, folder), recursive = TRUE)
  for (program in c("cargo", "rustc")) {
    writeLines(c("#!/bin/sh", paste("echo", program, version)), file.path(home, folder, program))
    Sys.chmod(file.path(home, folder, program))
  }
}
configure <- function(...) {
  path <- paste(file.path(home, c(..., "tools")), collapse = ":")
  command <- sprintf("cd bindings/r && env -i HOME=%s PATH=%s ./configure 2>&1", shQuote(home), shQuote(path))
  suppressWarnings(system(command, intern = TRUE))
}
toolchain("old", "1.99.0")
toolchain("new", "1.100.0")
dir.create(file.path(home, "tools"))
stopifnot(
  file.symlink(Sys.which("sed"), file.path(home, "tools")),
  identical(configure("old", "new")[-1L], c("cargo 1.100.0", "rustc 1.100.0")),
  identical(attr(configure("old"), "status"), 1L), any(grepl("Found: cargo 1.99.0", configure("old"), fixed = TRUE))
)
toolchain(".cargo/bin", "1.100.1")
stopifnot(identical(configure("old")[-1L], c("cargo 1.100.1", "rustc 1.100.1")))

message("Under ulimit -v, a huge request names its size")
limited <- quote({
  library(markerstat)
  # The ceiling is out of the way, so that it is the system that refuses.
  options(markerstat.memory_limit = 1e15)
  x <- matrix(as.double(1:40000), 1L)
  refusal <- function(call) tryCatch(call, markerstat_error = conditionMessage)
  refusals <- c(
    refusal(cluster_tree(x, "euclidean")), refusal(distance_matrix(x, "euclidean")), refusal(simulate_cohort(4e4, 2e4)),
    refusal(simulate_cohort(80, 1e7)), refusal(simulate_cohort(1e8, 8)), refusal(simulate_expression(1e8, c(4, 4)))
  )
  writeLines(refusals)
  stopifnot(
    length(refusals) == 6L, grepl("6.4 GB of memory, which the system refused", refusals),
    highly_connected(cbind(c(7157, 1956, 100287102), c(1956, 100287102, 7157)))$cluster == 1L,
    grepl("^k: ", refusal(consensus_clusters(matrix(rnorm(400), 20L), k = 2:1e8))),
    inherits(cluster_tree(x[, 1:100, drop = FALSE], "euclidean"), "hclust")
  )
})
script <- tempfile(fileext = ".R")
writeLines(deparse(limited), script)
rscript <- shQuote(file.path(R.home("bin"), "Rscript"))
stopifnot(system(paste("ulimit -v 2000000 && OPENBLAS_NUM_THREADS=1", rscript, shQuote(script))) == 0L)
