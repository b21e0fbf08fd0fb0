# Timing jobs beside their rivals. Each time is the median of repeated runs after one to warm up,
# or a single run if that takes over five seconds.

seconds <- function(job, calls = 1L) {
  once <- function() {
    gc(FALSE)
    start <- Sys.time()
    for (call in seq_len(calls)) value <- job()
    list(seconds = as.double(Sys.time() - start, units = "secs") / calls, value = value)
  }
  first <- once()
  total <- first$seconds * calls
  if (total > 5) {
    return(first)
  }
  runs <- vapply(seq_len(max(3, min(15, 2 / total))), function(run) once()$seconds, 0)
  list(seconds = stats::median(runs), value = first$value)
}

# Times `job(input)` in the R that has the rivals which Debian lacks.
in_other_r <- function(job, input) {
  files <- c(tempfile(), tempfile())
  on.exit(unlink(files))
  environment(job) <- globalenv()
  saveRDS(list(job = job, input = input), files[1L], compress = FALSE)
  script <- "source('benches/harness.R'); f <- commandArgs(TRUE); j <- readRDS(f[1]);
    saveRDS(seconds(function() j$job(j$input)), f[2])"
  clean <- paste0("-u", c("R_HOME", "R_LIBS", "R_LIBS_SITE", "R_LIBS_USER", "LD_LIBRARY_PATH"))
  stopifnot(system2("env", c(clean, Sys.getenv("RIVAL_RSCRIPT"), "-e", shQuote(script), files)) == 0L)
  readRDS(files[2L])
}

# Runs a program that reads doubles from a file, and writes its seconds and then its result to another.
in_program <- function(program, arguments, input) {
  files <- c(tempfile(), tempfile())
  on.exit(unlink(files))
  writeBin(as.double(input), files[1L])
  stopifnot(system2(program, c(arguments, files)) == 0L)
  output <- readBin(files[2L], "double", file.size(files[2L]) / 8)
  list(seconds = output[1L], value = output[-1L])
}

in_python <- function(job, x) {
  # The first two would keep numpy's own OpenBLAS from choosing its best kernels. The others let its
  # temporary arrays reuse their pages.
  python <- c(
    "-uOPENBLAS_CORETYPE", "-uOPENBLAS_L2_SIZE", "MALLOC_MMAP_THRESHOLD_=33000000", "MALLOC_TRIM_THRESHOLD_=1000000000",
    Sys.getenv("RIVAL_PYTHON")
  )
  in_program("env", c(python, "benches/rivals/rivals.py", job, dim(x)), x)
}

# Prints one row. `ours` and `theirs` are timings whose values must agree; both are evaluated only
# if the job was asked for.
compare <- function(job, size, rival, target, ours, theirs, tolerance = 1e-8) {
  pattern <- commandArgs(TRUE)
  if (length(pattern) > 0L && !grepl(pattern[1L], job)) {
    return(invisible())
  }
  agreement <- all.equal(as.vector(ours$value), as.vector(theirs$value), tolerance = tolerance)
  ratio <- theirs$seconds / ours$seconds
  note <- if (!isTRUE(agreement)) paste(" DIFFERS:", agreement[1L]) else if (ratio < target) " (short)" else ""
  cells <- c(
    job, size, rival, duration(theirs$seconds), duration(ours$seconds),
    paste0(format(signif(ratio, 3L), big.mark = ","), "x", note), paste0(target, "x")
  )
  cat("|", paste(cells, collapse = " | "), "|\n")
}

duration <- function(seconds) {
  unit <- findInterval(seconds, c(1e-3, 1)) + 1L
  paste(signif(seconds * c(1e6, 1e3, 1)[unit], 3L), c("us", "ms", "s")[unit])
}

# Keeps a timing's seconds, and turns its value into what is compared.
checking <- function(timing, extract) {
  list(seconds = timing$seconds, value = extract(timing$value))
}

# A slow rival runs a part of the job, and its time is scaled up.
scaled <- function(factor, timing) {
  list(seconds = factor * timing$seconds, value = timing$value)
}

# A rival's loop runs over contiguous columns, on the first genes, and is scaled up.
per_gene <- function(x, genes, score) {
  columns <- t(x[seq_len(genes), ])
  timing <- seconds(function() vapply(seq_len(genes), function(gene) score(columns[, gene, drop = FALSE]), 0))
  scaled(nrow(x) / genes, timing)
}

# Our screen of all genes, of which the first are compared.
screen <- function(x, y, method, genes) {
  checking(seconds(function() markerstat::rank_genes(x, y, method)$statistic), function(all) all[seq_len(genes)])
}

# The least of the runs that fit into a fifth of a second; of two, unless the first takes a second. A run repeats a
# short job, since reading the clock takes microseconds.
quickest <- function(expression, data) {
  job <- compiler::cmpfun(as.function(list(expression), data))
  least <- Inf
  total <- 0
  suppressWarnings(suppressMessages(for (run in 1:30) {
    calls <- max(1, 5e-4 %/% least)
    start <- Sys.time()
    for (call in seq_len(calls)) job()
    time <- as.double(Sys.time()) - as.double(start)
    least <- min(least, time / calls)
    total <- total + time
    if (total >= if (run < 2L) 1 else 0.2) break
  }))
  least
}

rival_seconds <- function(job, data) {
  genes <- nrow(data$x)
  rows <- min(genes, max(2, job$values %/% ncol(data$x)))
  # Few rivals take a sparse matrix, so it is made dense before the clock starts.
  data$x <- as.matrix(if (rows < genes) data$x[seq_len(rows), ] else data$x)
  quickest(job$theirs, data) * genes / rows
}

# One job of the sweep in one shape: our time, and the ratio.
sweep_cell <- function(job, shape) {
  if (ncol(shape$x) > job$samples) {
    return("")
  }
  data <- list2env(shape)
  ours <- tryCatch({
    suppressMessages(eval(job$setup, data))
    quickest(job$ours, data)
  }, markerstat_error = function(error) NA)
  if (is.na(ours)) {
    return("refused")
  }
  ratio <- if (!is.null(job$rival)) tryCatch(rival_seconds(job, data) / ours, error = function(error) NULL)
  mark <- if (isTRUE(ratio < 2)) "**" else ""
  paste0(
    duration(ours), if (!is.null(ratio)) paste0(", ", mark, format(signif(ratio, 2L), scientific = FALSE), "x", mark)
  )
}

# One analysis: its time through C, then the other routes as multiples of that. The two programs take turns,
# since the machine's speed drifts.
interface_cell <- function(name, call, data) {
  times <- replicate(3L, {
    native <- scan(text = system2("target/sweep", c(name, dim(data$x)), stdout = TRUE), quiet = TRUE)
    c(native[1:2], quickest(call, data), native[-(1:2)])
  })
  least <- apply(times, 1L, min)
  toString(c(duration(least[1L]), sprintf("%.2f", least[-1L] / least[1L])))
}
