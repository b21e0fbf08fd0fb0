#' Train a classifier
#'
#' Trains on all genes of `x`, which must have no missing values. Accuracy on the training samples,
#' or on samples that helped to choose the genes, is optimistic.
#'
#' @inheritParams rank_genes
#' @param y A class for each sample.
#' @param method `"svm"` (linear; one machine for each two classes, which vote), `"naive_bayes"`
#'   (Gaussian) or `"centroid"` (the nearest class mean).
#' @param cost The SVM's penalty on margin violations.
#' @param standardize Whether genes are scaled to standard deviation 1.
#' @param object A trained classifier.
#' @param newdata Another name for `x`, as other `predict()` methods have it.
#' @param ... Unused.
#' @return A list whose `weights` (a column per rule) and `intercepts` apply to
#'   `(x - center) / spread`. An SVM has a rule for each two classes, positive for the second; the
#'   others have one per class. `predict()` matches genes by name, and returns a factor.
#' @examples
#' training <- simulate_cohort(genes = 200, samples = 40, seed = 1)
#' test <- simulate_cohort(samples = 60, model = training$model, seed = 2)
#' table(predict(train_classifier(training$x, training$subtype), test$x), test$subtype)
#' @export
train_classifier <- function(x, y, method = "svm", cost = 1, standardize = TRUE, values = "auto", assay = NULL) {
  x <- judged(as_expression(x, values, assay))
  classes <- as_classes(y)
  options <- list(method = method, cost = cost, standardize = standardize)
  model <- call_library("train_classifier", x = x, y = classes, options = options)
  report_dropped(list(samples = model$unused), x, NULL)
  labels <- label_names(as_labels(y, "y"), model$classes)
  as_classifier(model, rownames(x), labels, if (is.factor(y)) levels(y) else labels)
}

as_classifier <- function(model, genes, labels, levels) {
  model$weights <- matrix(model$weights, length(model$center), dimnames = list(genes, NULL))
  with_class(c(model, list(labels = labels, levels = levels)), "markerstat_classifier")
}

classifier_model <- function(object, genes = rownames(object$weights)) {
  call_library(
    "classifier_model", classifier = unclass(object)[!names(object) %in% c("labels", "levels")],
    gene_names = genes, class_names = object$labels
  )
}

#' @rdname train_classifier
#' @export
predict.markerstat_classifier <- function(object, x = newdata, newdata = NULL, values = "auto", assay = NULL, ...) {
  if (...length() > 0L) {
    fail("...: must be empty; a classifier predicts classes, and takes no ", toString(fill_names(...names(), "more")))
  }
  x <- as_new_samples(x, values, assay)
  # Inside the model, the names would be copied there and back.
  model <- classifier_model(object, NULL)
  codes <- call_library("predict_signature", model = model, names = rownames(object$weights), x = x)$label
  with_names(factor(object$labels[match(codes, object$classes)], object$levels), colnames(x))
}

#' @export
print.markerstat_classifier <- function(x, ...) {
  cat("Classifier (", x$method, ") on ", nrow(x$weights), " genes, for ", some(x$labels), "\n", sep = "")
  invisible(x)
}
