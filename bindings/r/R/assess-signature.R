#' Judge a signature on a new cohort
#'
#' Predicts the cohort, measures how well that went, and tests what the score adds to clinical
#' covariates. The patients that the signature was trained on are refused.
#'
#' The AUC and the Brier score at a time weigh subjects by the inverse of Kaplan-Meier's chance to stay
#' uncensored. They are left out under delayed entry. A signature of markerstat 0.2.0 has no
#' probabilities, and so gets no Brier score or calibration.
#'
#' @inheritParams rank_genes
#' @param signature A result of [select_signature()] or [import_model()].
#' @param x The new cohort's expression, with genes in rows. For `plot()` and `print()`, an assessment.
#' @param y Its outcome, of the kind that the signature was trained on. Classes are matched by name.
#' @param covariates Clinical covariates, with a sample in each row. Incomplete samples are left out of everything.
#' @param times For survival, the times at which it is judged; by default the quartiles of the times of
#'   those events that lie within both cohorts' follow-up.
#' @param scale How genes are standardised, as for [predict()][predict.markerstat_signature].
#' @param groups The number of groups in a calibration; by default one per 40 samples, from 2 to 10.
#' @param conf_level The confidence level.
#' @return A list of
#'   * `metrics`: `measure`, `time`, `estimate`, `lower` and `upper`. For survival the measures are
#'     `"concordance"` and, at each time, `"auc"` and `"brier"`; for classes `"auc"`, `"brier"` and
#'     `"balanced_accuracy"`; for a continuous outcome `"concordance"`;
#'   * `recall`: for each `class`, its `n`, and the share that is found with its limits;
#'   * `calibration`: by `time` or `class`, each group's `n`, its `predicted` and `observed` chance of the
#'     event or the class, and the limits of the latter;
#'   * `roc`: by `time` or `class`, each `threshold` with its `false_positive` and `true_positive` rates;
#'   * `added`: an `htest`, the likelihood ratio test of the score after the covariates;
#'   * `curves`: for survival, the [kaplan_meier()] curves of low and high risk, with their log-rank `test`;
#'   * `n`, `dropped`, `absent` (the genes that `x` lacks), `scale`, `conf_level` and `values`.
#' @examples
#' training <- simulate_cohort(genes = 500, samples = 100, seed = 1)
#' test <- simulate_cohort(samples = 120, model = training$model, seed = 2)
#' signature <- select_signature(training$x, training$subtype, seed = 1)
#' assessment <- assess_signature(signature, test$x, test$subtype)
#' assessment
#' plot(assessment)
#' @export
assess_signature <- function(signature, x, y, covariates = NULL, times = NULL, scale = "auto", groups = NULL,
                             conf_level = 0.95, values = "auto", assay = NULL) {
  if (!inherits(signature, "markerstat_signature")) {
    fail("signature: must be a result of select_signature(), not ", class(signature)[1L])
  }
  x <- as_expression(x, values, assay)
  outcome <- as_outcome(y, x, covariates)
  model <- whole_model(signature)
  # The signature, not the look of the numbers, tells whether they are classes.
  if (is.null(outcome$survival) && is.numeric(as_vector(y))) {
    outcome <- c(as_numbers_for(signature, as_vector(y)), outcome[names(outcome) == "covariates"])
  }
  options <- list(scale = scale, times = times, groups = groups, conf_level = conf_level)
  found <- call_library("assess_signature", model = model, x = x, y = outcome, options = options)
  by_target <- function(table) {
    class <- as.character(predicted_classes(signature, table$label))
    target <- if (is.null(signature$levels)) table["time"] else list(class = class)
    if (length(table$label) > 0L) as_table(c(target, table[!names(table) %in% c("time", "label")]))
  }
  result <- list(
    metrics = as_table(found$metrics), recall = by_target(found$recall), calibration = by_target(found$calibration),
    roc = by_target(found$roc), added = added_test(found$added, outcome), curves = risk_curves(found, conf_level),
    n = found$n, dropped = report_dropped(found$dropped, x, outcome_samples(outcome)),
    absent = signature$genes[found$absent], scale = found$scale, conf_level = conf_level
  )
  with_class(c(result, input_notes(found$values, x)), "markerstat_assessment")
}

as_numbers_for <- function(signature, y) {
  if (is.null(signature$levels)) list(trend = list(values = y, samples = names(y))) else as_response(factor(y))
}

added_test <- function(test, outcome) {
  model <- switch(names(outcome)[1L], survival = "Cox", classes = "logistic", "linear")
  terms <- rownames(outcome$covariates)
  with_class(list(
    statistic = c(Chisq = test$statistic), parameter = c(df = test$df), p.value = test$p_value, log_p = test$log_p,
    method = paste("Likelihood ratio test in a", model, "model"),
    data.name = if (is.null(terms)) "the score alone" else paste("the score added to", some(terms))
  ), "htest")
}

