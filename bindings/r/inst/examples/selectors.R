# Compares 35 selection methods, and shows the tree on the genes of elimination by Dunn index.
# Usage: Rscript selectors.R FOLDER    (with expression.tsv.gz and samples.tsv)
library(markerstat)

folder <- commandArgs(trailingOnly = TRUE)[1L]
x <- read.delim(file.path(folder, "expression.tsv.gz"), check.names = FALSE)
y <- read.delim(file.path(folder, "samples.tsv"))$class

print(compare_selectors(x, y, seed = 1))

signature <- select_signature(x, y, rankers = "svm_rfe", criteria = "dunn", seed = 1)
support <- cluster_support(standardize_genes(x[signature$model$genes, ]), seed = 1)
print(signature)
print(table(class = y, branch = cut_tree(support$tree, length(unique(y)))))
plot(support, labels = y)
