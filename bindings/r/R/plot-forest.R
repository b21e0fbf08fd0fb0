#' Forest plot of a Cox model
#'
#' @param x A result of [cox_fit()].
#' @param numbers Whether to list each hazard ratio, its interval and its p-value.
#' @param ... Passed to [plot()], such as `main` or `xlim`.
#' @return `x`, invisibly.
#' @examples
#' cohort <- simulate_cohort(genes = 2, samples = 200, subtypes = 3, seed = 1)
#' covariates <- data.frame(subtype = factor(cohort$subtype), gene = cohort$x[1, ])
#' plot(cox_fit(cohort$time, cohort$event, covariates))
#' @export
plot.markerstat_cox <- function(x, numbers = TRUE, ...) {
  table <- x$coefficients
  rows <- rev(seq_len(nrow(table)))
  labels <- shorten(table$term, 45L)
  columns <- c(list(labels), if (as_flag(numbers, "numbers")) forest_numbers(table, x$conf_level))
  line <- graphics::par("csi")
  widths <- vapply(columns, function(text) max(graphics::strwidth(text, "inches", font = 2L)) + line, 0)
  # The text takes at most 60% of the width.
  height <- graphics::par("fin")[2L] - sum(graphics::par("mai")[c(1L, 3L)])
  size <- fitting_size(nrow(table), height, min(1, 0.6 * graphics::par("fin")[1L] / sum(widths)))
  widths <- size * widths
  previous <- graphics::par(mar = replace(graphics::par("mar"), c(2L, 4L), c(widths[1L], sum(widths[-1L])) / line + 1))
  on.exit(graphics::par(previous))
  limits <- c(1, table$lower, table$upper)
  draw(graphics::plot, list(
    x = NA, xlim = range(limits[is.finite(log(limits))]), ylim = c(0.5, nrow(table) + 0.5), log = "x", yaxt = "n",
    xlab = "Hazard ratio", ylab = "", bty = "n"
  ), ...)
  graphics::abline(v = 1, lty = 2L, col = "grey50")
  graphics::mtext(labels, 2L, 0.5, at = rows, las = 1L, cex = size * graphics::par("cex"))
  fitted <- table$status == "ok"
  graphics::segments(
    table$lower[fitted], rows[fitted], table$upper[fitted], rows[fitted], lwd = 2, col = group_colours(1L)
  )
  graphics::points(table$hazard_ratio[fitted], rows[fitted], pch = 15L, col = group_colours(1L))
  notes <- ifelse(fitted, "", sub("_", " ", table$status))
  graphics::text(rep(graphics::grconvertX(0.5, "npc"), nrow(table)), rows, notes, col = "grey40", cex = size)
  ends <- graphics::grconvertX(graphics::grconvertX(1, "npc", "inches") + cumsum(widths[-1L]), "inches")
  heights <- c(nrow(table) + max(0.6, 1.5 * graphics::strheight("M", cex = size)), rows)
  font <- c(2L, rep(1L, nrow(table)))
  for (at in seq_along(ends)) {
    graphics::text(ends[at], heights, columns[[at + 1L]], adj = 1, font = font, cex = size, xpd = NA)
  }
  invisible(x)
}

# Two columns of text, each under its heading.
forest_numbers <- function(table, level) {
  number <- function(value) ifelse(value >= 0.1 & value < 1000, sprintf("%.2f", value), sprintf("%#.2g", value))
  ratios <- paste0(number(table$hazard_ratio), " (", number(table$lower), " to ", number(table$upper), ")")
  list(
    c(paste0("HR (", if (!is.null(level)) paste0(100 * level, "% "), "CI)"), ifelse(table$status == "ok", ratios, "")),
    c("p", ifelse(is.na(table$p_value), "", ifelse(table$p_value < 0.001, "< 0.001", sprintf("%.3f", table$p_value))))
  )
}
