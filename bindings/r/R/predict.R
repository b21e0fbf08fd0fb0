#' Apply a signature to a cohort, or to one patient
#'
#' Matches genes by name. Those that `x` lacks are reported, and count as average, as missing values
#' do. It never smooths. If it was trained on read counts, each sample of counts is normalised by itself.
#'
#' @inheritParams rank_genes
#' @param object A result of [select_signature()] or [import_model()].
#' @param type `"class"`, `"score"`, `"probability"` (of each class) or `"survival"` (at `times`).
#' @param scale `"training"` uses the training samples' means and deviations, and suits any samples of that
#'   platform. `"cohort"` standardises each gene within `x`, which removes a shift between platforms but
#'   needs a mix of samples. `"auto"` is the first unless `x` is shifted, and then the second; it refuses
#'   shifted samples that are under ten, or seem to be of one class.
#' @param times The times at which survival is predicted, within the follow-up of training.
#' @param newdata Another name for `x`, as other `predict()` methods have it.
#' @param ... Unused.
#' @return Classes as a factor; for survival, `"low"` or `"high"` risk. Or scores, where higher means
#'   higher risk or the second of two classes; with more classes, a matrix with a column for each class, or
#'   for each rule of an SVM. Or a matrix of samples by classes or times.
#'
#'   The attribute `absent` names the genes that `x` lacks, if any. For a survival signature, `seen` names
#'   the samples that it was trained on, if any; the survival functions refuse such predictions.
#' @examples
#' training <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' test <- simulate_cohort(samples = 100, model = training$model, seed = 2)
#' signature <- select_signature(training$x, training$subtype, seed = 1)
#' table(predict(signature, test$x), test$subtype)
#' predict(signature, test$x[, 1], "probability")
#' @export
predict.markerstat_signature <- function(object, x = newdata, type = "class", scale = "auto", newdata = NULL,
                                         values = "auto", assay = NULL, times = NULL, ...) {
  if (...length() > 0L) {
    fail("...: must be empty; the arguments are x, type, scale, times, values and assay")
  }
  if (!isTRUE(type %in% c("class", "score", "probability", "survival"))) {
    fail("type: must be \"class\", \"score\", \"probability\" or \"survival\"")
  }
  if ((type == "survival") != (length(times) > 0L)) {
    fail("times: and type = \"survival\" go together")
  }
  x <- as_new_samples(x, values, assay)
  model <- whole_model(object)
  found <- call_library("predict_signature", model = model, x = x, options = list(scale = scale, times = times))
  report_prediction(found, scale, object, x)
  by_sample <- function(values, names) matrix(values, ncol(x), byrow = TRUE, dimnames = list(colnames(x), names))
  result <- switch(type,
    class = with_names(predicted_classes(object, found$label), colnames(x)),
    score = if (length(found$score) == ncol(x)) with_names(found$score, colnames(x)) else
      by_sample(found$score, rule_names(object)),
    probability = by_sample(with_probabilities(found$probability, object), object$levels),
    survival = by_sample(found$survival, times)
  )
  if (length(found$absent) > 0L) {
    attr(result, "absent") <- object$genes[found$absent]
  }
  if (length(found$seen) > 0L && isTRUE(model$trained_on$distinct_times > 0L)) {
    attr(result, "seen") <- name_or_index(colnames(x), found$seen)
  }
  result
}

# One patient may come as a vector.
as_new_samples <- function(x, values, assay) {
  as_expression(if (is.numeric(x) && is.null(dim(x))) as.matrix(x) else x, values, assay)
}

# The model with what the object knows besides; version 0.2 kept those things only there.
whole_model <- function(signature) {
  model <- signature$model
  model$names <- if (is.character(signature$genes)) signature$genes
  model$class_names <- signature$levels
  model$trained_on <- signature$trained_on
  model
}

report_prediction <- function(found, scale, signature, x) {
  report_counts(found$values, x)
  absent <- signature$genes[found$absent]
  if (length(absent) > 0L) {
    message(
      "Genes of the signature absent from x: ", length(absent), " of ", length(signature$genes), " (", some(absent),
      ")",
      if (4L * length(absent) > length(signature$genes)) "; consider selecting again among the genes that both have"
    )
  }
  if (found$scale != scale && found$scale == "cohort") {
    message("x is not on the scale of training, so each gene is standardised within it, as a mixed cohort")
  }
  if (length(found$seen) > 0L) {
    message(length(found$seen), " of the samples were used in training, so their predictions are no test")
  }
}

with_probabilities <- function(probability, signature) {
  if (length(probability) == 0L) {
    fail("type: this signature has no probabilities, for ", if (is.null(signature$levels)) {
      "it was not trained on classes"
    } else {
      "an earlier version made it; select it again"
    })
  }
  probability
}

# Refuses to test the predictions for a signature's own patients. `values` may be a list of variables.
ensure_unseen <- function(values, argument) {
  seen <- attr(values, "seen", TRUE)
  if (length(seen) > 0L && 20L * length(seen) >= NROW(values)) {
    fail(
      argument, ": holds a signature's predictions for ", length(seen), " of its training patients, and it was ",
      "chosen by the survival of these very samples, so a test would mostly reject even on noise; use its ",
      "performance, or another cohort", code = "circular"
    )
  }
  if (is.list(values)) {
    lapply(values, ensure_unseen, argument)
  }
}

predicted_classes <- function(signature, codes) {
  if (is.null(signature$levels)) {
    return(structure(codes, levels = c("low", "high"), class = "factor"))
  }
  if (identical(signature$model$kind, "subtypes")) {
    return(codes)
  }
  classes <- union(signature$model[["classes"]], signature$model$classifier$classes)
  structure(match(codes, classes), levels = signature$levels, class = "factor")
}

# An SVM has a rule for each two classes, positive for the later one.
rule_names <- function(signature) {
  classifier <- signature$model$classifier
  if (length(classifier$classes) == 0L || classifier$method != "svm") {
    return(signature$levels)
  }
  c(utils::combn(signature$levels, 2L, function(two) paste(two[2L], "vs", two[1L])))
}
