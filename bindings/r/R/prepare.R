#' Normalise read counts
#'
#' Scales the samples by the trimmed mean of M values (TMM), or by the factors of a `DGEList`, adds
#' two reads at the mean depth, and takes log2 counts per million. The analyses do this by themselves,
#' and [rank_genes()] gains precision weights from the counts, so give them the counts.
#'
#' @inheritParams rank_genes
#' @return A matrix of the shape of `x`. Its attribute `factors` has each sample's factor.
#' @examples
#' counts <- matrix(rpois(600, rexp(100, 0.01) %o% c(1, 1, 1, 2, 2, 2)), 100)
#' logs <- normalize_counts(counts)
#' round(colMeans(logs), 1)
#' attr(logs, "factors")
#' @export
normalize_counts <- function(x, assay = NULL) {
  x <- as_expression(x, "counts", assay)
  found <- logs_of(x)
  `attr<-`(found$buffer, "factors", with_names(found$result$factors, colnames(x)))
}

logs_of <- function(x) {
  call_library("normalize_counts", x = x, logs = buffer(length(x), dim = dim(x), dimnames = dimnames(x)))
}

#' Standardise genes
#'
#' Gives each gene mean 0 and standard deviation 1. Missing values stay missing.
#'
#' @inheritParams rank_genes
#' @return A matrix of the shape of `x`. A gene that does not vary is all zero.
#' @examples
#' standardize_genes(rbind(a = c(1, 2, 3), b = c(10, 10, 40)))
#' @export
standardize_genes <- function(x, values = "auto", assay = NULL) {
  x <- judged(as_expression(x, values, assay))
  scores <- buffer(length(x), dim = dim(x), dimnames = dimnames(x))
  call_library("standardize_genes_by_sample", x = x, scores = scores)$buffer
}

#' Keep the genes that change
#'
#' Keeps the genes of log2 values, read counts or TPM that change by a given ratio in enough samples, or that vary
#' most. Each gene uses the values that it has.
#'
#' @inheritParams rank_genes
#' @param fold The least change, up or down, as a ratio; 1 lets every gene pass. By default 2.
#' @param min_samples How many samples must show that change.
#' @param reference The samples from whose mean change is measured, as indices, names or a logical
#'   vector; `NULL` measures from the gene's median.
#' @param most_variable Of the genes that pass, keeps this many with the largest variance. Given
#'   alone, it filters by variance alone.
#' @return A matrix of the kept rows, in their order in `x`; of counts, their log counts per million.
#'   There may be none.
#' @examples
#' x <- rbind(flat = c(5, 5, 5.2, 5.1), up = c(5, 5, 7, 8), down = c(5, 5, 4, 5))
#' filter_genes(x, fold = 2, min_samples = 2, reference = 1:2)
#' filter_genes(x, most_variable = 2)
#' @export
filter_genes <- function(x, fold = NULL, min_samples = 1, reference = NULL, most_variable = NULL, values = "auto",
                         assay = NULL) {
  x <- judged(as_expression(x, values, assay))
  settings <- list(fold = fold, min_samples = min_samples, reference = reference, most_variable = most_variable)
  rows <- call_library("filter_genes", x = x, options = as_filter(settings, x))
  (if (identical(description(x)$values, "counts")) logs_of(x)$buffer else x)[rows, , drop = FALSE]
}

# A list of filter_genes()'s arguments, to the library's options. NULL stays NULL.
as_filter <- function(settings, x) {
  if (is.null(settings)) {
    return(NULL)
  }
  if (!is.list(settings)) {
    fail("filter: must be a list of arguments of filter_genes(), not ", class(settings)[1L])
  }
  settings$reference <- as_columns(settings[["reference"]], x, "reference")
  settings
}

#' Smooth expression along an order of samples
#'
#' Takes each gene's triangular moving average. The weights are renormalised at the ends and over
#' missing values, so a result is missing only if its whole window is.
#'
#' Smoothing shares values between samples. Never cross-validate on the result: along samples sorted
#' by class, even noise then separates the classes.
#'
#' @inheritParams rank_genes
#' @param order Every sample once, from first to last, as indices or names: `order(stage)`, say.
#'   `NULL` takes them as they stand.
#' @param width The odd number of samples in the window; 3 has the weights 1, 2, 1.
#' @return A matrix of the shape of `x`, with the samples in their original columns.
#' @examples
#' smooth_expression(rbind(a = c(0, 4, 0, 8)), order = c(2, 1, 3, 4))
#' @export
smooth_expression <- function(x, order = NULL, width = 3, values = "auto", assay = NULL) {
  x <- judged(as_expression(x, values, assay))
  call_library(
    "smooth_expression", x = x, smoothed = buffer(length(x), dim = dim(x), dimnames = dimnames(x)),
    options = list(order = as_columns(order, x, "order"), width = width)
  )$buffer
}
