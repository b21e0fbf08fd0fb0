# Saves the installed release's results, which every later release must be able to use.
# Usage: Rscript tests/release/store.R FILE
library(markerstat)

cohort <- simulate_cohort(40, 24, relevant = 12, effect = 3, seed = 1)
x <- cohort$x
class <- cohort$subtype
y <- survival::Surv(cohort$time, cohort$event)
selection <- resample_selection(x, class, top = 10, seed = 1)
stored <- list(
  cohort = cohort, selection = selection, ranking = rank_genes(x, class), classifier = train_classifier(x, class),
  permutations = permute_genes(x, class, permutations = 99, seed = 1), subtypes = find_subtypes(x, y, selection),
  curves = kaplan_meier(y, group = class), cox = cox_fit(y, covariates = t(x[1:2, ])), tree = cluster_tree(x),
  support = cluster_support(x, replicates = 20, seed = 1), graph = cluster_graph(x),
  consensus = consensus_clusters(x, k = 2:3, resamples = 20, seed = 1)
)
saveRDS(stored, commandArgs(TRUE)[1L], compress = "xz")
