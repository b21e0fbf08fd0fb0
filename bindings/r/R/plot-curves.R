#' Plot survival curves
#'
#' @param x A result of [kaplan_meier()] or [find_subtypes()].
#' @param bands Whether to shade the confidence bands; by default up to four groups.
#' @param marks Whether to mark censoring times.
#' @param risk_table Whether to list the numbers at risk under the axis; by default up to 12 groups.
#' @param col A colour for each group.
#' @param main A title.
#' @param p_value Whether to show the p-value of [logrank()]; by default only if `x` holds a test, as subtypes do.
#' @param ... Passed to [plot()], such as `xlab` or `xlim`.
#' @return `x`, invisibly.
#' @examples
#' cohort <- simulate_cohort(genes = 1, samples = 120, seed = 1)
#' plot(kaplan_meier(cohort$time, cohort$event, cohort$subtype), xlab = "Months")
#' @export
plot.markerstat_curves <- function(x, bands = nrow(x$medians) <= 4L, marks = TRUE, risk_table = nrow(x$medians) <= 12L,
                                   col = NULL, main = NULL, p_value = !is.null(x$test), ...) {
  curves <- split(x$curves, x$curves$group)
  col <- rep_len(if (is.null(col)) group_colours(length(curves)) else col, length(curves))
  lty <- rep_len(if (length(curves) > 7L) c("solid", "42", "11") else "solid", length(curves))
  title <- if (as_flag(p_value, "p_value")) paste("log-rank p", test_p_text(test_of_curves(x), 2L))
  labels <- if (label_lines(names(curves)) < graphics::par("fin")[1L] / graphics::par("csi") / 4) names(curves)
  margins <- if (risk_table) margins_for_table(length(curves), labels) else graphics::par("mar")
  key <- fit_key(shorten(names(curves), 60L), graphics::par("fin")[1L] - margins[2L] * graphics::par("csi"))
  key_lines <- key$cex * (ceiling(length(curves) / key$ncol) + length(title) + 1)
  margins[3L] <- key_lines + if (is.null(main)) 0.5 else 2.5
  previous <- graphics::par(mar = margins)
  on.exit(graphics::par(previous))
  draw(graphics::plot, list(
    x = NA, xlim = c(0, max(x$curves$time)), ylim = c(0, 1), xlab = "Time", ylab = "Survival", las = 1L, bty = "l"
  ), ...)
  draw(graphics::title, c(list(main = main, line = key_lines + 0.5), list(...)[grep("[.]main$", ...names())]))
  if (bands) {
    Map(draw_band, curves, col)
  }
  Map(draw_curve, curves, col, lty, marks)
  draw(graphics::legend, key, x = "bottomleft", inset = c(0, 1), col = col, lty = lty, title = title)
  if (risk_table) {
    draw_risk_table(curves, split(x$entries$time, x$entries$group), labels, col, lty)
  }
  invisible(x)
}

# A test that came with the curves may allow for how their groups were found, so it is not redone.
test_of_curves <- function(fit) {
  if (!is.null(fit$test)) {
    return(fit$test)
  }
  if (nrow(fit$medians) < 2L) {
    fail("p_value: needs two groups or more")
  }
  subjects <- subjects_of(fit)
  logrank(subjects$time, subjects$event, subjects$group, entry = subjects$entry)
}

# The legend goes above the curves, in the largest text that takes a fifth of the figure at most.
fit_key <- function(labels, inches) {
  entry <- max(graphics::strwidth(labels, "inches")) + 4.5 * graphics::par("cin")[1L] * graphics::par("cex")
  for (cex in 9:4 / 10) {
    columns <- min(length(labels), floor(inches / (cex * entry)))
    if (ceiling(length(labels) / columns) * cex * graphics::par("csi") <= graphics::par("fin")[2L] / 5) break
  }
  list(legend = labels, ncol = max(1, columns), cex = cex, lwd = 2, bty = "n", xpd = NA, title.adj = 0)
}

margins_for_table <- function(groups, labels) {
  room <- graphics::par("fin")[2L] / graphics::par("csi") * 0.45
  pmax(graphics::par("mar"), c(min(6 + groups, room), label_lines(c("", labels)), 0, 0))
}

draw_band <- function(curve, colour) {
  defined <- which(!is.na(curve$lower))
  until <- c(curve$time[-1L], curve$time[nrow(curve)])
  time <- c(rbind(curve$time[defined], until[defined]))
  limits <- c(rep(curve$lower[defined], each = 2L), rev(rep(curve$upper[defined], each = 2L)))
  graphics::polygon(c(time, rev(time)), limits, col = grDevices::adjustcolor(colour, 0.18), border = NA)
}

draw_curve <- function(curve, colour, lty, marks) {
  graphics::lines(c(0, curve$time), c(1, curve$survival), type = "s", col = colour, lty = lty, lwd = 2)
  censored <- marks & curve$n_censor > 0L
  graphics::points(curve$time[censored], curve$survival[censored], pch = 3L, cex = 0.7, col = colour)
}

# Without `labels`, each row starts with a piece of its curve's line.
draw_risk_table <- function(curves, entries, labels, colours, lty) {
  times <- graphics::axTicks(1L)
  left <- graphics::par("usr")[1L]
  line <- graphics::par("csi")
  step <- max(0.3, min(1, (graphics::par("mar")[1L] - 5.3) / length(curves)))
  graphics::mtext("At risk", side = 1L, line = 3.8, at = left, adj = 0, font = 2L, cex = graphics::par("cex"))
  rows <- graphics::grconvertY(0, "npc", "inches") - line * (4.9 + step * (seq_along(curves) - 0.5))
  rows <- graphics::grconvertY(rows, "inches")
  for (row in seq_along(curves)) {
    at_risk <- count_at_risk(curves[[row]], entries[[row]], times)
    graphics::text(times, rows[row], at_risk, col = colours[row], cex = step, xpd = NA)
  }
  ends <- graphics::grconvertX(graphics::grconvertX(0, "npc", "inches") - line * c(0.5, 2.5), "inches")
  if (is.null(labels)) {
    graphics::segments(ends[1L], rows, ends[2L], rows, col = colours, lty = lty, lwd = 2, xpd = NA)
  } else {
    graphics::text(ends[1L], rows, labels, adj = 1, col = colours, cex = step, xpd = NA)
  }
}

# Those who entered at time zero are shown as at risk there.
count_at_risk <- function(curve, entries, times) {
  left <- c(0L, cumsum(curve$n_event + curve$n_censor))
  entered <- if (length(entries) == 0L) max(left) else findInterval(pmax(times, 1e-300), entries, left.open = TRUE)
  entered - left[findInterval(times, curve$time, left.open = TRUE) + 1L]
}