risk_curves <- function(found, conf_level) {
  if (is.null(found$curves)) {
    return(NULL)
  }
  labels <- list(codes = 1:2, levels = c("low risk", "high risk"))
  curves <- c(present_curves(found$curves, labels), list(conf_type = "log", conf_level = conf_level))
  curves$test <- if (!is.null(found$test)) as_htest(found$test, labels$levels)
  with_class(curves, "markerstat_curves")
}

#' @export
print.markerstat_assessment <- function(x, ...) {
  cat("Signature on ", x$n, " new samples (scale: ", x$scale, "), with ", 100 * x$conf_level, "% limits\n", sep = "")
  metrics <- x$metrics
  metrics$time <- if (!all(is.na(metrics$time))) ifelse(is.na(metrics$time), "", signif(metrics$time, 4L))
  print(metrics, digits = 3L, row.names = FALSE)
  if (!is.null(x$recall)) {
    recalls <- toString(sprintf("%s %.3f", x$recall$class, x$recall$estimate))
    cat(strwrap(paste("Recall:", recalls), exdent = 2L), sep = "\n")
  }
  if (!is.null(x$curves$test)) {
    cat("High against low risk: log-rank p ", test_p_text(x$curves$test), "\n", sep = "")
  }
  cat(strwrap(paste("Likelihood ratio of", paste0(x$added$data.name, ": p"), p_text(x$added$p.value))), sep = "\n")
  if (length(x$absent) > 0L) {
    cat("Genes absent from the cohort: ", length(x$absent), " (", some(x$absent), ")\n", sep = "")
  }
  print_input_notes(x)
  invisible(x)
}

#' @rdname assess_signature
#' @param type `"roc"`, `"calibration"` or `"curves"`.
#' @param ... Passed to [plot()].
#' @export
plot.markerstat_assessment <- function(x, type = "roc", ...) {
  if (!isTRUE(type %in% c("roc", "calibration", "curves"))) {
    fail("type: must be \"roc\", \"calibration\" or \"curves\"")
  }
  if (is.null(x[[type]])) {
    fail("type: is \"", type, "\", which this outcome or this signature does not give")
  }
  switch(type, roc = plot_roc(x, ...), calibration = plot_calibration(x$calibration, ...), plot(x$curves, ...))
  invisible(x)
}

# A table's rows by their first column, a time or a class, named for a legend.
by_time_or_class <- function(table) {
  targets <- unique(table[[1L]])
  labels <- if (is.numeric(targets)) paste("time", signif(targets, 4L)) else shorten(targets, 30L)
  with_names(split(table, match(table[[1L]], targets)), labels)
}

draw_square <- function(most, across, up, ...) {
  limits <- c(0, most)
  draw(graphics::plot, list(x = NA, xlim = limits, ylim = limits, xlab = across, ylab = up, las = 1L, bty = "l"), ...)
  graphics::abline(0, 1, lty = 2L, col = "grey50")
}

plot_roc <- function(assessment, col = NULL, ...) {
  curves <- by_time_or_class(assessment$roc)
  col <- rep_len(if (is.null(col)) group_colours(length(curves)) else col, length(curves))
  draw_square(1, "1 - specificity", "Sensitivity", ...)
  Map(function(own, col) graphics::lines(own$false_positive, own$true_positive, col = col, lwd = 2), curves, col)
  auc <- assessment$metrics[assessment$metrics$measure == "auc" & !is.na(assessment$metrics$estimate), ]
  areas <- sprintf("AUC %.2f (%.2f to %.2f)", auc$estimate, auc$lower, auc$upper)
  is_mean <- length(areas) < length(curves)
  graphics::legend(
    "bottomright", if (is_mean) names(curves) else paste0(names(curves), ": ", areas), col = col, lwd = 2, bty = "n",
    title = if (is_mean) paste("Mean", areas), cex = 0.9
  )
}

plot_calibration <- function(table, col = NULL, ...) {
  parts <- by_time_or_class(table)
  col <- rep_len(if (is.null(col)) group_colours(length(parts)) else col, length(parts))
  what <- if (is.null(table$time)) "probability" else "risk of the event"
  most <- max(table[c("predicted", "observed", "upper")], na.rm = TRUE)
  draw_square(most, paste("Predicted", what), paste("Observed", if (is.null(table$time)) "share" else what), ...)
  Map(function(own, col) {
    graphics::segments(own$predicted, own$lower, own$predicted, own$upper, col = grDevices::adjustcolor(col, 0.5))
    graphics::lines(own$predicted, own$observed, type = "o", pch = 16L, col = col, lwd = 2)
  }, parts, col)
  graphics::legend("topleft", names(parts), col = col, pch = 16L, lwd = 2, bty = "n", cex = 0.9)
}
