# Saves the installed release's results, one or more of every class, which every later release must be able to use.
# Usage: Rscript tests/release/store.R FILE
library(markerstat)

cohort <- simulate_cohort(40, 24, relevant = 12, effect = 3, seed = 1)
x <- cohort$x
class <- cohort$subtype
y <- survival::Surv(cohort$time, cohort$event)
selection <- resample_selection(x, class, top = 10, seed = 1)
rankings <- list(t = rank_genes(x, class, "t"), sam = rank_genes(x, class, "sam"))
expression <- simulate_expression(300, c(12, 12), seed = 1)
like <- simulate_like(x, class, seed = 1)
stored <- list(
  cohort = cohort, selection = selection, ranking = rank_genes(x, class), classifier = train_classifier(x, class),
  permutations = permute_genes(x, class, permutations = 99, seed = 1),
  subtypes = find_subtypes(x, y, selection, linkage = "complete"),
  curves = kaplan_meier(y, group = class), cox = cox_fit(y, covariates = t(x[1:2, ])), tree = cluster_tree(x),
  support = cluster_support(x, replicates = 20, seed = 1), graph = cluster_graph(x),
  consensus = consensus_clusters(x, k = 2:3, resamples = 20, seed = 1), cohort_model = cohort$model,
  logrank = logrank(y, class), agreement = compare_rankings(rankings, 10), stability = ranking_stability(rankings),
  selectors = compare_selectors(x, class, "t", "centroid", folds = 3, sizes = 5, seed = 1),
  enrichment = enrich(selection, split(rownames(x), rep(1:4, 10L)), rownames(x)),
  merged = merge_species(list(x[, 1:12], x[, 13:24]), c("human", "human")),
  fingerprints = simulate_fingerprints(c(5, 5), 20, seed = 1), expression = expression,
  expression_model = expression$model, like = like, fit = like$fit,
  recovery = assess_rankers(expression$model, c("golub", "t"), repeats = 3, seed = 1),
  realism = assess_realism(x, class, c("golub", "t"), repeats = 1, top = 10, seed = 1),
  path = penalized_path(x, class, folds = 3, seed = 1), stable = stable_genes(x, class, seed = 1),
  unsupervised = find_subtypes(x), markers = rank_markers(x, class)
)
stored$cox_summary <- summary(stored$cox)

# Models are stored with a new cohort and what they made of it.
new <- simulate_cohort(samples = 12, model = cohort$model, seed = 2)$x
counts <- round(2^x * 10)
signature <- function(x, y, ...) select_signature(x, y, folds = 3, sizes = c(5, 10), seed = 1, ...)
with_predictions <- function(signature, x) {
  list(
    signature = signature, x = x, class = predict(signature, x, scale = "training"),
    score = predict(signature, x, "score", scale = "training")
  )
}
attr(stored, "signatures") <- list(
  with_predictions(signature(x, class), new), with_predictions(signature(x, y), new),
  with_predictions(signature(unname(x), rep(c("a", "b", "c"), 8L)), unname(new)),
  with_predictions(signature(x, class, classifier = "naive_bayes"), new),
  with_predictions(signature(counts, class), round(2^new * 10)),
  with_predictions(select_signature(x, class, seed = 1), new), with_predictions(select_signature(x, y, seed = 1), new)
)
signatures <- lapply(attr(stored, "signatures"), `[[`, "signature")
attr(stored, "exported") <- vapply(signatures, export_model, "")
other <- simulate_cohort(samples = 40, model = cohort$model, seed = 4)
stored$assessment <- assess_signature(signatures[[7L]], other$x, survival::Surv(other$time, other$event))
stored$signature_summary <- summary(signatures[[7L]])
attr(stored, "draws") <- lapply(stored[c("expression", "like")], function(result) {
  simulate_expression(samples = c(3, 3), model = result$model, seed = 3)$x
})
saveRDS(stored, commandArgs(TRUE)[1L], compress = "xz")
