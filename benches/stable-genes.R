# How many genes stable_genes() finds in real data, under the true outcome and under permuted ones.
# Usage: Rscript benches/stable-genes.R [PERMUTATIONS]
library(markerstat)
source("benches/data.R")
times <- as.integer(c(commandArgs(TRUE), 100L)[1L])
set.seed(1)

cat("| Study | Ranker | Genes found | Permutations | Mean false genes | Most |\n|---|---|---|---|---|---|\n")
for (name in c(panels$classes, panels$survival)) {
  study <- read_logged(name)
  y <- if (is.null(study$time)) factor(study$class) else survival::Surv(study$time, study$event)
  for (method in c("auto", "elastic_net")) {
    count <- function(y) length(stable_genes(study$x, y, method)$genes)
    is_slow <- method == "elastic_net"
    false <- replicate(if (is_slow) times %/% 10L else times, count(y[sample(ncol(study$x))]))
    cat("|", paste(name, method, count(y), length(false), signif(mean(false), 2L), max(false), sep = " | "), "|\n")
  }
}
