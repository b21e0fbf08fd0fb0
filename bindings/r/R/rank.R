#' Score and rank genes
#'
#' Scores every gene against an outcome, on the values that it has. A gene that cannot be scored
#' gets a status, no p-value and the last rank, and does not count as a test.
#'
#' @param x Expression data with genes in rows; see [markerstat].
#' @param y A class for each sample, an ordered factor or a continuous outcome for a test of trend, or
#'   a `Surv` object; see [markerstat].
#' @param method `"auto"` is `"moderated"`, or `"cox"` for survival. For two classes, `"golub"`, `"t"` or
#'   `"welch"`. For two or more, `"f"`, `"moderated"`
#'   (Smyth's empirical Bayes t or F), `"sam"`, `"wilcoxon"` (Kruskal-Wallis beyond two), `"gs1"` or
#'   `"gs2"`; or, to order the genes jointly, `"mrmr"`, `"svm_rfe"` or `"svm_rfe_mr"`, which cannot
#'   take missing values. For survival, `"cox"` (the likelihood ratio), `"logrank"`
#'   (on a median split) or `"cutpoint"` (the best cut, with a p-value that allows for the search).
#'   For any outcome, `"elastic_net"` orders complete genes by their entry along [penalized_path()].
#' @param covariates What `"moderated"`, `"t"`, `"f"`, `"cox"` and `"elastic_net"` adjust for, in a form that
#'   [cox_fit()] takes.
#' @param strata Blocks, such as donors or batches, within which samples are compared.
#' @param values What `x` holds: `"counts"` are normalised and logged, `"as_is"` leaves it alone, and
#'   `"auto"` judges which it is; see [markerstat].
#' @param assay The name or number of the assay of a `SummarizedExperiment`.
#' @param ... Settings of the ranker:
#'   * `adjustment`: a method of [adjust_p()], by default `"bh"`;
#'   * for `"cox"`: `ties`, `"efron"` (the default) or `"breslow"`;
#'   * for `"mrmr"`: `select`, how many genes it chooses (100); `bins`, to use mutual information on
#'     that many equally wide bins in place of F and correlation; `combine`, `"difference"` (the
#'     default with bins) or `"quotient"` (the default without);
#'   * for `"elastic_net"`: `alpha` (0.5), and `select`, how many genes must enter (100);
#'   * for the SVM rankers: `cost` (1), and `step`, the share of the remaining genes that a step drops
#'     (0, which means one gene).
#' @return A data frame in the order of `x`: `gene`, `statistic`, `p_value` and `p_adjusted` (`NA` for
#'   methods without a test), `rank`, `relevance` (what the ranks go by), `status`, the effect size
#'   (`difference`, `slope`, `eta_squared`, `auc`, `hazard_ratio`, `separation`, `association` or `weight`),
#'   `log_p` and, for a split, the `cutpoint` that the upper group exceeds. Its attributes are `test` (in
#'   words), `values` (`"counts"` or `"as_is"`) and, where they apply, the normalisation `factors`, the
#'   `assay`, and `dropped`, the samples and outcomes without a partner. A long one prints its best genes, unless it
#'   was sorted. `plot()` draws a volcano.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 40, seed = 1)
#' ranking <- rank_genes(cohort$x, cohort$subtype)
#' head(ranking[order(ranking$rank), ])
#' plot(ranking)
#' @export
rank_genes <- function(x, y, method = "auto", covariates = NULL, strata = NULL, values = "auto", assay = NULL, ...) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata)
  result <- call_library("rank_genes", x = x, y = y, options = list(method = method, ...))
  columns <- c(
    gene_column(x),
    result[c("statistic", "p_value", "p_adjusted", "rank", "relevance", "status")],
    with_names(result["effect"], result$effect_kind),
    result[c("log_p", if (length(result$cutpoint) > 0L) "cutpoint", "p_asymptotic", "p_method")]
  )
  table <- as_ranking(columns, result, x, y)
  if (length(result$factors) > 0L) {
    attr(table, "factors") <- with_names(result$factors, colnames(x))
  }
  table
}

