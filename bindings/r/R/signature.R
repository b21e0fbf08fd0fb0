#' Select a gene signature, and estimate its performance honestly
#'
#' A method is a ranker, which yields nested gene sets, paired with a criterion, which picks one of
#' them. `select_signature()` runs every method in every fold, orders the genes by how often they are
#' chosen, and repeats all of that in an outer loop to estimate performance. `compare_selectors()`
#' cross-validates each method alone. Filtering, smoothing and scaling see training samples only.
#'
#' @inheritParams rank_genes
#' @param rankers Methods of [rank_genes()]. By default `"moderated"`, or `"cox"` for survival;
#'   `compare_selectors()` takes seven, or three for survival.
#' @param criteria `"svm"`, `"naive_bayes"` or `"centroid"` (inner cross-validated accuracy), `"dunn"` or
#'   `"fom"` (how well the classes cluster); for survival or a continuous outcome, `"concordance"`. By default `"svm"`;
#'   `compare_selectors()` takes all that apply.
#' @param folds The number of folds, at least 3.
#' @param stop `"best"` keeps the best of `sizes`; `"first_fall"` adds genes one by one until
#'   performance first falls.
#' @param sizes The sizes of the nested sets; by default 25, 50, 100 and 200.
#' @param filter A list of arguments of [filter_genes()], `TRUE` for its defaults, or a number of most
#'   variable genes.
#' @param smooth The width of the window of [smooth_expression()], or `TRUE` for 3. Smoothed data serve
#'   for ranking only. `compare_selectors()` then has rows for raw and for smoothed data.
#' @param order The order of the samples for smoothing, as indices or names.
#' @param classifier The method of [train_classifier()] that predicts classes from the genes.
#' @param seed A whole number, or `NULL` to draw one from R's random stream.
#' @return `select_signature()`: a list that [predict()][predict.markerstat_signature] applies to a cohort:
#'   * `genes`: the signature, by falling frequency; names if `x` has them;
#'   * `performance`: the accuracy or concordance from the outer loop;
#'   * `frequency`: for each gene, the share of `sets` that hold it;
#'   * `sets`: each method's genes in each fold, as row indices with the genes' names;
#'   * `stability`: Nogueira's measure of the sets;
#'   * `curve`: the inner performance by size, whose best value is optimistic;
#'   * `model`, `levels`, `trained_on`: the rule, its classes, and the outcome of training;
#'   * `dropped`: the samples and outcomes that had no partner;
#'   * `values`: whether `x` was taken as `"counts"` or `"as_is"`.
#'
#'   `compare_selectors()`: a data frame of `ranker`, `criterion`, `smoothed`, `performance`, `anhd`,
#'   `nogueira`, `size` and `sets` (a list of each fold's genes). The best row was picked on the same
#'   folds, so its performance is optimistic. `plot()` shows performance against stability.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, effect = 1, seed = 1)
#' signature <- select_signature(cohort$x, cohort$subtype, seed = 1)
#' signature
#' plot(signature)
#' methods <- compare_selectors(cohort$x, cohort$subtype, c("moderated", "svm_rfe"), seed = 1)
#' methods
#' plot(methods)
#' @export
select_signature <- function(x, y, rankers = NULL, criteria = NULL, folds = 5, stop = "best", sizes = NULL,
                             filter = NULL, smooth = 1, order = NULL, classifier = "svm", seed = NULL,
                             covariates = NULL, strata = NULL, values = "auto", assay = NULL, ...) {
  x <- as_expression(x, values, assay)
  outcome <- as_outcome(y, x, covariates, strata)
  options <- selector_options(x, filter, smooth, order, seed, list(
    rankers = rankers, criteria = criteria, ranking = ranker_settings(...), folds = folds, sizes = sizes, stop = stop,
    classifier = classifier
  ))
  found <- call_library("select_signature", x = x, y = outcome, options = options)
  genes <- rownames(x)
  result <- list(
    genes = name_or_index(genes, found$genes),
    performance = found$performance,
    frequency = with_names(found$frequency, genes),
    sets = split_sets(found$sets, genes),
    stability = as_table(found$stability),
    curve = as_table(list(size = found$sizes, performance = found$curve)),
    model = found$model,
    levels = if (!is.null(outcome$classes)) label_names(as_labels(y, "y"), found$model$classifier$classes),
    trained_on = found$trained_on,
    dropped = report_dropped(found$dropped, x, outcome_samples(outcome))
  )
  with_class(c(result, input_notes(found$values, x)), "markerstat_signature")
}

