#' Fit the elastic net along a path of penalties
#'
#' A logistic, multinomial, linear or Cox model of all genes, with glmnet's objective on standardised
#' genes. Cox models treat ties in Efron's way. Missing values in `x` are an error.
#'
#' @inheritParams rank_genes
#' @param y Two or more classes, a continuous outcome or a `Surv` object; see [markerstat].
#' @param alpha The lasso's share of the penalty, from 0 for ridge to 1 for the lasso.
#' @param lambda The penalties, or `NULL` for a grid from the largest useful one down.
#' @param covariates Terms without a penalty, in a form that [cox_fit()] takes.
#' @param folds The folds of a cross-validation, or 0 for none.
#' @param strata Blocks that each have their own intercept or baseline hazard.
#' @param penalties How many penalties the grid has.
#' @param min_ratio Its last penalty over its first. `NULL` is 0.01, or 0.0001 if the genes are no more
#'   than the samples.
#' @param tolerance A fit ends once no update gains this share of the loss without genes.
#' @param seed A whole number for the folds, or `NULL` to draw one from R's random stream.
#' @return A list of
#'   * `lambda`: the penalties, falling;
#'   * `coefficients`: a matrix of genes by penalties, in the units of `x`, or of log2 counts per million.
#'     Two classes have one, for the second class; more have a list with one for each;
#'   * `intercept` and `covariates`: the coefficients without a penalty, in the same way;
#'   * `nonzero` and `deviance`: for each penalty, the genes in the model and twice its mean loss;
#'   * with folds, `cv_deviance` and `cv_error`, the held-out deviance and its standard error; `best`, the
#'     penalty at which it is least; `best_1se`, the largest within one standard error; and each sample's `fold`;
#'   * `dropped` and `values`, as from [resample_selection()].
#'
#'   `plot()` draws the held-out deviance or, without folds or with `type = "coefficients"`, the coefficients.
#' @seealso [predict.markerstat_path()]
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' path <- penalized_path(cohort$x, cohort$subtype, folds = 5, seed = 1)
#' path
#' plot(path)
#' @export
penalized_path <- function(x, y, alpha = 0.5, lambda = NULL, covariates = NULL, folds = 0, strata = NULL,
                           penalties = 100, min_ratio = NULL, tolerance = 1e-7, seed = NULL, values = "auto",
                           assay = NULL) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata)
  options <- list(
    alpha = alpha, lambda = lambda, penalties = penalties, min_ratio = min_ratio, folds = folds,
    tolerance = tolerance, seed = if (!isTRUE(folds == 0)) as_seed(seed)
  )
  found <- call_library("penalized_path", x = x, y = y, options = options)
  model <- found$model
  if (length(found$unconverged) > 0L) {
    warning("The fit did not converge at the penalties ", some(signif(model$lambda[found$unconverged], 3L)))
  }
  levels <- if (length(model$classes) > 0L) y$classes$names[model$classes]
  if (length(y$classes$names) == 0L && !is.null(levels)) {
    levels <- as.character(model$classes)
  }
  by_rule <- function(...) path_matrices(model, levels, ...)
  result <- list(
    lambda = model$lambda,
    coefficients = by_rule(model$coefficients, nrow(x), rownames(x), model$genes),
    intercept = if (is.null(y$survival)) rapply(list(by_rule(model$intercepts, 1L)), drop, how = "list")[[1L]],
    covariates = if (!is.null(covariates)) {
      by_rule(model$covariate_coefficients, nrow(y$covariates), rownames(y$covariates))
    },
    nonzero = found$nonzero, deviance = found$deviance, alpha = alpha, levels = levels,
    references = attr(y$covariates, "references"), model = model,
    dropped = report_dropped(found$dropped, x, outcome_samples(y))
  )
  if (length(found$fold) > 0L) {
    result <- c(result, found[c("cv_deviance", "cv_error")], list(
      best = model$lambda[found$best], best_1se = model$lambda[found$best_1se],
      fold = with_names(found$fold, colnames(x)[found$samples])
    ))
  }
  with_class(c(result, input_notes(found$values, x)), "markerstat_path")
}

