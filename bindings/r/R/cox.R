#' Cox regression
#'
#' Fits a proportional hazards model, and checks that assumption. A covariate that separates the
#' events, or adds nothing to earlier ones, gets a status and does not fail the fit.
#'
#' @inheritParams logrank
#' @inheritParams kaplan_meier
#' @param time Follow-up times; or a `Surv` object; or a formula such as
#'   `Surv(time, event) ~ age + stage + strata(centre)`.
#' @param event 1 or `TRUE` for an event, 0 or `FALSE` for censoring. After a `Surv` object, the
#'   second argument is the covariates; after a formula, it is the data.
#' @param covariates A vector, a matrix or a data frame, with a subject in each row. A category
#'   gets a term for each level against the first. Levels that no complete subject has are left out,
#'   and one whose subjects are all censored before the first event is not the reference.
#' @param ties `"efron"` or `"breslow"`.
#' @return A list of
#'   * `coefficients`: `term`, `estimate`, `std_error`, `hazard_ratio`, `lower`, `upper`, `p_value`
#'     (Wald's, or the likelihood ratio's if the ratio is infinite), `log_p` and `status` (`"ok"`,
#'     `"infinite_ratio"`, `"collinear"` or `"not_converged"`);
#'   * `loglik`: without and with the covariates;
#'   * `tests`: the likelihood ratio, Wald and score tests;
#'   * `proportional_hazards`: a test for each term and a global one, on the Kaplan-Meier time scale;
#'   * `concordance` and `concordance_se`: Harrell's;
#'   * `references`: the level that each category is compared with;
#'   * `covariance`, `risk` (each subject's centred linear predictor), `n`, `events` and `n_dropped`;
#'   * `ties`, `conf_level`, and what the methods need: `baseline`, `recipe` and, for a formula, `call`.
#' @seealso [summary.markerstat_cox()], [predict.markerstat_cox()], [plot.markerstat_cox()]
#' @examples
#' cohort <- simulate_cohort(genes = 2, samples = 200, subtypes = 3, seed = 1)
#' covariates <- data.frame(subtype = factor(cohort$subtype), gene = cohort$x[1, ])
#' fit <- cox_fit(cohort$time, cohort$event, covariates)
#' fit
#' plot(fit)
#' @export
cox_fit <- function(time, event = NULL, covariates = NULL, strata = NULL, entry = NULL, ties = "efron",
                    conf_level = 0.95, data = NULL) {
  input <- cox_input(time, event, covariates, strata, entry, data)
  covariates <- input$covariates
  options <- list(ties = ties, conf_level = conf_level)
  fit <- call_library("cox_fit", survival = input$survival, covariates = covariates, options = options)
  terms <- rownames(covariates)
  table <- fit$coefficients
  tests <- c("likelihood_ratio", "wald", "score")
  global <- fit$proportional_hazards
  result <- list(
    coefficients = as_table(c(list(term = terms), table[!startsWith(names(table), "ph_")])),
    loglik = fit$loglik,
    tests = as_table(c(list(test = tests), bind_rows(fit[tests]))),
    proportional_hazards = as_table(list(
      term = c(terms, "GLOBAL"), statistic = c(table$ph_statistic, global$statistic),
      df = c(rep(1L, length(terms)), global$df), p_value = c(table$ph_p_value, global$p_value)
    )),
    concordance = fit$concordance$estimate,
    concordance_se = fit$concordance$std_error,
    covariance = matrix(fit$covariance, length(terms), dimnames = list(terms, terms)),
    risk = with_names(fit$risk, colnames(covariates)),
    references = attr(input$design, "references"),
    ties = ties,
    conf_level = conf_level,
    baseline = fit$baseline,
    recipe = cox_recipe(input, time, if (is.null(data)) event else data, strata, fit$baseline$strata)
  )
  # A call that holds the data themselves, as do.call() makes it, would be saved along with the fit.
  if (inherits(time, "formula") && all(vapply(match.call(), is_written, NA)[-1L])) {
    result$call <- match.call()
  }
  with_class(c(result, fit[c("n", "events", "n_dropped")]), "markerstat_cox")
}

is_written <- function(argument) {
  !is.object(argument) && (is.language(argument) || is.atomic(argument) && length(argument) < 2L || is.null(argument))
}

cox_input <- function(time, event = NULL, covariates = NULL, strata = NULL, entry = NULL, data = NULL, ...) {
  input <- read_follow_up(time, event, covariates, strata, entry, data, "covariates", identity)
  input$design <- (if (inherits(time, "formula")) formula_covariates else as_covariates)(input$group, input$survival)
  input$covariates <- by_sample(input$design, input$survival$samples, "covariates")
  input
}

#' @export
print.markerstat_cox <- function(x, ...) {
  print_cox_size(x$n, x$n_dropped, x$events)
  hidden <- c("log_p", if (all(x$coefficients$status == "ok")) "status")
  print(x$coefficients[setdiff(names(x$coefficients), hidden)], digits = 3L, row.names = FALSE)
  if (length(x$references) > 0L) {
    cat("Reference levels: ", toString(paste(names(x$references), "=", x$references)), "\n", sep = "")
  }
  hazards <- utils::tail(x$proportional_hazards$p_value, 1L)
  cat(sprintf(
    "Likelihood ratio p = %.3g; proportional hazards %s; concordance %.3f\n",
    x$tests$p_value[1L], if (is.na(hazards)) "not tested" else sprintf("p = %.3g", hazards), x$concordance
  ))
  invisible(x)
}

print_cox_size <- function(n, n_dropped, events) {
  dropped <- if (n_dropped > 0L) paste0(" (", n_dropped, " incomplete dropped)")
  cat("Cox model of ", n, " subjects", dropped, " with ", events, " events\n", sep = "")
}

#' @export
coef.markerstat_cox <- function(object, ...) {
  with_names(object$coefficients$estimate, object$coefficients$term)
}

#' @export
vcov.markerstat_cox <- function(object, ...) {
  object$covariance
}

#' Harrell's concordance
#'
#' The share of comparable pairs in which the subject with the higher risk has the earlier event.
#' Tied risks count as half.
#'
#' @inheritParams cox_fit
#' @param time Follow-up times; or a `Surv` object; or a formula such as `Surv(time, event) ~ risk`.
#' @param event 1 or `TRUE` for an event, 0 or `FALSE` for censoring. After a `Surv` object, the
#'   second argument is the risk; after a formula, it is the data.
#' @param risk A score for each subject; higher means an earlier event.
#' @return A data frame of one row: `estimate`, `std_error`, the numbers of `concordant`,
#'   `discordant` and `tied` pairs, and `n_dropped`.
#' @examples
#' cohort <- simulate_cohort(genes = 1, samples = 200, seed = 1)
#' concordance_index(cohort$time, cohort$event, cohort$subtype)
#' @export
concordance_index <- function(time, event = NULL, risk = NULL, strata = NULL, entry = NULL, data = NULL) {
  input <- read_follow_up(time, event, risk, strata, entry, data, "risk")
  as_table(call_library("concordance_index", survival = input$survival, risk = input$group))
}