#' @rdname select_signature
#' @export
compare_selectors <- function(x, y, rankers = NULL, criteria = NULL, folds = 5, smooth = 1, sizes = NULL, filter = NULL,
                              order = NULL, classifier = "svm", seed = NULL, covariates = NULL, strata = NULL,
                              values = "auto", assay = NULL, ...) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata)
  options <- selector_options(x, filter, smooth, order, seed, list(
    rankers = rankers, criteria = criteria, ranking = ranker_settings(...), folds = folds, sizes = sizes,
    classifier = classifier
  ))
  found <- call_library("compare_selectors", x = x, y = y, options = options)
  found$smoothed <- found$smoothed == 1L
  found$sets <- unname(
    split(
      split_sets(found$sets, rownames(x)),
      rep(seq_along(found$size), each = length(found$sets$sizes) / length(found$size))
    )
  )
  table <- as_table(found[!names(found) %in% c("dropped", "values")], "markerstat_selectors")
  attributes(table) <- c(attributes(table), input_notes(found$values, x))
  with_dropped(table, report_dropped(found$dropped, x, outcome_samples(y)))
}

selector_options <- function(x, filter, smooth, order, seed, options) {
  if (is.logical(smooth)) {
    smooth <- 1 + 2 * any(smooth)
  }
  if (is.numeric(filter)) {
    filter <- list(most_variable = filter)
  }
  filter <- if (isTRUE(filter)) list() else if (!is.null(filter) && !isFALSE(filter)) as_filter(filter, x)
  c(options, list(filter = filter, smooth = smooth, order = as_columns(order, x, "order"), seed = as_seed(seed)))
}

#' Apply a signature to a cohort
#'
#' Matches genes by name. Those that `x` lacks are reported, and count as average, as missing values
#' do. It never smooths. If it was trained on read counts, each sample of counts is normalised by itself.
#'
#' @inheritParams rank_genes
#' @param object A result of [select_signature()].
#' @param type `"class"`, or `"score"`.
#' @param scale `"cohort"` standardises each gene within `x`, which removes a shift between platforms
#'   but needs a mix of samples like that of training. `"training"` uses the training samples' moments.
#' @param newdata Another name for `x`, as other `predict()` methods have it.
#' @param ... Unused.
#' @return Classes as a factor; for survival, `"low"` or `"high"` risk. Or scores, where higher means
#'   higher risk or the second of two classes; with more classes, a matrix with a column for each of
#'   the classifier's rules. The attribute `absent` names the genes that `x` lacks, if any.
#' @examples
#' training <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' test <- simulate_cohort(samples = 100, model = training$model, seed = 2)
#' table(predict(select_signature(training$x, training$subtype, seed = 1), test$x), test$subtype)
#' @export
predict.markerstat_signature <- function(object, x = newdata, type = "class", scale = "cohort", newdata = NULL,
                                         values = "auto", assay = NULL, ...) {
  if (...length() > 0L) {
    fail("...: must be empty; the arguments are x, type, scale, values and assay")
  }
  if (!isTRUE(type %in% c("class", "score"))) {
    fail("type: must be \"class\" or \"score\"")
  }
  x <- as_expression(x, values, assay)
  names <- if (is.character(object$genes)) object$genes
  found <- call_library("predict_signature", model = object$model, names = names, x = x, options = list(scale = scale))
  report_counts(found$values, x)
  result <- if (type == "class") predicted_classes(object, found$label) else found$score
  if (length(result) == ncol(x)) {
    names(result) <- colnames(x)
  } else {
    result <- matrix(result, ncol(x), byrow = TRUE, dimnames = list(colnames(x), rule_names(object)))
  }
  if (length(found$absent) > 0L) {
    absent <- attr(result, "absent") <- object$genes[found$absent]
    message(
      "Genes of the signature absent from x: ", length(absent), " of ", length(object$genes), " (", some(absent), ")",
      if (4L * length(absent) > length(object$genes)) "; consider selecting again among the genes that both have"
    )
  }
  result
}

