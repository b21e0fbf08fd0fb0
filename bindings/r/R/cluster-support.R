#' Bootstrap support for the clusters of a tree
#'
#' The multiscale bootstrap resamples the features at several sizes, and fits how often each cluster
#' returns. `fit_support()` does the fit alone, for counts that you have added up yourself.
#'
#' @inheritParams cluster_tree
#' @inheritParams resample_selection
#' @inheritParams permute_genes
#' @param x Expression data with genes in rows; see [markerstat].
#' @param replicates The resamples at each scale.
#' @param scales The resamples' sizes, relative to the data.
#' @param level The least AU of a supported cluster, or BP if there is one scale. It also needs a BP of 0.05.
#' @param counts A matrix with a row for each cluster and a column for each scale.
#' @param valid The number of resamples at each scale.
#' @return A list of
#'   * `tree`: an `hclust`;
#'   * `edges`: for each merge, `au` (the approximately unbiased p-value), `bp` (the bootstrap
#'     probability), `status` and `au_std_error`. This is all that `fit_support()` returns;
#'   * `counts`, `valid`, `scales`: what was fitted. A resample is valid if every distance is defined;
#'   * `supported`: the merges that make the largest supported clusters, and `cluster`: each item's
#'     number among them, or `NA`.
#' @examples
#' x <- standardize_genes(simulate_cohort(genes = 300, samples = 16, seed = 1)$x)
#' support <- cluster_support(x, replicates = 200, seed = 1)
#' support
#' plot(support)
#' @export
cluster_support <- function(x, metric = "pearson", linkage = "complete", replicates = 1000, scales = 5:14 / 10,
                            items = "columns", level = 0.95, seed = NULL, cl = NULL, values = "auto", assay = NULL) {
  x <- as_items(x, metric, values, assay)
  options <- list(
    metric = metric, linkage = linkage, items = items, replicates = replicates, scales = scales, level = level,
    seed = as_seed(seed)
  )
  support <- call_shared("cluster_support", cl, x = x, options = options)
  names(support$cluster) <- dimnames(x)[[item_side(items)]]
  support$tree <- as_hclust(support$tree, names(support$cluster), linkage, metric)
  support$edges <- as_table(support$edges)
  support$counts <- matrix(support$counts, ncol = length(support$scales))
  with_class(support, "markerstat_support")
}

#' @rdname cluster_support
#' @export
fit_support <- function(counts, valid, scales = 5:14 / 10) {
  valid <- if (length(valid) == 1L) rep(valid, length(scales)) else valid
  as_table(call_library("fit_support", counts = counts, valid = valid, scales = scales))
}

#' @export
print.markerstat_support <- function(x, ...) {
  cat("Support for a tree of", length(x$cluster), "items, from", sum(x$valid), "valid resamples\n")
  largest <- data.frame(merge = x$supported, size = tabulate(x$cluster, length(x$supported)), x$edges[x$supported, 1:2])
  cat("Largest supported clusters:", nrow(largest), "\n")
  if (nrow(largest) > 0L) {
    print(utils::head(largest, 10L), digits = 3L, row.names = FALSE)
  }
  invisible(x)
}

#' @export
plot.markerstat_support <- function(x, ...) {
  tree <- x$tree
  if (length(tree$order) < 3L) {
    fail("x: a tree of two items has no cluster to draw support for")
  }
  size <- fitting_size(length(tree$order), 1.2 * graphics::par("pin")[1L], 0.7)
  draw(graphics::plot, list(x = tree, hang = 0.05, sub = "", xlab = "", main = "", cex = size), ...)
  across <- merge_positions(tree)
  # Supported clusters and high merges come first, and a label that would overprint theirs is left out.
  inner <- unique(c(x$supported, rev(seq_along(across))))
  inner <- spaced(across, tree$height, setdiff(inner, length(across)), rep("100 100", length(across)), size)
  colours <- group_colours(2L)
  for (side in if (length(inner) > 0L) 1:2) {
    percent <- round(100 * x$edges[inner, side])
    graphics::text(
      across[inner], tree$height[inner], percent, adj = c(c(1.15, -0.15)[side], -0.35), col = colours[side], cex = size
    )
  }
  graphics::legend("topright", c("AU (%)", "BP (%)"), text.col = colours, bty = "n")
  for (number in seq_along(x$supported)) {
    places <- range(which(x$cluster[tree$order] == number))
    shade <- grDevices::adjustcolor(colours[1L], 0.12)
    graphics::rect(
      places[1L] - 0.35, graphics::par("usr")[3L], places[2L] + 0.35, tree$height[x$supported[number]], col = shade,
      border = NA
    )
  }
  invisible(x)
}

# Where each merge stands along the leaves, which are at 1, 2, ....
merge_positions <- function(tree) {
  leaves <- order(tree$order)
  across <- numeric(length(tree$height))
  for (step in seq_along(across)) {
    parts <- tree$merge[step, ]
    across[step] <- mean(c(leaves[-parts[parts < 0L]], across[parts[parts > 0L]]))
  }
  across
}
