#' Summaries and comparisons of Cox models
#'
#' These methods give what the survival package and broom give for `coxph()`.
#'
#' `anova()` compares nested fits by their likelihood ratios, and refuses fits on different subjects.
#' Given one fit of a formula, it adds the terms in sequence. A fit does not keep its data, so they
#' must then still be where the call found them.
#'
#' @param object,x A result of [cox_fit()].
#' @param conf_level,level,conf.level The confidence level.
#' @param parm The terms, by name or position; by default all.
#' @param exponentiate Whether to give hazard ratios instead of their logarithms.
#' @param conf.int Whether to add confidence limits.
#' @param test `"Chisq"`, the only test.
#' @param ... For `anova()`, more fits; otherwise unused.
#' @return `summary()`: a list with the matrices `coefficients` and `conf.int`, the tests `logtest`,
#'   `waldtest` and `sctest`, and `concordance`, `rsq`, `loglik`, `n` and `nevent`. `confint()`: Wald's
#'   limits of the log hazard ratios. `logLik()`: the log partial likelihood. `nobs()`: the number of
#'   events, which is what `BIC()` counts. `anova()`: a table of deviance. `tidy()` and `glance()`, for
#'   which broom or generics must be attached: data frames with a row per term, and with one row.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' fit <- cox_fit(survival::Surv(time, status) ~ karno + celltype, survival::veteran)
#' summary(fit)
#' anova(fit)
#' AIC(fit)
#' @export
summary.markerstat_cox <- function(object, conf_level = object$conf_level, ...) {
  table <- object$coefficients
  level <- if (is.null(conf_level)) 0.95 else conf_level
  tests <- object$tests
  test <- function(row) c(test = tests$statistic[row], df = tests$df[row], pvalue = tests$p_value[row])
  z <- table$estimate / table$std_error
  coefficients <- cbind(table$estimate, table$hazard_ratio, table$std_error, z, table$p_value)
  dimnames(coefficients) <- list(table$term, c("coef", "exp(coef)", "se(coef)", "z", "Pr(>|z|)"))
  limits <- cbind(table$hazard_ratio, 1 / table$hazard_ratio, exp(wald_limits(object, level, "conf_level")))
  dimnames(limits) <- list(table$term, c("exp(coef)", "exp(-coef)", paste0(c("lower .", "upper ."), 100 * level)))
  with_class(list(
    n = object$n, nevent = object$events, n_dropped = object$n_dropped, loglik = object$loglik,
    coefficients = coefficients, conf.int = limits, status = with_names(table$status, table$term),
    logtest = test(1L), waldtest = test(2L), sctest = test(3L),
    rsq = with_names(1 - exp(2 * c(-diff(object$loglik), object$loglik[1L]) / object$n), c("rsq", "maxrsq")),
    concordance = c(C = object$concordance, "se(C)" = object$concordance_se),
    proportional_hazards = object$proportional_hazards
  ), "summary.markerstat_cox")
}

#' @export
print.summary.markerstat_cox <- function(x, digits = 4L, ...) {
  print_cox_size(x$n, x$n_dropped, x$nevent)
  cat("\n")
  stats::printCoefmat(x$coefficients, digits = digits, signif.stars = FALSE, cs.ind = c(1L, 3L), tst.ind = 4L)
  cat("\n")
  print(x$conf.int, digits = digits)
  odd <- x$status[x$status != "ok"]
  cat(sprintf("%s: %s\n", names(odd), sub("_", " ", odd)), sep = "")
  cat(sprintf("\nConcordance %.3f (standard error %.3f)\n", x$concordance[1L], x$concordance[2L]))
  global <- utils::tail(x$proportional_hazards, 1L)
  tests <- rbind(x$logtest, x$waldtest, x$sctest, c(global$statistic, global$df, global$p_value))
  titles <- format(c("Likelihood ratio test", "Wald test", "Score test", "Proportional hazards"))
  cat(sprintf("%s %7.2f on %d df, p = %.3g\n", titles, tests[, 1L], tests[, 2L], tests[, 3L]), sep = "")
  invisible(x)
}