# A matrix with a column per penalty whose `rows` hold the values, or a list with one per class.
path_matrices <- function(model, levels, values, count, names = NULL, rows = seq_len(count)) {
  size <- length(rows) * length(model$lambda)
  of_rule <- function(rule) {
    result <- matrix(0, count, length(model$lambda), dimnames = if (!is.null(names)) list(names, NULL))
    result[rows, ] <- values[(rule - 1L) * size + seq_len(size)]
    result
  }
  if (length(levels) > 2L) with_names(lapply(seq_along(levels), of_rule), levels) else of_rule(1L)
}

first_rule <- function(part) {
  if (is.list(part)) part[[1L]] else part
}

path_step <- function(path, lambda) {
  if (is.null(lambda) && length(path$lambda) == 1L) {
    return(1L)
  }
  if (!is.numeric(lambda) || length(lambda) != 1L || is.na(lambda)) {
    fail("lambda: must be one of the path's penalties; a path with folds has a best one")
  }
  step <- which.min(abs(path$lambda - lambda))
  if (abs(path$lambda[step] - lambda) > 1e-6 * path$lambda[step]) {
    fail("lambda: ", lambda, " is not on the path; the nearest is ", signif(path$lambda[step], 7L))
  }
  step
}

#' Use one model of a penalised path
#'
#' @inheritParams rank_genes
#' @param object A result of [penalized_path()].
#' @param x,newdata Samples with the genes of training, on the same scale. Read counts are normalised sample by
#'   sample. For another platform, use [select_signature()].
#' @param lambda One of the path's penalties; by default the best, if it has folds.
#' @param type `"score"` is the linear predictor, which rises with the second class, the outcome or the risk.
#'   Classes also have `"class"` and `"probability"`.
#' @param covariates Those of the new samples, if the path has any.
#' @param ... Must be empty.
#' @return `predict()` gives a value per sample, or a matrix with a column per class. `coef()` gives the
#'   intercept, the covariates and the genes as a vector, or as a matrix with a column per class. For a path
#'   without folds and no `lambda`, it has a column per penalty, and is a list for more than two classes.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' path <- penalized_path(cohort$x[, 1:50], cohort$subtype[1:50], folds = 5, seed = 1)
#' predict(path, cohort$x[, 51:60], type = "class")
#' head(coef(path)[coef(path) != 0])
#' @export
predict.markerstat_path <- function(object, x = newdata, lambda = object[["best"]], type = "score", covariates = NULL,
                                    newdata = NULL, values = "auto", assay = NULL, ...) {
  if (...length() > 0L) {
    fail("...: must be empty; the arguments are x, lambda, type, covariates, values and assay")
  }
  levels <- object$levels
  if (!isTRUE(type %in% c("score", if (!is.null(levels)) c("class", "probability")))) {
    fail("type: must be \"score\" or, for classes, \"class\" or \"probability\"")
  }
  x <- with_genes(as_expression(x, values, assay), rownames(first_rule(object$coefficients)))
  found <- call_library(
    "predict_path",
    model = object$model, step = path_step(object, lambda), x = x, covariates = path_terms(object, covariates, x)
  )
  report_counts(found$values, x)
  if (type == "class") {
    return(with_names(factor(levels[match(found$label, object$model$classes)], levels), colnames(x)))
  }
  if (length(found[[type]]) == ncol(x)) {
    return(with_names(found$score, colnames(x)))
  }
  matrix(found[[type]], ncol(x), byrow = TRUE, dimnames = list(colnames(x), levels))
}

# New samples' covariates as the terms of training, whichever levels of a category they happen to have.
path_terms <- function(path, covariates, x) {
  wanted <- rownames(first_rule(path$covariates))
  if (is.null(covariates)) {
    return(NULL)
  }
  if (!is.list(covariates) && !is.matrix(covariates)) {
    covariates <- list(x = covariates)
  }
  for (name in intersect(names(path$references), names(covariates))) {
    values <- with_names(paste0(name, covariates[[name]]), names(covariates[[name]]))
    values[is.na(covariates[[name]])] <- NA
    if (!all(values %in% c(wanted, paste0(name, path$references[[name]]), NA))) {
      fail("covariates: \"", name, "\" has a level that training did not have")
    }
    covariates[[name]] <- NULL
    for (term in setdiff(wanted[startsWith(wanted, name)], names(covariates))) {
      covariates[[term]] <- (values == term) + 0
    }
  }
  terms <- as_covariates(covariates, samples = colnames(x))
  if (!all(wanted %in% rownames(terms))) {
    fail("covariates: lacks ", some(setdiff(wanted, rownames(terms))))
  }
  if (is.null(wanted)) terms else terms[wanted, , drop = FALSE]
}

