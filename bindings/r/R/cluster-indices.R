#' Compare a clustering with the truth
#'
#' @param truth,found A label for each item; `NA` makes it a cluster of its own. If both have names,
#'   they are matched by name.
#' @return A named vector: `minkowski` (the root of the pairs on which they disagree over the pairs
#'   together in the truth; 0 is perfect), `jaccard`, `rand`, `adjusted_rand` and `nmi` (the mutual
#'   information over the mean entropy).
#' @examples
#' compare_clusterings(c("a", "a", "b", "b", "b"), c(1, 1, 2, 2, NA))
#' @export
compare_clusterings <- function(truth, found) {
  truth <- as_vector(truth)
  found <- as_vector(found)
  if (!is.null(names(truth)) && !is.null(names(found)) && !identical(names(truth), names(found))) {
    partners <- match_names(names(truth), names(found), c("truth", "found"))
    left_out <- c(names(truth)[is.na(partners)], names(found)[!seq_along(found) %in% partners])
    if (length(left_out) > 0L) {
      message("Items in only one clustering, left out: ", length(left_out), " (", some(left_out), ")")
    }
    truth <- truth[!is.na(partners)]
    found <- found[partners[!is.na(partners)]]
  }
  unlist(
    call_library(
      "compare_clusterings", truth = as_labels(truth, "truth")$codes, found = as_labels(found, "found")$codes
    )
  )
}

#' Judge a clustering
#'
#' @inheritParams distance_matrix
#' @param cluster A label for each item. Items with `NA` are left out.
#' @return A named vector: `dunn` (the least distance between clusters over the largest within one),
#'   `silhouette` (the mean width), `fom` (the figure of merit: the features' mean pooled standard
#'   deviation within clusters), `homogeneity` and `separation` (the mean distances within and between
#'   clusters). An undefined index is `NA`.
#' @examples
#' cohort <- simulate_cohort(genes = 100, samples = 40, seed = 1)
#' cluster_quality(standardize_genes(cohort$x), cohort$subtype)
#' @export
cluster_quality <- function(x, cluster, metric = "pearson", items = "columns", values = "auto", assay = NULL) {
  labels <- list(codes = as_labels(cluster, "cluster")$codes, samples = names(as_vector(cluster)))
  quality <- call_library(
    "cluster_quality", x = as_items(x, metric, values, assay), cluster = labels,
    options = list(metric = metric, items = items)
  )
  if (quality$n_dropped > 0L) {
    message("Items without a cluster, left out: ", quality$n_dropped)
  }
  unlist(quality[names(quality) != "n_dropped"])
}
