performance_name <- function(signature) {
  if (is.null(signature$levels)) "concordance" else "balanced accuracy"
}

#' @export
print.markerstat_signature <- function(x, ...) {
  rule <- if (!is.null(x$rule)) paste0(", by the ", sub("_", " ", x$rule), " rule")
  cat("Signature of ", length(x$genes), " of ", x$model$n_genes, " genes", rule, ":\n", sep = "")
  cat(strwrap(some(x$genes, 10L), prefix = "  "), sep = "\n")
  if (!is.null(x$performance)) {
    # A signature without a rule has the plain accuracy that version 0.2 reported.
    measure <- if (is.null(x$rule)) sub("balanced ", "", performance_name(x)) else performance_name(x)
    auc <- if (length(x$recall) > 0L) sprintf(", AUC %.3f", x$auc) else ""
    cat(sprintf("Outer-loop %s %.3f%s; stability %.3f\n", measure, x$performance, auc, x$stability$estimate))
  }
  if (length(x$recall) > 0L) {
    cat(strwrap(paste("Recall:", toString(sprintf("%s %.2f", names(x$recall), x$recall))), exdent = 2L), sep = "\n")
  }
  print_input_notes(x)
  invisible(x)
}

#' A signature's weights
#'
#' @param object,x A result of [select_signature()].
#' @param standardized Whether a weight is per standard deviation of its gene, or per unit.
#' @param ... For `plot()`, graphical parameters.
#' @return `coef()`: each gene's weight in the score, or a matrix with a column for each score. For
#'   naive Bayes these are the linear terms only. `summary()`: a data frame of each `gene`, its
#'   `weight` per standard deviation, its `frequency` among the folds, and its `mean` and `sd` in training.
#'   `plot()` shows the largest weights, and the performance.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' signature <- select_signature(cohort$x, cohort$subtype, seed = 1)
#' head(coef(signature))
#' head(summary(signature))
#' @export
coef.markerstat_signature <- function(object, standardized = FALSE, ...) {
  model <- object$model
  weights <- matrix(c(model$risk_weights, model$classifier$weights), length(object$genes))
  if (ncol(weights) == 2L) {
    weights <- weights[, 2L, drop = FALSE] - weights[, 1L]
  }
  if (!standardized) {
    weights <- weights * ifelse(model$spread > 0, 1 / model$spread, 0)
  }
  dimnames(weights) <- list(object$genes, if (ncol(weights) > 1L) rule_names(object))
  if (ncol(weights) == 1L) with_names(c(weights), object$genes) else weights
}

#' @rdname coef.markerstat_signature
#' @export
summary.markerstat_signature <- function(object, ...) {
  model <- object$model
  weight <- coef.markerstat_signature(object, TRUE)
  rownames(weight) <- names(weight) <- NULL
  frequency <- if (is.null(object$frequency)) NA_real_ else unname(object$frequency[model$genes])
  table <- data.frame(gene = object$genes, weight, frequency, mean = model$center, sd = model$spread)
  if (is.matrix(weight)) {
    names(table)[1L + seq_len(ncol(weight))] <- paste("weight", rule_names(object))
  }
  table
}

#' @rdname coef.markerstat_signature
#' @export
plot.markerstat_signature <- function(x, ...) {
  weights <- as.matrix(coef.markerstat_signature(x, TRUE))
  strongest <- max.col(abs(weights), "first")
  weight <- weights[cbind(seq_along(strongest), strongest)]
  shown <- rev(utils::head(order(-abs(weight)), 25L))
  labels <- shorten(as.character(x$genes[shown]), 22L)
  has_performance <- !is.null(x$performance)
  previous <- graphics::par(c("mfrow", "mar"))
  on.exit(graphics::par(previous))
  graphics::par(mfrow = c(1L, 1L + has_performance))
  size <- fitting_size(length(shown), graphics::par("pin")[2L], 0.8)
  graphics::par(mar = replace(previous$mar, 2L, 1 + size * label_lines(labels)))
  colours <- group_colours(ncol(weights))
  draw(graphics::barplot, list(
    height = weight[shown], names.arg = labels, horiz = TRUE, las = 1L, cex.names = size, border = NA,
    col = colours[strongest[shown]], xlab = "Weight per SD",
    main = if (length(shown) < length(weight)) paste(length(shown), "of", length(weight), "genes")
  ), ...)
  if (ncol(weights) > 1L) {
    graphics::legend("bottomright", colnames(weights), fill = colours, border = NA, bty = "n", cex = 0.8)
  }
  if (has_performance) {
    graphics::par(mar = previous$mar)
    plot_performance(x)
  }
  invisible(x)
}

plot_performance <- function(signature) {
  curve <- signature$curve
  graphics::plot(
    curve$size, curve$performance, type = "o", pch = 16L, las = 1L, bty = "l", col = group_colours(1L),
    xlim = c(0, max(curve$size)), ylim = range(0.4, 1, curve$performance, signature$performance, finite = TRUE),
    xlab = "Genes", ylab = paste("Inner", performance_name(signature))
  )
  graphics::abline(h = signature$performance, lty = 2L)
  graphics::legend("bottomright", "outer loop", lty = 2L, bty = "n")
}
