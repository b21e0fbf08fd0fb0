#' Heat map of expression, with the samples' tree and subtype bars
#'
#' Genes are standardised, and ordered by their own tree. Missing values are grey.
#'
#' @inheritParams rank_genes
#' @param tree An `hclust` of the samples; by default [cluster_tree()] of the standardised genes, with
#'   Euclidean distance if there is one gene.
#' @param groups A label for each sample, or a named list of such, each drawn as a bar. Numbers with
#'   over 10 distinct values get a ramp of colours.
#' @param ... `main`, `col` (the colours of the cells), or other arguments of [image()].
#' @return The tree, invisibly.
#' @examples
#' cohort <- simulate_cohort(genes = 300, samples = 60, subtypes = 3, seed = 1)
#' plot_heatmap(cohort$x[cohort$relevant, ], groups = cohort[c("subtype", "event")])
#' @export
plot_heatmap <- function(x, tree = NULL, groups = NULL, values = "auto", assay = NULL, ...) {
  z <- standardize_genes(x, values, assay)
  if (is.null(tree)) {
    tree <- if (nrow(z) > 1L) cluster_tree(z) else cluster_tree(replace(z, is.na(z), 0), "euclidean")
  }
  if (!inherits(tree, "hclust") || length(tree$order) != ncol(z)) {
    fail("tree: must be an hclust of the ", ncol(z), " samples")
  }
  z <- by_sample(z, tree$labels, "x", "tree")
  groups <- if (is.list(groups) || is.null(groups)) groups else list(group = groups)
  groups <- lapply(groups, vector_by_sample, colnames(z), "groups", "x")
  if (any(lengths(groups) != ncol(z))) {
    fail("groups: needs a label for each of the ", ncol(z), " samples")
  }
  genes <- if (nrow(z) > 1L) cluster_tree(replace(z, is.na(z), 0), "euclidean", "ward.D2", "rows")$order else 1L
  scale <- list(colours = grDevices::hcl.colors(63L, "Blue-Red 3"), limits = c(-3, 3), title = "z-score")
  draw_heatmap(z[genes, , drop = FALSE], tree, groups, scale, ...)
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
draw_heatmap <- function(values, tree, groups, scale, ..., main = NULL, col = scale$colours, note = NULL) {
  previous <- graphics::par(no.readonly = TRUE)
  on.exit(graphics::par(previous))
  col <- as_ramp(col)
  bars <- Map(colour_bar, groups, fill_names(names(groups), character(length(groups))), seq_along(groups))
  keys <- c(list(cell_key(scale, col, anyNA(values))), lapply(bars, `[[`, "key"))
  texts <- unlist(lapply(keys, `[`, c("legend", "title")))
  key_share <- min(0.35, 0.8 * (max(graphics::strwidth(texts, "inches")) + 0.6) / graphics::par("din")[1L])
  headings <- 2 * (length(main) > 0L) + 1.2 * length(note)
  graphics::layout(
    cbind(1:3, 4L), widths = c(1 - key_share, key_share), heights = c(1.5 + headings / 5, 0.01 + 0.3 * length(bars), 7)
  )
  graphics::par(cex = 0.8)
  rows <- if (nrow(values) <= 60L) rownames(values)
  left <- label_lines(c("", rows, names(groups)))
  graphics::par(mar = c(0, left, 1 + headings, 0))
  draw_tree(tree)
  graphics::title(main, line = headings - 1.2)
  graphics::mtext(c(note, "")[1L], line = 0.3, cex = 0.9)
  graphics::par(mar = c(0, left, 0, 0))
  draw_bars(bars, tree$order)
  graphics::par(mar = c(1, left, 0.2, 0))
  values <- values[, tree$order, drop = FALSE]
  draw_cells(values, col, scale$limits, ...)
  if (anyNA(values)) {
    draw_cells(ifelse(is.na(values), 1, NA), missing_colour, c(0, 1), add = TRUE)
  }
  if (!is.null(rows)) {
    graphics::mtext(rows, 2L, 0.3, at = rev(seq_along(rows)), las = 1L, cex = 0.55)
  }
  graphics::par(mar = c(1, 0.3, 1, 0))
  graphics::plot.new()
  stack_legends(0, 1, keys, fitting_size(length(texts) + length(keys), graphics::par("pin")[2L]))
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

draw_bars <- function(bars, order) {
  graphics::plot.new()
  graphics::plot.window(c(0.5, length(order) + 0.5), c(length(bars) + 0.5, 0.49), xaxs = "i", yaxs = "i")
  for (bar in seq_along(bars)) {
    fill <- bars[[bar]]$fill[order]
    graphics::rect(seq_along(fill) - 0.5, bar - 0.42, seq_along(fill) + 0.5, bar + 0.42, col = fill, border = fill)
    graphics::mtext(bars[[bar]]$key$title, 2L, 0.5, at = bar, las = 1L, cex = 0.8)
  }
}
