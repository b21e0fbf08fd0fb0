#' Simulate two-class expression data with a known truth
#'
#' Draws from the Boolean model of Muselli et al. (2011). A gene is *modulated* when it is past its
#' threshold, a *signature* is active when enough of its genes are modulated, and a class's
#' *profile* holds when enough of its signatures are active. In every sample its class's profile
#' holds and the other does not. Genes outside the profiles have one law in both classes.
#'
#' The settings from `signatures` to `threshold` may be given per profile: as two numbers or, for a
#' range, as a list of two ranges.
#'
#' @param genes The number of genes. It may be left out if there is a `model`.
#' @param samples The number of samples in each class; with a `model`, by default the model's.
#' @param signatures The number of signatures in a profile, shared ones included.
#' @param active How many of them must be active; by default all but one.
#' @param mandatory How many of them are mandatory.
#' @param over,under How many have only over-expressed, and only under-expressed genes. The rest are
#'   mixed.
#' @param size The range of the number of genes in a signature.
#' @param fraction The least share of modulated genes in an active signature.
#' @param threshold The range of thresholds, in standard deviations from a gene's mean.
#' @param shared How many signatures belong to both profiles.
#' @param excess The chance that a gene which an activated signature does not need is modulated.
#' @param label_noise The chance that a sample gets the other class's label.
#' @param model An earlier result of this function or of [simulate_like()], or its `model`. Only
#'   `samples`, `label_noise` and `seed` then apply.
#' @param seed A whole number, or `NULL` to draw one from R's random stream. Give each data set of a
#'   model its own.
#' @param x Samples of the model's genes; see [markerstat].
#' @return `simulate_expression()`: a list of `x`, `class`, `true_class` (before label noise),
#'   `relevant` (the rows in either profile) and `model`.
#'
#'   `evaluate_profiles()`: a list of `class` (`NA` if both profiles hold, or neither), `holds`
#'   (profiles by samples) and `active` (signatures by samples).
#' @examples
#' data <- simulate_expression(500, shared = 1, label_noise = 0.05, seed = 1)
#' data
#' more <- simulate_expression(samples = c(5, 5), model = data$model, seed = 2)
#' evaluate_profiles(data$model, more$x)$class
#' @export
simulate_expression <- function(genes = NULL, samples = c(40, 22), signatures = 4, active = NULL, mandatory = 1,
                                over = 0, under = 0, size = c(5, 10), fraction = 0.7, threshold = c(0.5, 1.5),
                                shared = 0, excess = 0.5, label_noise = 0, model = NULL, seed = NULL) {
  seed <- as_seed(seed)
  counts <- list(
    signatures = signatures, active = active, mandatory = mandatory, over = over, under = under, fraction = fraction
  )
  ranges <- list(size = size, threshold = threshold)
  if (is.null(model)) {
    admit_matrix(genes, samples)
    options <- list(
      first = profile_settings(1L, counts, ranges), second = profile_settings(2L, counts, ranges), shared = shared,
      excess = excess, samples = samples, seed = seed
    )
    model <- call_library("simulate_profiles", genes = genes, options = options)
    model <- present_model(model, numbered("gene", genes), c("1", "2"))
  } else {
    model <- as_expression_model(model)
    check_fixed(model$genes, genes, intersect(names(match.call()), c(names(counts), names(ranges), "shared", "excess")))
  }
  draw_expression(model, if (missing(samples)) model$samples else samples, label_noise, seed)
}

profile_settings <- function(class, counts, ranges) {
  own <- function(values, name) {
    if (length(values) > 2L) {
      fail(name, ": must be one value, or one for each of the two profiles")
    }
    values[[min(class, length(values))]]
  }
  settings <- counts[lengths(counts) > 0L]
  for (name in names(settings)[lengths(settings) > 1L]) {
    settings[[name]] <- own(settings[[name]], name)
  }
  for (name in names(ranges)) {
    range <- if (is.list(ranges[[name]])) own(ranges[[name]], name) else ranges[[name]]
    if (!length(range) %in% 1:2) {
      fail(name, ": must be a number or a range")
    }
    settings[paste0(c("min_", "max_"), name)] <- as.list(rep_len(range, 2L))
  }
  settings
}

# The library does not keep names, so they ride along as attributes.
present_model <- function(model, genes, labels) {
  structure(model, genes = genes, labels = labels, class = "markerstat_expression_model")
}

as_expression_model <- function(model) {
  if (inherits(model, "markerstat_expression")) {
    model <- model$model
  }
  if (!inherits(model, "markerstat_expression_model")) {
    fail("model: must come from simulate_expression() or simulate_like(), not be ", class(model)[1L])
  }
  model
}

model_classes <- function(model, codes) {
  `attributes<-`(match(codes, model$classes), list(levels = attr(model, "labels"), class = "factor"))
}

draw_expression <- function(model, samples, label_noise, seed) {
  if (length(samples) == 2L && setequal(names(samples), attr(model, "labels"))) {
    samples <- samples[attr(model, "labels")]
  }
  x <- matrix_buffer(model$genes, if (is.numeric(samples)) sum(samples), names = attr(model, "genes"))
  options <- list(samples = samples, label_noise = label_noise, seed = seed)
  drawn <- call_library("simulate_expression", model = model, x = x, options = options)
  result <- list(
    x = drawn$buffer, class = model_classes(model, drawn$result$label),
    true_class = model_classes(model, drawn$result$true_label), relevant = model$relevant, model = model
  )
  with_class(result, "markerstat_expression")
}

#' @rdname simulate_expression
#' @export
evaluate_profiles <- function(model, x) {
  model <- as_expression_model(model)
  x <- with_genes(as_expression(x), attr(model, "genes"))
  found <- call_library("evaluate_profiles", model = model, x = x)
  list(
    class = with_names(model_classes(model, found$label), colnames(x)),
    holds = matrix(
      c(found$first, found$second) == 1L, 2L, byrow = TRUE, dimnames = list(attr(model, "labels"), colnames(x))
    ),
    active = matrix(found$active == 1L, length(model$least_modulated), dimnames = list(NULL, colnames(x)))
  )
}

#' @export
print.markerstat_expression <- function(x, ...) {
  cat(
    "Simulated expression: ", ncol(x$x), " samples (", toString(paste0(levels(x$class), ": ", table(x$class))), ")\n",
    sep = ""
  )
  print(x$model)
  if (!is.null(x$fit)) {
    print(x$fit)
  }
  invisible(x)
}

#' @export
print.markerstat_expression_model <- function(x, ...) {
  cat("Boolean model:", x$genes, "genes, of which", length(x$relevant), "in", length(x$least_modulated), "signatures\n")
  invisible(x)
}
