#' Permutation tests for every gene
#'
#' Permutes the outcome among the samples of each stratum, which keeps the correlation between genes. If there are no
#' more arrangements than `permutations`, all are used and the p-values are exact.
#'
#' @inheritParams rank_genes
#' @inheritParams resample_selection
#' @param method A ranker of [rank_genes()] that scores each gene by itself. `"auto"` is `"welch"` for
#'   two classes without covariates, strata or weights, and otherwise as there.
#' @param permutations How many arrangements to sample.
#' @param cl A cluster from [parallel::makeCluster()], whose workers share the replicates. The result is
#'   the same as without it.
#' @return A data frame in the order of `x`: `gene`, `statistic`, `p_value` (two-sided), `p_fwer`
#'   (Westfall and Young's step-down max-T), `fdr` (estimated as in SAM) and `status`. Its attributes
#'   are `arrangements`, `exact` and `null_share`, the estimated share of genes without an effect.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 30, seed = 1)
#' tests <- permute_genes(cohort$x, cohort$subtype, permutations = 999, seed = 1)
#' sum(tests$p_fwer <= 0.05)
#' @export
permute_genes <- function(x, y, method = "auto", permutations = 10000, seed = NULL, cl = NULL, covariates = NULL,
                          strata = NULL, values = "auto", assay = NULL) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata)
  options <- list(method = method, permutations = permutations, seed = as_seed(seed))
  result <- call_shared("permute_genes", cl, x = x, y = y, options = options)
  table <- as_ranking(c(gene_column(x), result[c("statistic", "p_value", "p_fwer", "fdr", "status")]), result, x, y)
  structure(table, arrangements = result$arrangements, exact = result$exact, null_share = result$null_share)
}
