#' Select genes with a bound on the false ones
#'
#' Stability selection on complementary pairs (Meinshausen and Buehlmann 2010; Shah and Samworth 2013). The
#' samples are split in two many times, and each half selects its best genes. A gene is stable if enough halves
#' select it. The bound allows any correlation between genes.
#'
#' @inheritParams resample_selection
#' @param false_genes The most false genes to expect. It is a mean over studies: correlated genes fail together.
#' @param threshold The share of the halves that must select a gene; above 0.5.
#' @param pairs How often the samples are split in two.
#' @return A list, which [find_subtypes()] and [enrich()] take as genes, of
#'   * `genes`: the stable genes, the most frequent first; names if `x` has them. There may be none;
#'   * `frequency`: for each gene, the share of the halves that selected it;
#'   * `threshold`: the frequency that makes a gene stable;
#'   * `top`: how many genes a half selects;
#'   * `false_genes`: the bound, which is at most the one asked for;
#'   * `dropped` and `values`, as from [resample_selection()].
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' stable <- stable_genes(cohort$x, cohort$subtype, seed = 1)
#' stable
#' plot(stable)
#' @export
stable_genes <- function(x, y, method = "auto", false_genes = 1, threshold = 0.6, pairs = 50, seed = NULL,
                         covariates = NULL, strata = NULL, values = "auto", assay = NULL, ...) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata)
  options <- list(
    ranking = list(method = method, ...), false_genes = false_genes, threshold = threshold, pairs = pairs,
    seed = as_seed(seed)
  )
  result <- call_library("stable_genes", x = x, y = y, options = options)
  names(result$frequency) <- rownames(x)
  result$genes <- name_or_index(rownames(x), result$genes)
  result$dropped <- report_dropped(result$dropped, x, outcome_samples(y))
  notes <- input_notes(result$values, x)
  with_class(c(result[names(result) != "values"], notes), c("markerstat_stable_genes", "markerstat_selection"))
}

#' @export
print.markerstat_stable_genes <- function(x, ...) {
  cat(
    "Stable genes: ", length(x$genes), " of ", length(x$frequency), ", in the top ", x$top, " of at least ",
    100 * x$threshold, "% of the halves\n",
    sep = ""
  )
  if (length(x$genes) > 0L) {
    cat(strwrap(some(x$genes, 10L), prefix = "  "), sep = "\n")
  }
  cat("Expected false genes: at most ", format(x$false_genes, digits = 2L), "\n", sep = "")
  print_input_notes(x)
  invisible(x)
}

#' @export
plot.markerstat_stable_genes <- function(x, ...) {
  if (!any(x$frequency > 0)) {
    fail("x: no half selected a gene")
  }
  NextMethod()
  graphics::abline(h = x$threshold, lty = 2L)
  invisible(x)
}