wald_limits <- function(fit, level, argument) {
  if (!is.numeric(level) || !isTRUE(level > 0 & level < 1)) {
    fail(argument, ": must be a number between 0 and 1")
  }
  tails <- c(1 - level, 1 + level) / 2
  table <- fit$coefficients
  limits <- table$estimate + table$std_error %o% stats::qnorm(tails)
  `dimnames<-`(limits, list(table$term, paste(format(100 * tails, trim = TRUE, scientific = FALSE, digits = 3L), "%")))
}

#' @rdname summary.markerstat_cox
#' @importFrom stats confint
#' @export
confint.markerstat_cox <- function(object, parm = NULL, level = 0.95, ...) {
  limits <- wald_limits(object, level, "level")
  if (is.character(parm) && !all(parm %in% rownames(limits))) {
    fail("parm: the fit has no term ", some(setdiff(parm, rownames(limits))), "; it has ", some(rownames(limits), 10L))
  }
  if (is.null(parm)) limits else limits[parm, , drop = FALSE]
}

#' @rdname summary.markerstat_cox
#' @importFrom stats logLik
#' @export
logLik.markerstat_cox <- function(object, ...) {
  structure(object$loglik[2L], df = object$tests$df[1L], nobs = object$events, class = "logLik")
}

#' @rdname summary.markerstat_cox
#' @importFrom stats nobs
#' @export
nobs.markerstat_cox <- function(object, ...) {
  object$events
}

#' @rdname summary.markerstat_cox
#' @importFrom stats anova
#' @export
anova.markerstat_cox <- function(object, ..., test = "Chisq") {
  if (!isTRUE(test %in% c("Chisq", "LRT"))) {
    fail("test: must be \"Chisq\"")
  }
  if (...length() == 0L) {
    return(terms_in_sequence(object, parent.frame()))
  }
  fits <- unname(list(object, ...))
  if (!all(vapply(fits, inherits, NA, "markerstat_cox"))) {
    fail("...: must be results of cox_fit()")
  }
  Map(ensure_nested, fits[-length(fits)], fits[-1L], seq_len(...length()))
  terms <- vapply(fits, function(fit) some(fit$coefficients$term, 10L), "")
  deviance_table(
    vapply(fits, function(fit) fit$loglik[2L], 0), vapply(fits, function(fit) fit$tests$df[1L], 0), seq_along(fits),
    paste0(" Model ", seq_along(fits), ": ", terms, collapse = "\n")
  )
}

ensure_nested <- function(first, second, position) {
  both <- paste("...: fits", position, "and", position + 1L)
  used <- lapply(list(first$risk, second$risk), function(risk) which(!is.na(risk)))
  is_same <- if (!is.null(names(used[[1L]])) && !is.null(names(used[[2L]]))) {
    setequal(names(used[[1L]]), names(used[[2L]]))
  } else {
    length(first$risk) != length(second$risk) || identical(unname(used[[1L]]), unname(used[[2L]]))
  }
  if (first$n != second$n || !is_same) {
    fail(
      both, " are of different subjects (", first$n, " and ", second$n, "); fit both to those who have every covariate"
    )
  }
  # Without covariates, the likelihood depends on nothing but these.
  if (!agrees(first$loglik[1L], second$loglik[1L])) {
    fail(both, " differ in their subjects, follow-up, strata or ties, so their likelihoods cannot be compared")
  }
  fits <- list(first, second)[order(c(first$tests$df[1L], second$tests$df[1L]))]
  if (!all(fits[[1L]]$coefficients$term %in% fits[[2L]]$coefficients$term)) {
    loglik <- c(fits[[1L]]$loglik[2L], fits[[2L]]$loglik[2L])
    if (!agrees(loglik[1L], loglik[2L]) && (loglik[1L] > loglik[2L] || first$tests$df[1L] == second$tests$df[1L])) {
      fail(both, " are not nested; compare them by AIC()")
    }
    message("Fits ", position, " and ", position + 1L, " name different terms; the test holds only if they are nested")
  }
}

