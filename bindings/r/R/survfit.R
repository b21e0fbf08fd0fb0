#' Convert curves to a `survfit` object
#'
#' Lets the survival package, survminer and others summarise and draw the curves. If they were fitted
#' from a formula, give survminer the same `data`.
#'
#' @param fit A result of [kaplan_meier()] or [find_subtypes()].
#' @return A `survfit` object.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' fit <- kaplan_meier(survival::Surv(time, status) ~ sex, survival::lung)
#' summary(as_survfit(fit), times = 365)
#' @export
as_survfit <- function(fit) {
  if (!inherits(fit, "markerstat_curves")) {
    fail("fit: must be a result of kaplan_meier() or find_subtypes(), not ", class(fit)[1L])
  }
  # Loading survival registers the methods of the class.
  requireNamespace("survival", quietly = TRUE)
  curves <- fit$curves
  groups <- levels(curves$group)
  origin <- survfit_call(fit)
  within_groups <- function(values) stats::ave(values, curves$group, FUN = cumsum)
  result <- list(
    n = fit$medians$n, time = curves$time, n.risk = as.double(curves$n_risk), n.event = as.double(curves$n_event),
    n.censor = as.double(curves$n_censor), surv = curves$survival,
    std.err = ifelse(curves$survival > 0, curves$std_error / curves$survival, Inf),
    cumhaz = within_groups(curves$n_event / curves$n_risk),
    std.chaz = sqrt(within_groups(curves$n_event / curves$n_risk^2)),
    type = if (nrow(fit$entries) > 0L) "counting" else "right", logse = TRUE, t0 = 0,
    conf.int = fit$conf_level, conf.type = fit$conf_type, lower = curves$lower, upper = curves$upper,
    call = origin
  )
  if (length(groups) > 1L) {
    result$strata <- with_names(tabulate(curves$group), strata_names(groups, origin$formula, fit$group_values))
  }
  with_class(result, "survfit")
}

# survminer reads a fit's formula and data from its call. Curves from vectors get both made up from
# the curves, behind a function that keeps the call short in print.
survfit_call <- function(fit) {
  as_formula <- function(formula) {
    if (is.call(formula[[2L]]) && identical(formula[[2L]][[1L]], quote(Surv))) {
      formula[[2L]][[1L]] <- quote(survival::Surv)
    }
    eval(formula, globalenv())
  }
  if (!is.null(fit$formula)) {
    return(call("survfit", formula = as_formula(fit$formula)))
  }
  subjects <- subjects_of(fit)
  formula <- if (nlevels(subjects$group) > 1L) quote(Surv(time, event) ~ group) else quote(Surv(time, event) ~ 1)
  if (!is.null(subjects$entry)) {
    formula[[2L]] <- quote(Surv(entry, time, event))
  }
  call("survfit", formula = as_formula(formula), data = as.call(list(function() subjects)))
}

# Subjects who would give these curves.
subjects_of <- function(fit) {
  curves <- fit$curves
  rows <- rep(rep(seq_len(nrow(curves)), 2L), c(curves$n_event, curves$n_censor))
  subjects <- data.frame(
    time = curves$time[rows], event = seq_along(rows) <= sum(curves$n_event), group = curves$group[rows]
  )[order(rows), ]
  if (NROW(fit$entries) > 0L) {
    # Who entered when is not known, but the earliest entries with the earliest exits give the same risk sets.
    subjects$entry <- fit$entries$time[order(fit$entries$group, fit$entries$time)]
  }
  subjects
}

# "sex=1", or "sex=1, arm=A" for a combination, as survfit() names its curves.
strata_names <- function(groups, formula, values) {
  variables <- vapply(as.list(attr(stats::terms(formula), "variables"))[-(1:2)], deparse1, "")
  if (length(variables) == 1L) {
    return(paste0(variables, "=", groups))
  }
  values <- if (length(values) > 0L) .mapply(c, values, NULL) else strsplit(groups, ", ", fixed = TRUE)
  vapply(values, function(values) toString(paste0(variables, "=", values)), "", USE.NAMES = FALSE)
}
