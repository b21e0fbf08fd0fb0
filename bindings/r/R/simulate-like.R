#' Simulate data like a real two-class data set
#'
#' `simulate_like()` fits the Boolean model of [simulate_expression()] to real data, and draws as
#' many samples from it. The model keeps each gene's distribution, the correlation between genes,
#' and the number and sizes of the effects. `assess_fit()` tests any such model against real data,
#' by the distributions of values, of correlations and of t statistics.
#'
#' @inheritParams simulate_expression
#' @inheritParams rank_genes
#' @param x Expression data with genes in rows and no missing values; see [markerstat].
#' @param y One of two classes for each sample.
#' @param simulations How many data sets the test of fit draws; for `simulate_like()`, 0 skips it.
#' @param model A result of `simulate_like()` or [simulate_expression()], or its `model`.
#' @return `simulate_like()`: as [simulate_expression()], with the test in `fit`.
#'
#'   `assess_fit()`: a list of `tests` (`summary`, `distance`, `p_value`), `curves` (`summary`, `at`,
#'   `real`, and the `lower` and `upper` envelope of the simulations) and `dropped`. `plot()` shows the
#'   curves.
#' @examples
#' real <- simulate_cohort(genes = 500, samples = 40, seed = 1)
#' like <- simulate_like(real$x, real$subtype, seed = 1)
#' like
#' plot(like$fit)
#' @export
simulate_like <- function(x, y, simulations = 19, seed = NULL, values = "auto", assay = NULL) {
  x <- judged(as_expression(x, values, assay))
  seed <- as_seed(seed)
  model <- call_library("simulate_like", x = x, y = as_classes(y), options = list(seed = seed))
  model <- present_model(model, rownames(x), label_names(as_labels(y, "y"), model$classes))
  result <- draw_expression(model, model$samples, 0, seed)
  if (!isTRUE(simulations == 0)) {
    result$fit <- assess_fit(model, x, y, simulations, seed)
  }
  result
}

#' @rdname simulate_like
#' @export
assess_fit <- function(model, x, y, simulations = 19, seed = NULL, values = "auto", assay = NULL) {
  model <- as_expression_model(model)
  x <- with_genes(judged(as_expression(x, values, assay)), attr(model, "genes"))
  labels <- attr(model, "labels")
  y <- as_vector(y)
  if (is.atomic(y) && setequal(y[!is.na(y)], labels)) {
    y <- factor(y, labels)
  }
  y <- as_classes(y)
  options <- list(simulations = simulations, seed = as_seed(seed))
  test <- call_library("assess_fit", model = model, x = x, y = y, options = options)
  summary <- rep(test$summary, each = length(test$at) / length(test$summary))
  result <- list(
    tests = as_table(test[c("summary", "distance", "p_value")]),
    curves = as_table(c(list(summary = summary), test[c("at", "real", "lower", "upper")])),
    dropped = report_dropped(test$dropped, x, y$samples)
  )
  with_class(result, "markerstat_fit")
}

#' @export
print.markerstat_fit <- function(x, ...) {
  cat("Monte Carlo test of fit:\n")
  print(x$tests, digits = 3L, row.names = FALSE)
  invisible(x)
}

#' @export
plot.markerstat_fit <- function(x, ...) {
  titles <- c(values = "Value", correlations = "Correlation of two genes", t = "t statistic")
  previous <- graphics::par(mfrow = c(1L, 3L))
  on.exit(graphics::par(previous))
  for (row in seq_len(nrow(x$tests))) {
    curve <- x$curves[x$curves$summary == x$tests$summary[row], ]
    draw(graphics::plot, list(
      x = curve$at, y = curve$real, type = "n", ylim = c(0, 1), las = 1L, bty = "l", ylab = "Cumulative share",
      xlab = titles[[x$tests$summary[row]]], main = paste("p =", format(x$tests$p_value[row], digits = 2L))
    ), ...)
    graphics::polygon(c(curve$at, rev(curve$at)), c(curve$lower, rev(curve$upper)), col = "grey80", border = NA)
    graphics::lines(curve$at, curve$real, col = group_colours(1L), lwd = 2)
  }
  graphics::legend(
    "bottomright", c("real", "simulated"), col = c(group_colours(1L), "grey80"), lwd = c(2, 8), bty = "n"
  )
  invisible(x)
}
