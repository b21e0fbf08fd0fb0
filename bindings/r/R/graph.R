#' Cluster on a similarity graph
#'
#' `cluster_graph()` joins the items whose similarity is above a threshold, and finds clusters in that
#' graph without being told how many there are. `similarity_graph()` gives the graph itself.
#'
#' @inheritParams distance_matrix
#' @param method `"hcs"` (highly connected subgraphs), `"greedy"` or `"cast"`.
#' @param similarity `"pearson"`, `"inner"` (the inner product) or `"jaccard"`.
#' @param threshold The similarity that an edge must exceed; `NULL` takes it from the data.
#' @param refine Whether HCS iterates, merges clusters and adopts unassigned items, and whether Greedy
#'   runs again on the clusters' means.
#' @param adapt Whether long tails and the features' baselines are removed where the data have them.
#'   It applies only to `"pearson"` without a `threshold`.
#' @return `cluster_graph()`: a list of `cluster` (`NA` for unassigned items) and `threshold`.
#'   `similarity_graph()`: a list of `edges`, a data frame of `from` and `to`, and `threshold`.
#'   In both, `ranked` says whether each item's values became the normal scores of their ranks, and
#'   `centered` whether each feature's mean was subtracted. The threshold refers to those values.
#' @seealso [highly_connected()] for your own graph.
#' @examples
#' clones <- simulate_fingerprints(sizes = c(20, 40, 60), seed = 1)
#' found <- cluster_graph(clones$x)
#' found
#' compare_clusterings(clones$gene, found$cluster)
#' @export
cluster_graph <- function(x, method = "hcs", similarity = "pearson", threshold = NULL, items = "columns", refine = TRUE,
                          values = "auto", assay = NULL, adapt = TRUE) {
  x <- as_items(x, similarity, values, assay)
  options <- list(
    method = method, similarity = similarity, threshold = threshold, items = items, refine = refine, adapt = adapt
  )
  as_graph_clusters(call_library("cluster_graph", x = x, options = options), dimnames(x)[[item_side(items)]])
}

#' @rdname cluster_graph
#' @export
similarity_graph <- function(x, similarity = "pearson", threshold = NULL, items = "columns", values = "auto",
                             assay = NULL, adapt = TRUE) {
  x <- as_items(x, similarity, values, assay)
  options <- list(similarity = similarity, threshold = threshold, items = items, adapt = adapt)
  graph <- call_library("similarity_graph", x = x, options = options)
  # The edges carry their vertices, so that highly_connected() keeps the isolated ones.
  side <- item_side(items)
  edges <- structure(as_table(graph[c("from", "to")]), vertices = dim(x)[side], labels = dimnames(x)[[side]])
  c(list(edges = edges), graph[c("threshold", "ranked", "centered")])
}

#' Highly connected subgraphs of a given graph
#'
#' A graph is highly connected if its minimum cut exceeds half its vertices. Any other is split along
#' a minimum cut, and both sides are treated alike.
#'
#' @param adjacency A symmetric matrix whose non-zero entries are edges; or a list of edges, as a data
#'   frame or a matrix with two columns of vertex numbers or names.
#' @param refine Whether to iterate on the unassigned vertices, merge clusters and adopt vertices.
#'   Without that, every cluster is highly connected.
#' @param vertices For a list of edges: the number of vertices, or their names. By default, those that
#'   the edges reach. Numbers that go beyond a million with wide gaps, such as Entrez ids, then count as names.
#' @return A list whose `cluster` has each vertex's cluster, or `NA`.
#' @examples
#' highly_connected(data.frame(from = c("a", "a", "b", "c"), to = c("b", "c", "c", "d")))$cluster
#' @export
highly_connected <- function(adjacency, refine = TRUE, vertices = NULL) {
  options <- list(refine = refine)
  if (length(dim(adjacency)) != 2L) {
    fail("adjacency: must be a matrix or a data frame of edges, not ", class(adjacency)[1L])
  }
  if (ncol(adjacency) != 2L || !is_edge_list(adjacency, vertices)) {
    adjacency <- as.matrix(adjacency)
    return(
      as_graph_clusters(call_library("highly_connected", adjacency = adjacency, options = options), rownames(adjacency))
    )
  }
  edges <- as_edges(as.data.frame(adjacency), if (is.null(vertices)) attr(adjacency, "vertices") else vertices)
  found <- call_library(
    "highly_connected_edges", vertices = edges$count, from = edges$from, to = edges$to, options = options
  )
  as_graph_clusters(found, if (is.null(vertices) && is.null(edges$names)) attr(adjacency, "labels") else edges$names)
}

# Two rows of two numbers are an adjacency matrix if they can be one.
is_edge_list <- function(table, vertices) {
  values <- unname(as.matrix(table))
  nrow(values) != 2L || !is.null(vertices) || is.character(values) || !isSymmetric(values)
}

as_edges <- function(table, vertices) {
  if (is.numeric(table[[1L]]) && !is.character(vertices)) {
    count <- if (is.null(vertices)) max(0, unlist(table, use.names = FALSE), na.rm = TRUE) else vertices
    ends <- c(table[[1L]], table[[2L]])
    if (!is.null(vertices) || count <= max(1e6, length(ends)) || !isTRUE(all(ends >= 1 & ends %% 1 == 0))) {
      return(list(from = table[[1L]], to = table[[2L]], count = count))
    }
    ids <- sort(unique(ends))
    names <- sprintf("%.0f", as.double(ids))
    return(list(from = match(table[[1L]], ids), to = match(table[[2L]], ids), count = length(ids), names = names))
  }
  ends <- lapply(table, as.character)
  names <- if (is.null(vertices)) unique(c(rbind(ends[[1L]], ends[[2L]]))) else as.character(vertices)
  unknown <- setdiff(unlist(ends), names[!is.na(names)])
  if (length(unknown) > 0L) {
    fail("adjacency: has edges to vertices that are missing or not among `vertices`: ", some(unknown))
  }
  list(from = match(ends[[1L]], names), to = match(ends[[2L]], names), count = length(names), names = names)
}

as_graph_clusters <- function(found, names) {
  names(found$cluster) <- names
  with_class(found, "markerstat_graph_clusters")
}

#' @export
print.markerstat_graph_clusters <- function(x, ...) {
  sizes <- sort(tabulate(x$cluster, max(0L, x$cluster, na.rm = TRUE)), decreasing = TRUE)
  cat(length(sizes), " clusters (", some(sizes, 12L), "); ", sum(is.na(x$cluster)), " unassigned", sep = "")
  cat(if (!is.na(x$threshold)) paste("; threshold", format(x$threshold, digits = 3L)), sep = "")
  cat(if (isTRUE(x$ranked)) "; values ranked", if (isTRUE(x$centered)) "; features centred", "\n", sep = "")
  invisible(x)
}
