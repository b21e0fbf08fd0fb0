# Times each job through R in each shape, beside the obvious R package. Run it with benches/run.sh sweep.
library(markerstat)
source("benches/harness.R")
source("benches/sweep/shapes.R")
source("benches/sweep/jobs.R")

# Loading a rival must not count as its time.
packages <- c(
  "limma", "edgeR", "glmnet", "multtest", "genefilter", "matrixStats", "e1071", "fastcluster", "cluster", "mclust",
  "coin"
)
invisible(suppressMessages(lapply(packages, loadNamespace)))
jobs <- jobs[grepl(c(commandArgs(TRUE), "")[1L], names(jobs))]
cells <- lapply(shapes, function(make) {
  set.seed(1)
  vapply(jobs, sweep_cell, "", make())
})
rivals <- vapply(jobs, function(job) c(job$rival, "")[1L], "")
cat(
  "| Job | Rival |", paste(names(shapes), collapse = " | "), paste0("|\n", strrep("|---", 2L + length(shapes)), "|\n")
)
writeLines(paste("|", do.call(paste, c(list(names(jobs), rivals), unname(cells), sep = " | ")), "|"))
