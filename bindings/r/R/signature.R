#' Select a gene signature, and estimate its performance honestly
#'
#' By default the genes and their weights come from penalised regression, with at most 200 genes. The
#' whole procedure is repeated in an outer loop to estimate its performance. Filtering, scaling and
#' tuning see training samples only.
#'
#' With `rankers`, `criteria`, `sizes`, `stop`, `smooth` or `classifier`, an ensemble is used instead. Each
#' ranker yields nested gene sets, each criterion picks one of them, and the genes are ordered by how often
#' they are chosen over the folds. `compare_selectors()` cross-validates each such pair alone.
#'
#' @inheritParams rank_genes
#' @param patient Whose sample each one is, so that folds keep a patient's samples together. Without it,
#'   samples that are plainly repeats are kept together, with a message.
#' @param rule `"sparse"` (the mean of an elastic net and a ridge regression on the best genes), `"dense"`
#'   (a ridge regression on all genes, rebuilt from few), `"elastic_net"` or `"ensemble"`. `"auto"` is
#'   sparse for classes or where a few genes stand out, and dense otherwise, unless the other does clearly
#'   better on inner folds.
#' @param alpha The lasso's share of the elastic net's penalty.
#' @param rankers Methods of [rank_genes()]. For an ensemble by default `"moderated"`, or `"cox"` for survival;
#'   `compare_selectors()` takes seven, or three for survival.
#' @param criteria `"svm"`, `"naive_bayes"` or `"centroid"` (inner cross-validated accuracy), `"dunn"` or
#'   `"fom"` (how well the classes cluster); for survival or a continuous outcome, `"concordance"`. By default `"svm"`;
#'   `compare_selectors()` takes all that apply.
#' @param folds The number of folds, at least 3.
#' @param stop `"best"` keeps the best of `sizes`; `"first_fall"` adds genes one by one until
#'   performance first falls.
#' @param sizes The sizes of the nested sets; by default 25, 50, 100 and 200. A penalised `rule` has at
#'   most the largest.
#' @param filter A list of arguments of [filter_genes()], `TRUE` for its defaults, or a number of most
#'   variable genes.
#' @param smooth The width of the window of [smooth_expression()], or `TRUE` for 3. Smoothed data serve
#'   for ranking only. `compare_selectors()` then has rows for raw and for smoothed data.
#' @param order The order of the samples for smoothing, as indices or names.
#' @param classifier The method of [train_classifier()] that predicts classes from the genes.
#' @param seed A whole number, or `NULL` to draw one from R's random stream.
#' @return `select_signature()`: a list that [predict()][predict.markerstat_signature] applies to a cohort:
#'   * `genes`: the signature, by falling frequency; names if `x` has them;
#'   * `performance`: the balanced accuracy or concordance from the outer loop;
#'   * `auc`, `recall`: for classes, its AUC, and the share of each class that it got right;
#'   * `rule`: the rule that was used;
#'   * `repeats`: the groups of samples that were taken as one patient's;
#'   * `frequency`: for each gene, the share of `sets` that hold it;
#'   * `sets`: the genes of each fold and method, as row indices with the genes' names;
#'   * `stability`: Nogueira's measure of the sets;
#'   * `curve`: the inner performance by size, whose best value is optimistic;
#'   * `model`, `levels`, `trained_on`: the rule, its classes, and what recognises the patients of training;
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
                             covariates = NULL, strata = NULL, values = "auto", assay = NULL, patient = NULL,
                             rule = "auto", alpha = 0.5, ...) {
  x <- as_expression(x, values, assay)
  outcome <- as_outcome(y, x, covariates, strata, patient)
  if (missing(rule) && !(missing(classifier) && missing(stop))) {
    rule <- "ensemble"
  }
  options <- selector_options(x, filter, smooth, order, seed, list(
    rankers = rankers, criteria = criteria, ranking = ranker_settings(...), folds = folds, sizes = sizes, stop = stop,
    classifier = classifier, rule = rule, alpha = alpha
  ))
  found <- call_library("select_signature", x = x, y = outcome, options = options)
  genes <- rownames(x)
  levels <- if (!is.null(outcome$classes)) label_names(as_labels(y, "y"), found$model$classes)
  result <- list(
    genes = name_or_index(genes, found$genes),
    performance = found$performance,
    frequency = with_names(found$frequency, genes),
    sets = split_sets(found$sets, genes),
    stability = as_table(found$stability),
    curve = as_table(list(size = found$sizes, performance = found$curve)),
    model = found$model,
    levels = levels,
    trained_on = found$trained_on,
    dropped = report_dropped(found$dropped, x, outcome_samples(outcome)),
    rule = found$rule,
    auc = found$auc,
    recall = with_names(found$recall, levels),
    repeats = report_repeats(found$repeats, x)
  )
  with_class(c(result, input_notes(found$values, x)), "markerstat_signature")
}

#' @rdname select_signature
#' @export
compare_selectors <- function(x, y, rankers = NULL, criteria = NULL, folds = 5, smooth = 1, sizes = NULL, filter = NULL,
                              order = NULL, classifier = "svm", seed = NULL, covariates = NULL, strata = NULL,
                              values = "auto", assay = NULL, patient = NULL, ...) {
  x <- as_expression(x, values, assay)
  y <- as_outcome(y, x, covariates, strata, patient)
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
  report_repeats(found$repeats, x)
  table <- as_table(found[!names(found) %in% c("dropped", "values", "repeats")], "markerstat_selectors")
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

report_repeats <- function(repeats, x) {
  groups <- lapply(split_sets(repeats, NULL), name_or_index, names = colnames(x))
  if (length(groups) > 0L) {
    message(
      length(groups), " groups of samples look like repeats of one patient (",
      some(vapply(groups, paste, "", collapse = " and "), 3L), "), so the folds keep each together; give `patient`",
      " to decide that yourself"
    )
  }
  groups
}
