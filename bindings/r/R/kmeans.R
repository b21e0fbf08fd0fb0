#' k-means clustering
#'
#' Cuts the samples or genes into `k` clusters with a low sum of squares. It holds no distances between
#' items, so it suits large cohorts. Each start is seeded by k-means++, and then moves single items until
#' no move lowers the sum. A missing value counts as its gene's mean.
#'
#' @inheritParams distance_matrix
#' @param k The number of clusters.
#' @param metric `"pearson"` clusters the items centred and scaled to unit length. `"euclidean"` takes
#'   them as they are, as [kmeans()] does.
#' @param starts How many random starts are tried.
#' @param center Whether each gene is centred before samples are correlated. Otherwise the genes'
#'   baselines make all samples alike.
#' @param seed A whole number, or `NULL` to draw one from R's random stream.
#' @return A list of `cluster` (each item's, from 1 in order of first appearance), `centers` (laid out as
#'   `x`, with clusters in place of the items) and `within` (each cluster's sum of squares). By correlation,
#'   the last two are those of the scaled items. A gene without values, or with too few reads, has no centre.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, subtypes = 3, seed = 1)
#' table(cluster_kmeans(cohort$x, 3, seed = 1)$cluster, cohort$subtype)
#' @export
cluster_kmeans <- function(x, k, metric = "pearson", starts = 10, items = "columns", center = TRUE, seed = NULL,
                           values = "auto", assay = NULL) {
  if (missing(k) || is.null(k)) {
    fail("k: the number of clusters must be given")
  }
  x <- as_items(x, metric, values, assay)
  options <- list(k = k, metric = metric, items = items, center = center, starts = starts, seed = as_seed(seed))
  fit <- call_library("cluster_kmeans", x = x, options = options)
  side <- item_side(items)
  names(fit$cluster) <- dimnames(x)[[side]]
  centers <- matrix(fit$centers, ncol = k, dimnames = list(dimnames(x)[[3L - side]], seq_len(k)))
  fit$centers <- if (side == 1L) t(centers) else centers
  fit
}
