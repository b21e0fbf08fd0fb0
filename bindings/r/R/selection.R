#' Select the top genes on resamples
#'
#' Ranks the genes on each of several stratified resamples, and counts how often each is among the
#' best.
#'
#' @inheritParams rank_genes
#' @param method A ranker of [rank_genes()].
#' @param top How many genes each resample selects.
#' @param scheme `"folds"` leaves out each of `times` parts in turn; `"subsample"` draws a fraction
#'   of each class; `"bootstrap"` draws each class anew with replacement.
#' @param times The number of folds or resamples.
#' @param fraction The share of each class in a subsample.
#' @param seed A whole number, or `NULL` to draw one from R's random stream.
#' @return A list of
#'   * `sets`: each resample's genes, best first, as row indices with the genes' names;
#'   * `frequency`: for each gene, the share of resamples that selected it;
#'   * `mean_rank`: for each gene, its mean rank;
#'   * `genes`: the `top` most frequent genes, ties by mean rank; names if `x` has them;
#'   * `stability`: Nogueira's measure, as from [stability()];
#'   * `dropped`: the samples and outcomes that had no partner;
#'   * `values`: whether `x` was taken as `"counts"` or `"as_is"`.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 40, seed = 1)
#' selection <- resample_selection(cohort$x, cohort$subtype, top = 40, seed = 1)
#' selection
#' plot(selection)
#' @export
resample_selection <- function(x, y, method = "auto", top = 50, scheme = "folds", times = 5, fraction = 0.8,
                               seed = NULL, covariates = NULL, strata = NULL, values = "auto", assay = NULL, ...) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata)
  options <- list(
    ranking = list(method = method, ...), top = top, scheme = scheme, times = times, fraction = fraction,
    seed = as_seed(seed)
  )
  result <- call_library("resample_selection", x = x, y = y, options = options)
  genes <- rownames(x)
  result$sets <- split_sets(result$sets, genes)
  names(result$frequency) <- names(result$mean_rank) <- genes
  result$genes <- name_or_index(genes, result$genes)
  result$stability <- as_table(result$stability)
  result$dropped <- report_dropped(result$dropped, x, outcome_samples(y))
  with_class(c(result[names(result) != "values"], input_notes(result$values, x)), "markerstat_selection")
}

split_sets <- function(sets, genes) {
  members <- with_names(sets$members, genes[sets$members])
  .mapply(function(end, size) members[end - size + seq_len(size)], list(cumsum(sets$sizes), sets$sizes), NULL)
}

#' @export
print.markerstat_selection <- function(x, ...) {
  cat("Top", length(x$genes), "of", length(x$frequency), "genes over", length(x$sets), "resamples:\n")
  cat(strwrap(some(x$genes, 10L), prefix = "  "), sep = "\n")
  print(x$stability, digits = 3L, row.names = FALSE)
  print_input_notes(x)
  invisible(x)
}

#' @export
plot.markerstat_selection <- function(x, ...) {
  frequency <- sort(x$frequency[x$frequency > 0], decreasing = TRUE)
  draw(graphics::plot, list(
    x = seq_along(frequency), y = unname(frequency), type = "h", ylim = c(0, 1), las = 1L, lwd = 2, lend = 1L,
    col = ifelse(seq_along(frequency) <= length(x$genes), group_colours(1L), "grey60"),
    xlab = "Genes, by frequency", ylab = "Share of resamples"
  ), ...)
  invisible(x)
}
