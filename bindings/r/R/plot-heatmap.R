#' Heat map of expression, with the samples' tree and subtype bars
#'
#' Genes are standardised, and ordered by their own tree.
#'
#' @inheritParams rank_genes
#' @param tree An `hclust` of the samples; by default [cluster_tree()] of the standardised genes.
#' @param groups A label for each sample, or a named list of such, each drawn as a bar.
#' @param ... Passed to [image()].
#' @return The tree, invisibly.
#' @examples
#' cohort <- simulate_cohort(genes = 300, samples = 60, subtypes = 3, seed = 1)
#' plot_heatmap(cohort$x[cohort$relevant, ], groups = cohort[c("subtype", "event")])
#' @export
plot_heatmap <- function(x, tree = NULL, groups = NULL, ...) {
  z <- standardize_genes(x)
  tree <- if (is.null(tree)) cluster_tree(z) else tree
  if (!inherits(tree, "hclust") || length(tree$order) != ncol(z)) {
    fail("tree: must be an hclust of the ", ncol(z), " samples")
  }
  z <- by_sample(z, tree$labels, "x")
  groups <- if (is.list(groups) || is.null(groups)) groups else list(group = groups)
  groups <- lapply(groups, by_sample, colnames(z), "groups")
  if (any(lengths(groups) != ncol(z))) {
    fail("groups: needs a label for each of the ", ncol(z), " samples")
  }
  genes <- if (nrow(z) > 1L) cluster_tree(replace(z, is.na(z), 0), "euclidean", "ward.D2", "rows")$order else 1L
  draw_heatmap(
    z[genes, , drop = FALSE], tree, groups, grDevices::hcl.colors(63L, "Blue-Red 3"), c(-3, 3), "z-score", ...
  )
  invisible(tree)
}

# A matrix as it prints: the first row at the top. Values beyond the limits get the end colours.
draw_cells <- function(values, colours, limits, ...) {
  cells <- t(pmin(pmax(values, limits[1L]), limits[2L])[rev(seq_len(nrow(values))), , drop = FALSE])
  raster <- identical(grDevices::dev.capabilities("rasterImage")$rasterImage, "yes")
  draw(graphics::image, list(
    x = 0:nrow(cells) + 0.5, y = 0:ncol(cells) + 0.5, z = cells, zlim = limits, col = colours, axes = FALSE,
    xlab = "", ylab = "", useRaster = raster
  ), ...)
}

# The columns go in the tree's order, under the tree and a bar for each grouping.
draw_heatmap <- function(values, tree, groups, colours, limits, scale_title, ...) {
  previous <- graphics::par(no.readonly = TRUE)
  on.exit(graphics::par(previous))
  graphics::layout(cbind(1:3, 4L), widths = c(5, 1.2), heights = c(1.5, 0.01 + 0.3 * length(groups), 7))
  graphics::par(cex = 0.8)
  rows <- if (nrow(values) <= 60L) rownames(values)
  left <- label_lines(c("", rows, names(groups)))
  graphics::par(mar = c(0, left, 1, 0))
  draw_tree(tree)
  groups <- lapply(groups, factor)
  palettes <- split(
    group_colours(sum(vapply(groups, nlevels, 0L))), rep(seq_along(groups), vapply(groups, nlevels, 0L))
  )
  graphics::par(mar = c(0, left, 0, 0))
  graphics::plot.new()
  graphics::plot.window(c(0.5, ncol(values) + 0.5), c(length(groups) + 0.5, 0.49), xaxs = "i", yaxs = "i")
  for (bar in seq_along(groups)) {
    fill <- palettes[[bar]][groups[[bar]]][tree$order]
    graphics::rect(seq_along(fill) - 0.5, bar - 0.42, seq_along(fill) + 0.5, bar + 0.42, col = fill, border = fill)
    graphics::mtext(names(groups)[bar], 2L, 0.5, at = bar, las = 1L, cex = 0.8)
  }
  graphics::par(mar = c(1, left, 0.2, 0))
  draw_cells(values[, tree$order, drop = FALSE], colours, limits, ...)
  if (!is.null(rows)) {
    graphics::mtext(rows, 2L, 0.3, at = rev(seq_along(rows)), las = 1L, cex = 0.55)
  }
  draw_keys(groups, palettes, colours, limits, scale_title)
}

draw_tree <- function(tree) {
  graphics::plot.new()
  graphics::plot.window(c(0.5, length(tree$order) + 0.5), range(0, tree$height), xaxs = "i")
  across <- merge_positions(tree)
  nodes <- ifelse(tree$merge < 0L, -tree$merge, tree$merge + length(tree$order))
  x <- matrix(c(order(tree$order), across)[nodes], ncol = 2L)
  graphics::segments(x, c(numeric(length(tree$order)), tree$height)[nodes], x, tree$height)
  graphics::segments(x[, 1L], tree$height, x[, 2L], tree$height)
}

draw_keys <- function(groups, palettes, colours, limits, scale_title) {
  graphics::par(mar = c(1, 0.3, 1, 0), xpd = NA)
  graphics::plot.new()
  key <- function(top, labels, fill, title) {
    box <- graphics::legend(0, top, labels, fill = fill, title = title, title.adj = 0, border = NA, bty = "n")$rect
    box$top - box$h - 0.02
  }
  top <- key(
    1, seq(limits[2L], limits[1L], length.out = 5L), colours[round(seq(length(colours), 1, length.out = 5L))],
    scale_title
  )
  for (bar in seq_along(groups)) {
    top <- key(top, levels(groups[[bar]]), palettes[[bar]], names(groups)[bar])
  }
}
