#' Consensus clustering, with a number of clusters that can be 1
#'
#' Clusters many subsamples of the items. One 5% test, corrected over the numbers tried, asks whether
#' the clusters are better than in reference data that have no groups, but the same covariance between
#' genes and the same noise in each sample. If they are, the answer is the number with the best
#' silhouette, or a larger one that is nearly as good and has hardly any ambiguous pairs (PAC).
#'
#' @inheritParams cluster_support
#' @inheritParams permute_genes
#' @param k The numbers of clusters to try.
#' @param resamples How many subsamples are clustered.
#' @param references How many reference data sets to make: 19 or more, or 0 to assume that there are
#'   clusters. For a tree, they cannot be made of data with missing values.
#' @param method `"kmeans"`, on centred genes, or `"tree"`, which cuts a tree of the items as they are and takes
#'   the largest number of least PAC. `"auto"` is k-means unless you give a `linkage`, or a metric other than
#'   Pearson, cosine or Euclidean.
#' @param fraction The share of the items in a subsample.
#' @return A list of `k` (1 if there is no structure), `cluster`, `clusters` and `consensus` (the clusters
#'   and the matrix of each number tried, named by it), `scores` (`k`, `pac`, `reference_pac`, `p_value`,
#'   `silhouette`), `outliers` (which shape no cluster, and join the nearest), `model` and `values` (whether `x`
#'   was taken as `"counts"` or `"as_is"`). [predict()][predict.markerstat_subtypes] assigns new samples.
#'   `plot()` draws the consensus matrix of its argument `k`, by default the chosen one.
#' @examples
#' cohort <- simulate_cohort(genes = 200, samples = 45, subtypes = 3, relevant = 90, seed = 1)
#' found <- consensus_clusters(cohort$x, resamples = 100, seed = 1)
#' found
#' plot(found)
#' @export
consensus_clusters <- function(x, k = 2:6, resamples = 500, references = 39, fraction = 0.8, metric = "pearson",
                               linkage = "average", items = "columns", seed = NULL, cl = NULL, values = "auto",
                               assay = NULL, method = "auto") {
  x <- as_expression(x, values, assay)
  options <- list(
    k = if (!missing(k)) k, resamples = resamples, references = references, fraction = fraction, metric = metric,
    linkage = linkage, method = if (missing(method) && !missing(linkage)) "tree" else method,
    items = items, seed = as_seed(seed)
  )
  found <- with_hint(
    call_shared("consensus_clusters", cl, x = x, options = options),
    "references = 0 allows missing values, but assumes that there are clusters", codes = "missing_value"
  )
  labels <- dimnames(x)[[item_side(items)]]
  names(found$cluster) <- labels
  found$consensus <- lapply(
    with_names(seq_along(found$scores$k), found$scores$k), as_square, found$consensus, length(found$cluster), labels
  )
  by_k <- split(found$clusters, rep(found$scores$k, each = length(found$cluster)))
  found$clusters <- lapply(by_k, with_names, labels)
  if (items == "columns" && found$k > 1L) {
    usual <- list(codes = replace(unname(found$cluster), found$outliers, NA))
    # Values that were clustered unlogged must stay so in the model.
    read <- if (found$log_offset > 0) x else described(x, replace(as.list(description(x)), "values", found$values))
    found$model <- call_library("subtype_model", x = read, cluster = usual, options = list(metric = metric))
  }
  found$outliers <- name_or_index(labels, found$outliers)
  found$items <- items
  found$scores <- as_table(found$scores)
  with_class(c(found[names(found) != "values"], input_notes(found$values, x)), "markerstat_consensus")
}

#' @export
print.markerstat_consensus <- function(x, ...) {
  cat(
    "k = ", x$k, if (x$k == 1L) ": no evidence of clusters" else paste0(", of sizes ", some(tabulate(x$cluster), 12L)),
    "\n", sep = ""
  )
  print(Filter(function(column) !all(is.na(column)), x$scores), digits = 3L, row.names = FALSE)
  print_outliers(x$outliers)
  print_input_notes(x)
  print_log_offset(x$log_offset)
  invisible(x)
}

#' @export
plot.markerstat_consensus <- function(x, k = max(x$k, x$scores$k[1L]), ...) {
  shares <- x$consensus[[as.character(k)]]
  if (is.null(shares)) {
    fail("k: is ", k, ", but the numbers tried are ", toString(x$scores$k))
  }
  tree <- cluster_tree(stats::as.dist(1 - shares), linkage = "average")
  bars <- list(cluster = if (k == x$k) x$cluster else x[["clusters"]][[as.character(k)]])
  if (is.null(bars$cluster)) {
    bars$cluster <- cut_tree(tree, k)
  }
  scale <- list(
    colours = grDevices::hcl.colors(64L, "Blues", rev = TRUE), limits = c(0, 1), title = paste("Consensus, k =", k)
  )
  note <- if (x$k == 1L) paste("No clusters were found; this split into", k, "is forced")
  draw_heatmap(unname(shares[tree$order, ]), tree, bars, scale, ..., note = note)
  invisible(x)
}

# One of several condensed matrices, a column at a time: that needs no copies, and can be interrupted.
as_square <- function(number, shares, count, labels) {
  square <- diag(count)
  last <- (number - 1) * count * (count - 1) / 2
  for (item in seq_len(count - 1L)) {
    later <- (item + 1L):count
    square[item, later] <- square[later, item] <- shares[(last + 1):(last + count - item)]
    last <- last + count - item
  }
  dimnames(square) <- list(labels, labels)
  square
}