#' @rdname predict.markerstat_path
#' @export
coef.markerstat_path <- function(object, lambda = object[["best"]], ...) {
  if (...length() > 0L) {
    fail("...: must be empty; the only argument is lambda")
  }
  join <- function(intercept, covariates, genes) {
    all <- rbind(`(Intercept)` = intercept, covariates, genes)
    if (is.null(lambda)) all else all[, path_step(object, lambda)]
  }
  if (!is.list(object$coefficients)) {
    return(join(object$intercept, object$covariates, object$coefficients))
  }
  sapply(object$levels, function(class) {
    join(object$intercept[[class]], object$covariates[[class]], object$coefficients[[class]])
  }, simplify = !is.null(lambda))
}

#' @export
print.markerstat_path <- function(x, ...) {
  kind <- if (is.null(x$intercept)) "survival" else "a continuous outcome"
  cat(
    "Elastic net for ", if (is.null(x$levels)) kind else paste(length(x$levels), "classes"), ", alpha ", x$alpha,
    ", on ", x$model$n_genes, " genes, at ", length(x$lambda), " penalties\n",
    sep = ""
  )
  columns <- intersect(c("lambda", "nonzero", "deviance", "cv_deviance", "cv_error"), names(x))
  table <- as_table(unclass(x)[columns])
  if (is.null(x[["best"]])) {
    print(table[unique(round(seq(1, nrow(table), length.out = 6L))), ], digits = 3L)
  } else {
    print(`rownames<-`(table[match(c(x$best, x$best_1se), x$lambda), ], c("best", "best_1se")), digits = 3L)
  }
  print_input_notes(x)
  invisible(x)
}

#' @export
plot.markerstat_path <- function(x, type = if (is.null(x[["best"]])) "coefficients" else "deviance", ...) {
  if (!isTRUE(type %in% c("coefficients", if (!is.null(x[["best"]])) "deviance"))) {
    fail("type: must be \"coefficients\" or, for a path with folds, \"deviance\"")
  }
  axes <- list(x = x$lambda, log = if (all(x$lambda > 0)) "x" else "", xlim = rev(range(x$lambda)), las = 1L)
  axes$xlab <- "Penalty, with the number of genes above"
  if (type == "deviance") {
    limits <- x$cv_deviance + x$cv_error %o% c(-1, 1)
    draw(graphics::plot, c(axes, list(
      y = x$cv_deviance, ylim = range(limits, finite = TRUE), ylab = "Held-out deviance", pch = 16L, cex = 0.6,
      col = group_colours(1L)
    )), ...)
    graphics::segments(x$lambda, limits[, 1L], y1 = limits[, 2L], col = grDevices::adjustcolor("black", 0.25))
  } else {
    lines <- if (is.list(x$coefficients)) do.call(rbind, x$coefficients) else x$coefficients
    lines <- rbind(lines[rowSums(lines != 0) > 0, , drop = FALSE], 0)
    draw(graphics::matplot, c(axes, list(
      y = t(lines), type = if (length(x$lambda) > 1L) "l" else "p", lty = 1L, pch = 16L, col = group_colours(7L),
      ylab = "Coefficient"
    )), ...)
  }
  graphics::abline(v = c(x[["best"]], x[["best_1se"]]), lty = 2:3)
  shown <- unique(round(seq(1, length(x$lambda), length.out = 8L)))
  graphics::axis(3L, x$lambda[shown], x$nonzero[shown], tick = FALSE, line = -0.7, cex.axis = 0.8)
  invisible(x)
}