predicted_classes <- function(signature, codes) {
  if (is.null(signature$levels)) {
    return(structure(codes, levels = c("low", "high"), class = "factor"))
  }
  structure(match(codes, signature$model$classifier$classes), levels = signature$levels, class = "factor")
}

# An SVM has a rule for each two classes, positive for the later one.
rule_names <- function(signature) {
  classes <- signature$levels
  if (signature$model$classifier$method == "svm") c(
    utils::combn(classes, 2L, function(two) paste(two[2L], "vs", two[1L]))
  ) else classes
}

performance_name <- function(signature) {
  if (is.null(signature$levels)) "concordance" else "accuracy"
}

#' @export
print.markerstat_signature <- function(x, ...) {
  cat("Signature of", length(x$genes), "of", length(x$frequency), "genes, from", length(x$sets), "sets:\n")
  cat(strwrap(some(x$genes, 10L), prefix = "  "), sep = "\n")
  cat(sprintf("Outer-loop %s %.3f; stability %.3f\n", performance_name(x), x$performance, x$stability$estimate))
  print_input_notes(x)
  invisible(x)
}

#' @export
plot.markerstat_signature <- function(x, ...) {
  previous <- graphics::par(mfrow = c(1L, 2L))
  on.exit(graphics::par(previous))
  plot.markerstat_selection(x, ylab = "Share of sets", ...)
  draw(graphics::plot, list(
    x = x$curve$size, y = x$curve$performance, type = "o", pch = 16L, las = 1L, bty = "l", col = group_colours(1L),
    ylim = range(0.5, 1, x$curve$performance, x$performance, finite = TRUE), xlab = "Genes",
    ylab = paste("Inner", performance_name(x))
  ), ...)
  graphics::abline(h = x$performance, lty = 2L)
  graphics::legend("bottomright", "outer loop", lty = 2L, bty = "n")
  invisible(x)
}

#' @export
print.markerstat_selectors <- function(x, digits = 3L, ...) {
  print(with_class(x, "data.frame")[names(x) != "sets"], digits = digits, ...)
  invisible(x)
}

#' @export
plot.markerstat_selectors <- function(x, ...) {
  need_columns(x, c("ranker", "criterion", "smoothed", "performance", "nogueira"))
  if (!any(is.finite(x$nogueira + x$performance))) {
    fail("x: has no stability to plot, as when every set holds all the genes; use smaller sizes")
  }
  ranker <- factor(x$ranker, unique(x$ranker))
  criterion <- factor(x$criterion, unique(x$criterion))
  colours <- group_colours(nlevels(ranker))
  previous <- graphics::par(mar = graphics::par("mar") + c(0, 0, 0, 7))
  on.exit(graphics::par(previous))
  draw(graphics::plot, list(
    x = x$nogueira, y = x$performance, pch = 20L + as.integer(criterion), col = colours[ranker], las = 1L, bty = "l",
    bg = ifelse(x$smoothed, NA, colours[ranker]), xlab = "Stability (Nogueira)", ylab = "Cross-validated performance"
  ), ...)
  keys <- list(
    list(title = "Ranker", legend = levels(ranker), col = colours, pch = 16L),
    list(title = "Criterion", legend = levels(criterion), pt.bg = "grey30", pch = 20L + seq_len(nlevels(criterion))),
    list(title = "Data", legend = c("raw", "smoothed"), pch = c(16L, 1L))
  )
  corner <- graphics::par("usr")[c(2L, 4L)]
  stack_legends(corner[1L] + graphics::strwidth("m"), corner[2L], keys[seq_len(2L + any(x$smoothed))], 0.8)
  invisible(x)
}
