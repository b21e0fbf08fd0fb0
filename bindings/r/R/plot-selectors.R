#' @export
print.markerstat_selectors <- function(x, digits = 3L, ...) {
  print(with_class(x, "data.frame")[names(x) != "sets"], digits = digits, ...)
  invisible(x)
}

#' @export
plot.markerstat_selectors <- function(x, ...) {
  need_columns(x, c("ranker", "criterion", "smoothed", "performance", "nogueira"))
  if (!any(is.finite(x$nogueira + x$performance))) {
    fail("x: has no stability to plot, as when every set holds all the genes; use smaller sizes")
  }
  ranker <- factor(x$ranker, unique(x$ranker))
  criterion <- factor(x$criterion, unique(x$criterion))
  colours <- group_colours(nlevels(ranker))
  previous <- graphics::par(mar = graphics::par("mar") + c(0, 0, 0, 7))
  on.exit(graphics::par(previous))
  draw(graphics::plot, list(
    x = x$nogueira, y = x$performance, pch = 20L + as.integer(criterion), col = colours[ranker], las = 1L, bty = "l",
    bg = ifelse(x$smoothed, NA, colours[ranker]), xlab = "Stability (Nogueira)", ylab = "Cross-validated performance"
  ), ...)
  keys <- list(
    list(title = "Ranker", legend = levels(ranker), col = colours, pch = 16L),
    list(title = "Criterion", legend = levels(criterion), pt.bg = "grey30", pch = 20L + seq_len(nlevels(criterion))),
    list(title = "Data", legend = c("raw", "smoothed"), pch = c(16L, 1L))
  )
  corner <- graphics::par("usr")[c(2L, 4L)]
  stack_legends(corner[1L] + graphics::strwidth("m"), corner[2L], keys[seq_len(2L + any(x$smoothed))], 0.8)
  invisible(x)
}
