#' Predict from a Cox model
#'
#' Variables, and the levels of categories, are matched by name. Terms such as `poly(age, 2)` keep the
#' basis of the fit. As in the survival package, risks are relative to a subject with the mean
#' covariates of its stratum; without strata, indicators count as 0 instead.
#'
#' @param object A result of [cox_fit()].
#' @param newdata A data frame or a matrix with a subject in each row, or a vector for a fit of one.
#'   By default the subjects of the fit.
#' @param type `"lp"`, the linear predictor; `"risk"`, its exponential; or `"survival"`.
#' @param times The times at which survival is wanted. By default each subject's own time in `newdata`.
#' @param strata The new subjects' strata, if the fit got them by its argument `strata`.
#' @param ... Unused.
#' @return A number for each subject, `NA` if it is incomplete. With `times`, a matrix of subjects by
#'   times. Survival is `NA` after the end of the stratum's follow-up.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' fit <- cox_fit(survival::Surv(time, status) ~ karno + celltype, survival::veteran)
#' patients <- data.frame(karno = c(40, 80), celltype = "adeno")
#' predict(fit, patients, "risk")
#' predict(fit, patients, "survival", times = c(30, 90))
#' @export
predict.markerstat_cox <- function(object, newdata = NULL, type = "lp", times = NULL, strata = NULL, ...) {
  if (...length() > 0L) {
    fail("...: must be empty; the arguments are newdata, type, times and strata")
  }
  if (!isTRUE(type %in% c("lp", "risk", "survival"))) {
    fail("type: must be \"lp\", \"risk\" or \"survival\"")
  }
  ensure_predicts(object)
  baseline <- object$baseline
  if (is.null(newdata)) {
    stratum <- if (is.null(object$recipe$strata)) 1L else match(object$recipe$stratum, baseline$strata)
    subjects <- list(sum = object$risk + baseline$center, stratum = stratum)
  } else {
    subjects <- new_subjects(object, newdata, strata, parent.frame())
  }
  lp <- subjects$sum - baseline$origin[subjects$stratum]
  if (type == "survival") {
    return(predicted_survival(baseline, lp, subjects, times))
  }
  if (!is.null(times)) {
    fail("times: apply only to type = \"survival\"")
  }
  if (type == "risk") exp(lp) else lp
}

ensure_predicts <- function(fit) {
  if (is.null(fit$baseline)) {
    fail("object: was fitted by markerstat 0.2.0 or earlier, which kept too little to predict; fit it again")
  }
  infinite <- fit$coefficients$term[fit$coefficients$status == "infinite_ratio"]
  if (length(infinite) > 0L) {
    fail("object: the hazard ratio of ", some(infinite), " is infinite, so it cannot predict; merge or drop that term")
  }
}

# What turns new data into the fit's terms. It holds no environment, which would be saved with the fit.
cox_recipe <- function(input, formula, data, strata, codes) {
  recipe <- list(categories = attr(input$design, "categories"), labels = attr(input$design, "labels"))
  if (inherits(formula, "formula")) {
    recipe <- c(recipe, formula_recipe(formula, data, input$group))
    strata <- c(input$group$strata, if (!is.null(strata)) list(strata))
  } else if (!is.null(strata)) {
    strata <- list(strata)
  }
  if (length(strata) > 0L) {
    recipe$strata <- label_names(as_labels(as_vector(combine(strata)), "strata"), codes)
    recipe$stratum <- as.integer(input$survival$strata)
    recipe$needs_strata <- length(strata) > length(recipe$within)
  }
  recipe
}

formula_recipe <- function(formula, data, parts) {
  value <- function(expression) eval(expression, data, environment(formula))
  variables <- lapply(with_names(names(parts$variables), names(parts$variables)), function(label) {
    expression <- str2lang(label)
    if (is.call(expression)) stats::makepredictcall(suppressWarnings(value(expression)), expression) else expression
  })
  used <- as.list(attr(stats::terms(stats::reformulate(parts$terms)), "variables"))[-1L]
  within <- unlist(lapply(used[is_strata_term(vapply(used, deparse1, ""))], function(term) as.list(term)[-1L]))
  symbols <- unique(unlist(lapply(c(variables, within), all.vars)))
  look_up <- function(name) tryCatch(value(as.name(name)), error = function(error) NULL)
  values <- lapply(with_names(symbols, symbols), look_up)
  is_column <- vapply(values, NROW, 0) == nrow(parts$response)
  list(
    variables = unquoted(variables), within = within, response = formula[[2L]], columns = symbols[is_column],
    constants = Filter(function(value) is.atomic(value) && !is.null(value), values[!is_column])
  )
}

