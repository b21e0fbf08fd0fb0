# Subtypes in one cohort, the genes that stably separate them, and survival in another cohort.
# Usage: Rscript subtypes.R DISCOVERY VALIDATION FOLLOW_UP    (tab-separated; expression as TPM)
library(markerstat)

paths <- commandArgs(trailingOnly = TRUE)
read_log2 <- function(path) log2(read.delim(path, row.names = 1L, check.names = FALSE) + 1)
discovery <- read_log2(paths[1L])
validation <- read_log2(paths[2L])
follow_up <- read.delim(paths[3L])

x <- standardize_genes(discovery[rownames(discovery) %in% rownames(validation), ])
cluster <- cut_tree(cluster_tree(x), k = 2)
selection <- select_signature(x, cluster, seed = 1)

y <- survival::Surv(follow_up$time, follow_up$event)
rownames(y) <- follow_up$sample
subtypes <- find_subtypes(validation, y, genes = selection)

writeLines(c(
  paste("signature:", paste(selection$genes, collapse = " ")),
  sprintf("outer-loop accuracy: %.3f", selection$performance),
  sprintf("stability: %.3f", selection$stability$estimate),
  with(subtypes$medians, sprintf("subtype %s: %d samples, %d events", group, n, events)),
  sprintf("log-rank p = %.3e", subtypes$test$p.value)
))
