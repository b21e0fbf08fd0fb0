#' Kaplan-Meier curves
#'
#' Estimates survival for each group, with Greenwood's standard errors. Incomplete subjects are
#' dropped and counted. Times that differ only by rounding are tied, whatever their unit.
#'
#' @param time Follow-up times; or a `Surv` object; or a formula such as `Surv(time, event) ~ group`.
#' @param event 1 or `TRUE` for an event, 0 or `FALSE` for censoring. After a `Surv` object, the
#'   second argument is the group; after a formula, it is the data.
#' @param group Each subject's group.
#' @param entry When each subject came under observation, if not at the start.
#' @param conf_type The scale of the intervals: `"log"`, `"log-log"` or `"plain"`.
#' @param conf_level The confidence level.
#' @param quantiles The shares with the event whose times are wanted.
#' @param times The times at which survival is wanted.
#' @param horizon The end of the restricted mean; by default the latest time at which every curve
#'   is known. A curve that ends earlier is carried on flat.
#' @param data A data frame with the formula's variables.
#' @return A list of
#'   * `curves`: `group`, `time`, `n_risk`, `n_event`, `n_censor`, `survival`, `std_error` (of
#'     `survival`), `lower` and `upper`;
#'   * `medians`: `group`, `n`, `events`, `median` (`NA` if not reached), `lower`, `upper` and
#'     `follow_up` (the median follow-up, by the reverse curve);
#'   * `quantiles`: `group`, `probability`, `time`, `lower` and `upper`;
#'   * `at_times`: `group`, `time`, `n_risk`, `survival`, `std_error`, `lower` and `upper`;
#'   * `restricted_means`: `group`, `horizon`, `mean`, `std_error`, `lower` and `upper`;
#'   * `entries`: the entry times, if any; `n_dropped`: the number of incomplete subjects;
#'   * `conf_type`, `conf_level` and, if they were given, the `horizon`, and the `formula` with
#'     each group's values of its variables in `group_values`.
#' @seealso [plot.markerstat_curves()], [as_survfit()], [logrank()]
#' @examples
#' cohort <- simulate_cohort(genes = 1, samples = 120, seed = 1)
#' fit <- kaplan_meier(cohort$time, cohort$event, cohort$subtype)
#' fit
#' plot(fit)
#' @export
kaplan_meier <- function(time, event = NULL, group = NULL, entry = NULL, conf_type = "log",
                         conf_level = 0.95, quantiles = NULL, times = NULL, horizon = NULL, data = NULL) {
  input <- as_follow_up(time, event, group, NULL, entry, data)
  labels <- as_labels(input$group, "group")
  interval <- list(conf_type = conf_type, conf_level = conf_level)
  options <- c(interval, list(
    quantiles = quantiles, times = in_unit_of(times, time, "times"), horizon = in_unit_of(horizon, time, "horizon")
  ))
  fit <- call_library("kaplan_meier", survival = input$survival, group = labels$codes, options = options)
  fit <- c(present_curves(fit, labels), interval)
  fit$horizon <- options$horizon
  if (inherits(time, "formula") && is.null(entry)) {
    # Without its environment, which would be saved along with the fit, and with any dot written out.
    fit$formula <- as.call(as.list(stats::reformulate(c(input$terms, if (length(input$terms) == 0L) "1"), time[[2L]])))
    used <- match(levels(fit$medians$group), labels$levels)
    fit$group_values <- if (!is.null(attr(input$group, "values"))) lapply(attr(input$group, "values"), `[`, used)
  }
  with_class(fit, "markerstat_curves")
}

present_curves <- function(fit, labels) {
  used <- fit$medians$group
  for (name in c("curves", "medians", "quantiles", "at_times", "restricted_means", "entries")) {
    table <- fit[[name]]
    table$group <- label_factor(labels, table$group, used)
    if (length(labels$codes) == 0L) {
      attr(table$group, "levels") <- "all"
    }
    fit[[name]] <- as_table(table)
  }
  fit
}

#' @export
print.markerstat_curves <- function(x, ...) {
  for (table in x[c("medians", "quantiles", "at_times", if (!is.null(x$horizon)) "restricted_means")]) {
    if (NROW(table) > 0L) print(table, digits = 4L, row.names = FALSE)
  }
  if (isTRUE(x$n_dropped > 0L)) {
    cat("Incomplete subjects dropped:", x$n_dropped, "\n")
  }
  invisible(x)
}
