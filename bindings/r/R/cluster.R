#' Distances between samples or genes
#'
#' With missing values, each pair uses the features that both have; Euclidean and Manhattan sums
#' are scaled up as [dist()] scales them.
#'
#' @inheritParams rank_genes
#' @param metric One minus the `"pearson"`, `"spearman"` or `"cosine"` correlation; `"euclidean"`;
#'   `"manhattan"`; or `"jaccard"`, between the sets of non-zero features.
#' @param items `"columns"` compares samples, and `"rows"` genes.
#' @return A `dist` object.
#' @examples
#' distance_matrix(simulate_cohort(genes = 200, samples = 5, seed = 1)$x)
#' @export
distance_matrix <- function(x, metric = "pearson", items = "columns", values = "auto", assay = NULL) {
  x <- as_items(x, metric, values, assay)
  side <- item_side(items)
  size <- dim(x)[side]
  distances <- buffer(
    size * (size - 1) / 2,
    Size = size, Labels = dimnames(x)[[side]], Diag = FALSE, Upper = FALSE, method = metric, class = "dist"
  )
  call_library("distance_matrix", x = x, distances = distances, options = list(metric = metric, items = items))$buffer
}

# Jaccard's distance asks only which values are present, so it takes counts as they are.
as_items <- function(x, metric, values, assay) {
  x <- as_expression(x, values, assay)
  if (identical(metric, "jaccard")) x else judged(x)
}

item_side <- function(items) {
  if (identical(items, "rows")) 1L else 2L
}

#' Hierarchical clustering
#'
#' Among equally close pairs, the one with the lowest item numbers merges first: those of the
#' clusters' first members or, for single linkage, of the two closest items.
#'
#' @inheritParams distance_matrix
#' @param x Expression data with genes in rows (see [markerstat]), or a `dist` object.
#' @param linkage A method of [hclust()]: `"ward.D"`, `"ward.D2"`, `"single"`, `"complete"`,
#'   `"average"`, `"mcquitty"`, `"median"` or `"centroid"`.
#' @return An `hclust` object.
#' @examples
#' cohort <- simulate_cohort(genes = 200, samples = 30, seed = 1)
#' tree <- cluster_tree(standardize_genes(cohort$x))
#' plot(tree)
#' table(cut_tree(tree, k = 2), cohort$subtype)
#' @export
cluster_tree <- function(x, metric = "pearson", linkage = "complete", items = "columns", values = "auto",
                         assay = NULL) {
  options <- list(metric = metric, linkage = linkage, items = items)
  if (inherits(x, "dist")) {
    tree <- call_library("cluster_distances", distances = x, options = options)
    return(as_hclust(tree, attr(x, "Labels"), linkage, attr(x, "method")))
  }
  x <- as_items(x, metric, values, assay)
  tree <- call_library("cluster_tree", x = x, options = options)
  as_hclust(tree, dimnames(x)[[item_side(items)]], linkage, metric)
}

as_hclust <- function(tree, labels, linkage, metric) {
  items <- length(tree$order)
  nodes <- c(tree$left, tree$right)
  merge <- (nodes > items) * (2L * nodes - items) - nodes
  dim(merge) <- c(items - 1L, 2L)
  tree <- list(
    merge = merge, height = tree$height, order = tree$order, labels = labels, method = linkage,
    call = quote(cluster_tree(x)), dist.method = metric
  )
  with_class(tree, "hclust")
}

#' Cut a tree into clusters
#'
#' The cut goes by merge order, so it gives exactly `k` clusters even with ties or inversions.
#'
#' @param tree An `hclust` object.
#' @param k The number of clusters.
#' @param height If given, cut before the first merge above this height instead.
#' @return Each item's cluster, numbered in order of first appearance.
#' @examples
#' cut_tree(cluster_tree(dist(c(a = 0, b = 1, c = 4, d = 8.2))), k = 2)
#' @export
cut_tree <- function(tree, k = 2, height = NULL) {
  if (!inherits(tree, "hclust")) {
    fail("tree: must be an hclust object, not ", class(tree)[1L])
  }
  tree <- unclass(tree)
  nodes <- abs(tree$merge) + (tree$merge > 0L) * (length(tree$merge) %/% 2L + 1L)
  merges <- list(left = nodes[, 1L], right = nodes[, 2L], height = tree$height)
  with_names(call_library("cut_tree", tree = merges, options = list(k = k, height = height)), tree$labels)
}
