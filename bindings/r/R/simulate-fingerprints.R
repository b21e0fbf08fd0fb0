#' Simulate cDNA fingerprints
#'
#' Each probe's sites lie along each gene as a Poisson process. A clone is a truncated copy of its gene
#' and keeps the sites inside it; some are missed, and false ones are added.
#'
#' @param sizes The number of clones of each gene.
#' @param probes The number of probes.
#' @param false_positive The chance that a clone of mean length shows a probe that it has no site for.
#' @param false_negative The chance that a true site is missed.
#' @param sites The true sites per probe in a clone of mean length.
#' @param gene_length,mean_length,sd_length,min_length A clone's length is normal with this mean and
#'   standard deviation, held between `min_length` and `gene_length`.
#' @param seed A whole number, or `NULL` to draw one from R's random stream.
#' @return A list of `x` (0 or 1, with probes in rows and the shuffled clones in columns), and each
#'   clone's `gene` and `length`. `plot()` draws four panels, with the clones sorted by gene: the
#'   fingerprints, the similarity graph, and the solutions of Greedy and of HCS. It takes the
#'   `similarity` and `threshold` of [cluster_graph()].
#' @examples
#' plot(simulate_fingerprints(sizes = c(20, 30, 40, 50), seed = 1))
#' @export
simulate_fingerprints <- function(sizes = seq(10, 120, 10), probes = 200, false_positive = 0.25, false_negative = 0.4,
                                  sites = 0.5, gene_length = 2500, mean_length = 1500, sd_length = 333,
                                  min_length = 500, seed = NULL) {
  options <- list(
    false_positive = false_positive, false_negative = false_negative, sites = sites, gene_length = gene_length,
    mean_length = mean_length, sd_length = sd_length, min_length = min_length, seed = as_seed(seed)
  )
  x <- matrix_buffer(probes, if (is.numeric(sizes)) sum(sizes), c("probe", "clone"))
  clones <- call_library("simulate_fingerprints", sizes = sizes, probes = probes, x = x, options = options)
  with_class(c(list(x = clones$buffer), clones$result), "markerstat_fingerprints")
}

#' @export
print.markerstat_fingerprints <- function(x, ...) {
  cat("Simulated fingerprints:", ncol(x$x), "clones of", length(unique(x$gene)), "genes,", nrow(x$x), "probes\n")
  invisible(x)
}

#' @export
plot.markerstat_fingerprints <- function(x, similarity = "pearson", threshold = NULL, col = "grey10", ...) {
  if (length(x$gene) < 2L) {
    fail("x: has one clone, so there is no graph to draw")
  }
  previous <- graphics::par(mfrow = c(2L, 2L), mar = c(1, 1, 2, 1))
  on.exit(graphics::par(previous))
  sorted <- order(x$gene)
  panel <- function(values, main) {
    draw_cells(values + 0, as_ramp(col), c(0, 1), main = main, ...)
    graphics::box()
  }
  panel(t(x$x)[sorted, , drop = FALSE], "Fingerprints")
  edges <- as.matrix(similarity_graph(x$x, similarity, threshold)$edges)
  joined <- matrix(FALSE, length(sorted), length(sorted))
  joined[rbind(edges, edges[, 2:1])] <- TRUE
  panel(joined[sorted, sorted], "Similarity graph")
  for (method in c("Greedy", "HCS")) {
    cluster <- cluster_graph(x$x, tolower(method), similarity, threshold)$cluster
    score <- compare_clusterings(x$gene, cluster)[["minkowski"]]
    panel(outer(cluster[sorted], cluster[sorted], `==`), sprintf("%s: Minkowski score %.3f", method, score))
  }
  invisible(x)
}
