# Times each job through R in each shape, beside the obvious R package. Run it with benches/run.sh sweep.
library(markerstat)
source("benches/harness.R")
source("benches/sweep/shapes.R")
source("benches/sweep/jobs.R")

# The least of the runs that fit into a fifth of a second.
quickest <- function(expression, data) {
  times <- numeric()
  while (length(times) < 30L && sum(times) < 0.2) {
    start <- Sys.time()
    suppressWarnings(suppressMessages(eval(expression, data)))
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
  }
  min(times)
}

rival_seconds <- function(job, data) {
  genes <- nrow(data$x)
  rows <- min(genes, max(2, job$values %/% ncol(data$x)))
  data$x <- if (rows < genes) data$x[seq_len(rows), ] else data$x
  quickest(job$theirs, data) * genes / rows
}

cell <- function(job, shape) {
  if (ncol(shape$x) > job$samples) {
    return("")
  }
  data <- list2env(shape)
  ours <- tryCatch({
    eval(job$setup, data)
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

# Loading a rival must not count as its time.
for (package in c("limma", "multtest", "genefilter", "matrixStats", "e1071", "fastcluster", "cluster", "mclust")) {
  suppressMessages(loadNamespace(package))
}
jobs <- jobs[grepl(c(commandArgs(TRUE), "")[1L], names(jobs))]
cells <- lapply(shapes, function(make) {
  set.seed(1)
  vapply(jobs, cell, "", make())
})
rivals <- vapply(jobs, function(job) c(job$rival, "")[1L], "")
cat(
  "| Job | Rival |", paste(names(shapes), collapse = " | "), paste0("|\n", strrep("|---", 2L + length(shapes)), "|\n")
)
writeLines(paste("|", do.call(paste, c(list(names(jobs), rivals), unname(cells), sep = " | ")), "|"))
