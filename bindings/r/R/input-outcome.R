# Classes, groups and follow-up as users have them, to the library's codes.

# Integer codes, with `levels` to name them unless the codes are the values themselves. The library
# ignores levels that do not occur.
as_labels <- function(values, argument) {
  if (is.null(values) || is.vector(values, "integer")) {
    return(list(codes = values))
  }
  if (is.factor(values)) {
    return(labels_from_factor(values))
  }
  if (!is.atomic(values) || NCOL(values) > 1L) {
    fail(argument, ": must be a vector with one value per sample, not ", class(values)[1L])
  }
  labels_from_values(values)
}

labels_from_values <- function(values) {
  values <- if (is.object(values) && !is.numeric(values)) as.character(values) else as.vector(values)
  levels <- unique(values)
  levels <- levels[!is.na(levels) & nzchar(levels)]
  # Most groups come in twos, and order() alone would cost as much as a small test.
  if (is.unsorted(levels)) {
    levels <- if (length(levels) == 2L) levels[2:1] else levels[order(levels)]
  }
  list(codes = match(values, levels), levels = levels)
}

labels_from_factor <- function(values) {
  levels <- attr(values, "levels")
  if (!all(nzchar(levels))) {
    values[values %in% ""] <- NA
  }
  list(codes = values, levels = levels)
}

label_names <- function(labels, codes) {
  as.character(name_or_index(labels$levels, codes))
}

# Codes from a result as a factor, whose levels are the `used` codes.
label_factor <- function(labels, codes, used) {
  if (!identical(used, seq_along(used))) {
    codes <- match(codes, used)
  }
  attributes(codes) <- list(levels = label_names(labels, used), class = "factor")
  codes
}

# The outcome of a ranking.
as_outcome <- function(y, x, covariates = NULL, strata = NULL) {
  if (inherits(y, "Surv")) {
    return(survival_outcome(y, x, covariates, strata))
  }
  if (!is.null(covariates) || !is.null(strata)) {
    fail(if (is.null(strata)) "covariates" else "strata", ": apply only when y is a Surv object")
  }
  list(classes = as_classes(y))
}

as_classes <- function(y) {
  if (inherits(y, "Surv")) {
    fail("y: must be classes, not survival")
  }
  labels <- as_labels(y, "y")
  if (is.numeric(y)) {
    check_discrete(y)
  }
  list(codes = labels$codes, names = as.character(labels$levels), samples = names(as_vector(y)))
}

# A time or an age would make a class of each value.
check_discrete <- function(y) {
  values <- unique(y[!is.na(y)])
  count <- length(values)
  if (count <= 6L || all(values %in% 0:count)) {
    return()
  }
  advice <- "for survival use Surv(time, event), and for classes factor(y)"
  if (2L * count > length(y) || any(values != round(values))) {
    fail("y: looks continuous, with ", count, " distinct values in ", length(y), " samples; ", advice)
  }
  if (count > 25L) {
    message("The ", count, " distinct values of y are taken as classes; ", advice)
  }
}

survival_outcome <- function(y, x, covariates, strata) {
  survival <- from_surv(y)
  samples <- if (is.null(survival$samples)) colnames(x) else survival$samples
  if (!is.null(strata)) {
    survival$strata <- as_labels(vector_by_sample(strata, samples, "strata"), "strata")$codes
  }
  if (!is.null(covariates)) {
    covariates <- by_sample(as_covariates(covariates), samples, "covariates")
  }
  list(survival = survival, covariates = covariates)
}

event_advice <- paste(
  "must be 1 for an event and 0 for censoring;", "recode it as event == \"...\", with the value that means an event"
)

as_event <- function(event) {
  if (is.character(event) || is.factor(event)) {
    fail("event: is text (", some(sort(unique(as.character(event)))), "), but ", event_advice)
  }
  event
}

from_surv <- function(y, argument = "y") {
  if (!inherits(y, "Surv")) {
    fail(argument, ": must be a Surv object, such as survival::Surv(time, event), not ", class(y)[1L])
  }
  type <- attr(y, "type")
  if (!type %in% c("right", "counting")) {
    fail(
      argument, ": is a Surv object of type \"", type, "\", but only right censoring is supported",
      if (type %in% c("mright", "mcounting")) paste("; its event is a factor, but", event_advice)
    )
  }
  rows <- seq_len(nrow(y))
  column <- function(number) .subset(y, rows, number)
  last <- ncol(y)
  list(time = column(last - 1L), event = column(last), entry = if (last == 3L) column(1L), samples = rownames(y))
}

outcome_samples <- function(outcome) {
  outcome[[1L]]$samples
}

# The signatures' default rankers are for classes.
ranker_for <- function(outcome, method, is_default) {
  if (is_default && !is.null(outcome$survival)) "cox" else method
}
