#' Plot enriched sets
#'
#' For one signature, draws each set's fold enrichment, with its shared genes of all its genes and its
#' adjusted p. For several, draws a dot for each set and signature that overlap.
#' Its area is the overlap, and it is coloured
#' by the adjusted p where the set is enriched. The right margin counts those signatures.
#'
#' @param x A result of [enrich()], or some of its rows.
#' @param top How many sets to show: those enriched most often, then those with the least p.
#' @param level A set is enriched where its adjusted p is at most this; by default as in [enrich()].
#' @param ... Graphical arguments, such as `main`.
#' @return `x`, invisibly.
#' @export
plot.markerstat_enrichment <- function(x, top = 20, level = attr(x, "level"), ...) {
  need_columns(x, c("signature", "set", "overlap", "p_adjusted", "log_p"))
  if (nrow(x) == 0L) {
    fail("x: has no rows")
  }
  level <- c(level, formals(enrich)$level)[1L]
  if (length(unique(x$signature)) == 1L && !is.null(x[["fold_enrichment"]])) {
    plot_one_signature(x, top, level, ...)
    return(invisible(x))
  }
  enriched <- x$p_adjusted <= level
  counts <- tapply(enriched, x$set, sum)
  sets <- rev(utils::head(names(counts)[order(-counts, tapply(x$log_p, x$set, min))], top))
  signatures <- unique(x$signature)
  labels <- shorten(sets, 45L)
  previous <- graphics::par(mar = c(label_lines(signatures) + 1, label_lines(labels), 4, 4))
  on.exit(graphics::par(previous))
  draw(graphics::plot, list(
    x = NA, xlim = c(0.5, length(signatures) + 0.5), ylim = c(0.5, length(sets) + 0.5), axes = FALSE,
    xlab = "", ylab = "", xaxs = "i", yaxs = "i"
  ), ...)
  graphics::abline(h = seq_along(sets), v = seq_along(signatures), col = "grey92")
  graphics::box(col = "grey60")
  graphics::mtext(signatures, 1L, 0.5, at = seq_along(signatures), las = 2L, cex = 0.8)
  graphics::mtext(labels, 2L, 0.5, at = seq_along(sets), las = 1L, cex = 0.7)
  graphics::mtext(counts[sets], 4L, 0.5, at = seq_along(sets), las = 1L, cex = 0.8)
  graphics::mtext("Signatures enriched", 4L, 2.2, cex = 0.8)

  bounds <- level * c(1, 1e-2, 1e-4)
  colours <- c("white", grDevices::hcl.colors(5L, "Blues 3")[3:1])
  shown <- x[x$set %in% sets & x$overlap > 0L, ]
  graphics::points(
    match(shown$signature, signatures), match(shown$set, sets), pch = 21L, col = "grey40",
    cex = 2.5 * sqrt(shown$overlap / max(1L, shown$overlap)),
    bg = colours[1L + rowSums(outer(shown$p_adjusted, bounds, "<="))]
  )
  graphics::legend(
    "bottomright", legend = c(paste("adjusted p >", level), paste("<=", bounds)), pch = 21L, pt.bg = colours,
    col = "grey40", pt.cex = 1.5, horiz = TRUE, text.width = NA, bty = "n", inset = c(0, 1), xpd = NA, cex = 0.7
  )
  invisible(x)
}

plot_one_signature <- function(x, top, level, ...) {
  shown <- x[rev(utils::head(order(x$log_p), top)), ]
  rows <- seq_len(nrow(shown))
  labels <- shorten(shown$set, 45L)
  fold <- replace(shown$fold_enrichment, is.na(shown$fold_enrichment), 0)
  previous <- graphics::par(mar = c(4.5, 0.85 * label_lines(labels) + 1, 3, 7))
  on.exit(graphics::par(previous))
  draw(graphics::plot, list(
    x = NA, xlim = c(0, 1.04 * max(1, fold)), ylim = c(0.4, nrow(shown) + 0.6), xlab = "Fold enrichment", ylab = "",
    yaxt = "n", bty = "n", xaxs = "i", yaxs = "i"
  ), ...)
  colours <- ifelse(shown$p_adjusted <= level, group_colours(1L), "grey75")
  graphics::rect(0, rows - 0.35, fold, rows + 0.35, col = colours, border = NA)
  graphics::abline(v = 1, lty = 2L, col = "grey30")
  graphics::mtext(labels, 2L, 0.5, at = rows, las = 1L, cex = 0.7)
  at <- c(rows, nrow(shown) + 1)
  graphics::mtext(c(paste0(shown$overlap, "/", shown$size), "genes"), 4L, 2.4, at = at, las = 1L, adj = 1, cex = 0.7)
  p <- c(formatC(shown$p_adjusted, digits = 2L, format = "g"), "adjusted p")
  graphics::mtext(p, 4L, 6.4, at = at, las = 1L, adj = 1, cex = 0.7, col = c(sub("grey75", "grey40", colours), "black"))
}
