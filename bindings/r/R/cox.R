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
#'   * `covariance`, `risk` (each subject's centred linear predictor), `n`, `events` and `n_dropped`.
#' @examples
#' cohort <- simulate_cohort(genes = 2, samples = 200, subtypes = 3, seed = 1)
#' covariates <- data.frame(subtype = factor(cohort$subtype), gene = cohort$x[1, ])
#' fit <- cox_fit(cohort$time, cohort$event, covariates)
#' fit
#' plot(fit)
#' @export
cox_fit <- function(time, event = NULL, covariates = NULL, strata = NULL, entry = NULL, ties = "efron",
                    conf_level = 0.95, data = NULL) {
  input <- read_follow_up(time, event, covariates, strata, entry, data, "covariates", identity)
  design <- (if (inherits(time, "formula")) formula_covariates else as_covariates)(input$group, input$survival)
  covariates <- by_sample(design, input$survival$samples, "covariates")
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
    references = attr(design, "references")
  )
  with_class(c(result, fit[c("n", "events", "n_dropped")]), "markerstat_cox")
}

#' @export
print.markerstat_cox <- function(x, ...) {
  dropped <- if (x$n_dropped > 0L) paste0(" (", x$n_dropped, " incomplete dropped)")
  cat("Cox model of ", x$n, " subjects", dropped, " with ", x$events, " events\n", sep = "")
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

#' @export
coef.markerstat_cox <- function(object, ...) {
  with_names(object$coefficients$estimate, object$coefficients$term)
}

#' @export
vcov.markerstat_cox <- function(object, ...) {
  object$covariance
}

#' @export
plot.markerstat_cox <- function(x, ...) {
  table <- x$coefficients
  rows <- rev(seq_len(nrow(table)))
  labels <- shorten(table$term, 45L)
  previous <- graphics::par(mar = pmax(graphics::par("mar"), c(0, label_lines(labels), 0, 0)))
  on.exit(graphics::par(previous))
  limits <- c(1, table$lower, table$upper)
  draw(graphics::plot, list(
    x = NA, xlim = range(limits[is.finite(log(limits))]), ylim = c(0.5, nrow(table) + 0.5), log = "x", yaxt = "n",
    xlab = "Hazard ratio", ylab = "", bty = "n"
  ), ...)
  graphics::abline(v = 1, lty = 2L, col = "grey50")
  across <- (graphics::par("mai")[2L] - graphics::par("csi")) / max(graphics::strwidth(labels, "inches"))
  size <- fitting_size(nrow(table), graphics::par("pin")[2L], min(1, across))
  graphics::mtext(labels, 2L, 0.5, at = rows, las = 1L, cex = size * graphics::par("cex"))
  fitted <- table$status == "ok"
  graphics::segments(
    table$lower[fitted], rows[fitted], table$upper[fitted], rows[fitted], lwd = 2, col = group_colours(1L)
  )
  graphics::points(table$hazard_ratio[fitted], rows[fitted], pch = 15L, col = group_colours(1L))
  graphics::text(rep(1, nrow(table)), rows, ifelse(fitted, "", sub("_", " ", table$status)), col = "grey40", cex = size)
  invisible(x)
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
