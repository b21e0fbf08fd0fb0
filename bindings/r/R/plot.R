# Pieces that the plot methods share.

# Graphical arguments: the caller's take the place of the defaults.
draw <- function(plotter, defaults, ...) {
  do.call(plotter, utils::modifyList(defaults, list(...)), quote = TRUE)
}

# The lines of margin that these labels need beside an axis, up to half of the figure.
label_lines <- function(labels) {
  widest <- max(graphics::strwidth(labels, units = "inches"))
  min(widest / graphics::par("csi") + 1.5, graphics::par("fin")[1L] / graphics::par("csi") / 2)
}

# Colours that stay apart for colour-blind readers, as long as there are few.
group_colours <- function(count) {
  if (count > 7L) {
    return(grDevices::hcl.colors(count, "Dark 3"))
  }
  unname(grDevices::palette.colors(palette = "Okabe-Ito"))[c(6L, 7L, 4L, 8L, 2L, 3L, 1L)][seq_len(count)]
}

# The text size, up to `most`, at which so many lines fit into these inches.
fitting_size <- function(lines, inches, most = 1) {
  min(most, inches / (lines * graphics::par("csi")))
}

# The user's colours as a scale; a single one is reached from white.
as_ramp <- function(col) {
  if (length(col) == 1L) grDevices::colorRampPalette(c("white", col))(64L) else col
}

need_columns <- function(x, columns) {
  if (!all(columns %in% names(x))) {
    fail("x: lacks columns that its plot needs: ", toString(setdiff(columns, names(x))))
  }
}

# Legends one under the other from a corner. Each key is a list of arguments of legend().
stack_legends <- function(left, top, keys, cex) {
  for (key in keys) {
    style <- list(x = left, y = top, title.adj = 0, bty = "n", xpd = NA, cex = cex)
    top <- top - do.call(graphics::legend, c(key, style), quote = TRUE)$rect$h
  }
}

# The chosen points in turn, without those whose label would overprint an earlier one.
spaced <- function(x, y, chosen, labels, cex) {
  kept <- integer()
  for (point in chosen[is.finite(x[chosen] + y[chosen])]) {
    near_x <- abs(x[kept] - x[point]) < graphics::strwidth(labels[point], cex = cex)
    if (!any(near_x & abs(y[kept] - y[point]) < 1.25 * graphics::strheight("M", cex = cex))) {
      kept <- c(kept, point)
    }
  }
  kept
}
