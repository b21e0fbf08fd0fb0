#' The genes that mark each group
#'
#' Compares each group with all other samples on every gene, in one pass for all groups. Groups that were
#' found by clustering `x` differ by construction, so their p-values only order the genes.
#'
#' @inheritParams rank_genes
#' @param group Each sample's group, or a result of [find_subtypes()], [consensus_clusters()] or
#'   [cluster_kmeans()].
#' @param method `"wilcoxon"`, or `"welch"` or `"t"`, which are faster and give no AUC.
#' @param strata Blocks, such as batches or donors, within which the groups are compared.
#' @param adjustment The correction over each group's genes; see [adjust_p()].
#' @return A data frame with a row for each `group` and `gene`, in the order of `x`:
#'   * `auc`: the chance that a member has a higher value than another sample;
#'   * `difference`: the group's mean minus that of the rest;
#'   * `detected`, `detected_rest`: the share of the group, and of the rest, with a value above zero;
#'   * `statistic`, `p_value`: z or t, and its p-value as from [wilcox.test()] or [t.test()];
#'   * `p_safe`: for Wilcoxon's test, that p-value raised where a rare gene or a small group makes it too small;
#'   * `p_adjusted`: `p_safe`, corrected over the group's genes;
#'   * `rank`: the gene's place in its group, by falling AUC or t.
#'
#'   A long one prints each group's best genes.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 90, subtypes = 3, relevant = 120, seed = 1)
#' rank_markers(cohort$x, find_subtypes(cohort$x, k = 3))
#' @export
rank_markers <- function(x, group, method = "wilcoxon", strata = NULL, adjustment = "bh", values = "auto",
                         assay = NULL) {
  x <- as_expression(x, values, assay)
  if (is.list(group) && !is.data.frame(group) && !is.null(group[["cluster"]])) {
    group <- group[["cluster"]]
  }
  if (is.null(group) || inherits(group, "Surv")) {
    fail("group: must be a label for each sample")
  }
  group <- as_vector(group)
  labels <- as_labels(group, "group")
  design <- list(classes = list(codes = labels$codes, samples = names(group)), strata = as_blocks(strata, "strata"))
  found <- call_library("rank_markers", x = x, group = design, options = list(method = method, adjustment = adjustment))
  used <- found$group[seq(1L, length(found$group), by = nrow(x))]
  found$group <- label_factor(labels, found$group, used)
  found$gene <- name_or_index(rownames(x), found$gene)
  table <- as_table(found[!names(found) %in% c("dropped", "values")], "markerstat_markers")
  attributes(table) <- c(attributes(table), input_notes(found$values, x))
  with_dropped(table, report_dropped(found$dropped, x, outcome_samples(design)))
}

#' @export
print.markerstat_markers <- function(x, n = 5L, ...) {
  table <- with_class(x, "data.frame")
  groups <- length(unique(x[["group"]]))
  is_whole <- groups > 0L && !is.null(x[["rank"]]) && nrow(x) == groups * max(x$rank) && max(x$rank) > 4L * n
  if (!is_whole) {
    print_best(table, list(NULL), 20L * n, "rows", ...)
    return(invisible(x))
  }
  cat("The best", n, "of", max(x$rank), "genes for each of", groups, "groups:\n")
  best <- table[x$rank <= n, ]
  shown <- setdiff(names(best), c("rank", "p_value", "p_safe", if (all(is.na(best[["auc"]]))) "auc" else "statistic"))
  print(best[order(best$group, best$rank), shown], row.names = FALSE, ...)
  print_input_notes(attributes(x))
  invisible(x)
}