as_ranking <- function(columns, result, x, y) {
  table <- as_table(columns, "markerstat_ranking")
  attributes(table) <- c(attributes(table), result["test"], input_notes(result$values, x))
  with_dropped(table, report_dropped(result$dropped, x, outcome_samples(y)))
}

gene_column <- function(x) {
  list(gene = if (is.null(rownames(x))) seq_len(nrow(x)) else rownames(x))
}

#' @export
print.markerstat_ranking <- function(x, n = 20L, ...) {
  keys <- if (is.null(x[["rank"]])) list(x[["p_value"]], -abs(as.numeric(x[["statistic"]]))) else list(x[["rank"]])
  print_best(x, keys, n, "genes", ...)
  writeLines(as.character(attr(x, "test")))
  print_input_notes(attributes(x))
  unread <- sum(x[["status"]] == "too_few_reads")
  if (unread > 0L) {
    cat("Genes with too few reads:", unread, "\n")
  }
  invisible(x)
}

#' @export
plot.markerstat_ranking <- function(x, label = 8L, ...) {
  effects <- c(
    difference = "Difference of means", eta_squared = "Eta squared", auc = "AUC", hazard_ratio = "log2 hazard ratio",
    separation = "Separation", association = "Association", weight = "Weight", slope = "Slope"
  )
  kind <- intersect(names(effects), names(x))[1L]
  if (is.na(kind) || is.null(x$relevance)) {
    # The plot of a data frame cannot take one or two columns with text.
    if (length(x) <= 2L && !all(vapply(x, is.numeric, NA))) {
      fail("x: lacks the columns of a volcano plot; plot the whole result of rank_genes(), or some of its rows")
    }
    return(NextMethod())
  }
  effect <- if (kind == "hazard_ratio") log2(x[[kind]]) else x[[kind]]
  tested <- !all(is.na(x$log_p))
  height <- if (tested) -x$log_p / log(10) else x$relevance
  if (!any(is.finite(effect + height))) {
    fail("x: no gene has a score to plot")
  }
  found <- tested & !is.na(x$p_adjusted) & x$p_adjusted <= 0.05
  draw(graphics::plot, list(
    x = effect, y = height, pch = 16L, cex = 0.6, las = 1L, bty = "l", col = ifelse(found, group_colours(1L), "grey65"),
    xlab = effects[[kind]], ylab = if (tested) quote(-log[10] ~ p) else "Relevance"
  ), ...)
  if (any(found)) {
    graphics::mtext(paste(sum(found), "genes at adjusted p <= 0.05"), line = 0.6, col = group_colours(1L), cex = 0.8)
  }
  named <- spaced(effect, height, utils::head(order(x$rank), label), x$gene, 0.8)
  if (length(named) > 0L) {
    graphics::text(effect[named], height[named], x$gene[named], pos = 3L, offset = 0.25, cex = 0.7, xpd = TRUE)
  }
  invisible(x)
}

with_dropped <- function(table, dropped) {
  if (any(lengths(dropped) > 0L)) {
    attr(table, "dropped") <- dropped
  }
  table
}

#' Adjust p-values for multiple testing
#'
#' @param p P-values. Missing ones stay missing and do not count as tests.
#' @param method `"bh"` (Benjamini-Hochberg), `"holm"`, `"by"` (Benjamini-Yekutieli) or `"storey"`
#'   (q-values, with the share of true nulls judged from the p-values above 0.5).
#' @return The adjusted p-values, in the order of `p`.
#' @examples
#' adjust_p(c(a = 0.01, b = 0.04, c = NA, d = 0.3))
#' @export
adjust_p <- function(p, method = "bh") {
  with_names(call_library("adjust_p", p = p, options = list(method = method)), names(p))
}

# For the functions that take several rankers, and would ignore a `method`.
ranker_settings <- function(...) {
  settings <- list(...)
  if ("method" %in% names(settings)) {
    fail("method: is no argument here; name the rankers in `rankers`")
  }
  settings
}
