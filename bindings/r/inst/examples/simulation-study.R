# On each real two-class data set: how realistic is the fitted model, and which ranker finds its genes?
# Usage: Rscript simulation-study.R FOLDER...    (each with expression.tsv.gz and samples.tsv)
library(markerstat)

folders <- commandArgs(trailingOnly = TRUE)
studies <- lapply(setNames(folders, basename(folders)), function(folder) {
  x <- read.delim(file.path(folder, "expression.tsv.gz"), check.names = FALSE)
  y <- read.delim(file.path(folder, "samples.tsv"))$class
  like <- simulate_like(x, y, seed = 1)
  list(like = like, realism = assess_realism(x, y, seed = 1), recovery = assess_rankers(like, seed = 1))
})

print(round(t(sapply(studies, function(study) {
  c(
    relevant = length(study$like$relevant), study$realism$distance, fit = study$like$fit$tests$p_value,
    study$recovery$mean
  )
})), 3L))

par(mfcol = c(4L, length(studies)), mar = c(4, 4, 2, 1))
for (name in names(studies)) {
  plot(studies[[name]]$realism, xlab = paste("Synthetic", name))
  plot(studies[[name]]$recovery, main = "Recovery")
}