agrees <- function(first, second) {
  abs(first - second) <= 1e-10 * (1 + abs(first))
}

terms_in_sequence <- function(fit, caller) {
  advice <- "; pass the nested fits instead, as in anova(smaller, larger)"
  if (is.null(fit$call)) {
    fail("object: holds no call with a formula, so its terms cannot be added in sequence", advice)
  }
  input <- tryCatch(eval(`[[<-`(fit$call, 1L, cox_input), caller), error = function(error) {
    fail("object: its data cannot be found again (", conditionMessage(error), ")", advice)
  })
  owners <- attr(input$design, "owners")
  covariates <- input$covariates
  covariates[, colSums(is.na(covariates)) > 0] <- NA
  fits <- lapply(which(!duplicated(owners, fromLast = TRUE)), function(last) {
    first <- covariates[seq_len(last), , drop = FALSE]
    call_library("cox_fit", survival = input$survival, covariates = first, options = list(ties = fit$ties))
  })
  if (!all(agrees(fits[[length(fits)]]$loglik, fit$loglik))) {
    fail("object: its data have changed since it was fitted", advice)
  }
  deviance_table(
    c(fit$loglik[1L], vapply(fits, function(own) own$loglik[2L], 0)),
    c(0, vapply(fits, function(own) own$likelihood_ratio$df, 0)), c("NULL", unique(owners)),
    "Terms added in sequence, first to last"
  )
}

deviance_table <- function(loglik, df, rows, heading) {
  statistic <- c(NA, 2 * abs(diff(loglik)))
  df <- c(NA, abs(diff(df)))
  p <- ifelse(df > 0, stats::pchisq(statistic, df, lower.tail = FALSE), NA_real_)
  structure(
    list(loglik = loglik, Chisq = statistic, Df = df, "Pr(>|Chi|)" = p),
    row.names = rows, heading = c("Analysis of deviance of Cox models", heading), class = c("anova", "data.frame")
  )
}

# The names of the generics and of their arguments are broom's.
# nolint start: object_name_linter.

#' @rdname summary.markerstat_cox
#' @exportS3Method generics::tidy
tidy.markerstat_cox <- function(x, exponentiate = FALSE, conf.int = FALSE, conf.level = 0.95, ...) {
  table <- x$coefficients
  shown <- if (as_flag(exponentiate, "exponentiate")) exp else identity
  columns <- list(
    term = table$term, estimate = shown(table$estimate), std.error = table$std_error,
    statistic = table$estimate / table$std_error, p.value = table$p_value
  )
  if (as_flag(conf.int, "conf.int")) {
    limits <- shown(unname(wald_limits(x, conf.level, "conf.level")))
    columns[c("conf.low", "conf.high")] <- list(limits[, 1L], limits[, 2L])
  }
  as_table(columns)
}

#' @rdname summary.markerstat_cox
#' @exportS3Method generics::glance
glance.markerstat_cox <- function(x, ...) {
  report <- summary(x)
  as_table(lapply(list(
    n = x$n, nevent = x$events, statistic.log = report$logtest[1L], p.value.log = report$logtest[3L],
    statistic.sc = report$sctest[1L], p.value.sc = report$sctest[3L], statistic.wald = report$waldtest[1L],
    p.value.wald = report$waldtest[3L], statistic.robust = NA_real_, p.value.robust = NA_real_,
    r.squared = report$rsq[1L], r.squared.max = report$rsq[2L], concordance = x$concordance,
    std.error.concordance = x$concordance_se, logLik = x$loglik[2L], AIC = stats::AIC(x), BIC = stats::BIC(x),
    nobs = x$n
  ), unname))
}

# nolint end