# Each subject's covariates times the estimates, its stratum, and a function that finds its own time.
new_subjects <- function(fit, newdata, strata, caller) {
  recipe <- fit$recipe
  terms <- fit$coefficients$term
  needed <- if (is.null(recipe$categories)) terms else names(recipe$categories)
  newdata <- as_new_table(newdata, if (is.null(recipe$variables)) needed else recipe$columns)
  value <- function(expression) {
    tryCatch(eval(expression, newdata, list2env(as.list(recipe$constants), parent = caller)), error = function(error) {
      fail("newdata: in the formula, ", conditionMessage(error))
    })
  }
  variables <- if (is.null(recipe$variables)) as.list(newdata)[needed] else lapply(recipe$variables[needed], value)
  variables <- with_names(lapply(seq_along(needed), function(at) {
    as_fitted(variables[[at]], recipe$categories[[at]], needed[at], nrow(newdata))
  }), needed)
  design <- if (is.null(recipe$labels)) main_effects(variables) else crossed_effects(variables, recipe$labels)
  if (nrow(design) != length(terms)) {
    fail("newdata: gives ", nrow(design), " terms, but the fit has ", length(terms))
  }
  estimate <- replace(fit$coefficients$estimate, fit$coefficients$status == "collinear", 0)
  list(
    sum = with_names(colSums(design * estimate), row.names(newdata)),
    stratum = new_strata(recipe, lapply(recipe$within, value), strata, newdata),
    response = if (!is.null(recipe$response) && all(all.vars(recipe$response) %in% names(newdata))) {
      function() from_surv(value(recipe$response), "newdata")
    }
  )
}

# Columns without names go by position.
as_data_frame <- function(newdata, needed) {
  if (is.atomic(newdata) && is.null(colnames(newdata)) && NCOL(newdata) == length(needed)) {
    return(with_names(as.data.frame(newdata), needed))
  }
  if (inherits(newdata, c("matrix", "list", "DataFrame"))) as.data.frame(newdata, optional = TRUE) else newdata
}

as_new_table <- function(newdata, needed) {
  newdata <- as_data_frame(newdata, needed)
  if (!is.data.frame(newdata) || nrow(newdata) == 0L) {
    fail("newdata: must be a data frame with a subject in each row")
  }
  if (!all(needed %in% names(newdata))) {
    fail("newdata: lacks ", some(setdiff(needed, names(newdata))))
  }
  if (anyDuplicated(needed) > 0L) {
    fail("object: has several covariates named ", needed[anyDuplicated(needed)], ", which newdata cannot tell apart")
  }
  newdata
}

# A variable of new subjects as the fit had it: a number, or a factor with these levels.
as_fitted <- function(values, levels, name, count) {
  values <- plain_numbers(values)
  if (NROW(values) != count) {
    fail("newdata: has ", count, " rows, but \"", name, "\" has ", NROW(values), " values")
  }
  if (is.null(levels)) {
    if (!is.numeric(values) && !is.logical(values)) {
      fail("newdata: \"", name, "\" must be numeric, as in the fit, not ", class(values)[1L])
    }
    return(values + 0)
  }
  text <- as.character(blank_to_na(values))
  unknown <- setdiff(text, c(levels, NA))
  if (length(unknown) > 0L) {
    fail("newdata: \"", name, "\" has the level ", some(unknown), ", but the fit knows ", some(levels, 10L))
  }
  factor(text, levels)
}

new_strata <- function(recipe, within, strata, newdata) {
  if (isTRUE(recipe$needs_strata) == is.null(strata)) {
    fail("strata: ", if (is.null(strata)) "are needed, as" else "must be left out, as none", " were passed to the fit")
  }
  if (is.null(recipe$strata)) {
    return(1L)
  }
  given <- if (!is.null(strata)) list(vector_by_sample(strata, row_labels(newdata), "strata", "newdata"))
  as.integer(as_fitted(combine(c(within, given)), recipe$strata, "strata", nrow(newdata)))
}

predicted_survival <- function(baseline, lp, subjects, times) {
  stratum <- rep_len(subjects$stratum, length(lp))
  ends <- cumsum(baseline$sizes)
  hazard <- function(time) {
    time <- rep_len(time, length(lp))
    found <- rep(NA_real_, length(lp))
    for (own in split(seq_along(lp), stratum)) {
      rows <- seq.int(to = ends[stratum[own[1L]]], length.out = baseline$sizes[stratum[own[1L]]])
      steps <- c(0, baseline$hazard[rows])[findInterval(time[own], baseline$time[rows]) + 1L]
      found[own] <- replace(steps, time[own] > max(baseline$time[rows]), NA)
    }
    found * exp(lp)
  }
  if (is.null(times)) {
    if (is.null(subjects$response)) {
      fail("times: are needed, unless newdata holds the follow-up of the fit's formula")
    }
    own <- subjects$response()
    return(exp(-hazard(own$time) + if (is.null(own$entry)) 0 else hazard(own$entry)))
  }
  if (!is.numeric(times) || length(times) == 0L || !isTRUE(all(times >= 0))) {
    fail("times: must be numbers that are not negative")
  }
  matrix(exp(-vapply(times, hazard, lp)), length(lp), dimnames = list(names(lp), times))
}
