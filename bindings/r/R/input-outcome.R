# Classes, groups and follow-up as users have them, to the library's codes.

# Integer codes, with `levels` to name them unless the codes are the values themselves. The library
# ignores levels that do not occur.
as_labels <- function(values, argument) {
  if (is.null(values) || is.vector(values, "integer")) {
    return(list(codes = values))
  }
  if (is.object(values) && !is.factor(values)) {
    values <- as_vector(values)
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
  levels <- levels[if (is.character(levels)) !is.na(levels) & !levels %in% missing_words else !is.na(levels)]
  # Most groups come in twos, and order() alone would cost as much as a small test.
  if (is.unsorted(levels)) {
    levels <- if (length(levels) == 2L) levels[2:1] else levels[order(levels)]
  }
  list(codes = match(values, levels), levels = levels)
}

labels_from_factor <- function(values) {
  levels <- attr(values, "levels")
  if (any(levels %in% missing_words)) {
    values[values %in% missing_words] <- NA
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

# The outcome of a ranking, as the library's design.
as_outcome <- function(y, x, covariates = NULL, strata = NULL, patient = NULL) {
  outcome <- if (inherits(y, "Surv")) list(survival = from_surv(y)) else as_response(as_vector(y))
  if (!is.null(covariates)) {
    outcome$covariates <- as_covariates(covariates, samples = c(outcome_samples(outcome), colnames(x)))
  }
  outcome$strata <- as_blocks(strata, "strata")
  outcome$patient <- as_blocks(patient, "patient")
  outcome
}

as_blocks <- function(blocks, argument) {
  if (!is.null(blocks)) {
    blocks <- as_vector(blocks)
    list(codes = as_labels(blocks, argument)$codes, samples = names(blocks))
  }
}

as_response <- function(y) {
  if (is_continuous(y)) {
    return(list(trend = list(values = y, samples = names(y))))
  }
  list(classes = as_classes(y), ordered = is.ordered(y))
}

as_classes <- function(y) {
  if (inherits(y, "Surv")) {
    fail("y: must be classes, not survival")
  }
  y <- as_vector(y)
  if (is_continuous(y)) {
    fail("y: looks continuous, with ", length(unique(y)), " distinct values, but must be classes; use factor(y)")
  }
  labels <- as_labels(y, "y")
  list(codes = labels$codes, names = as.character(labels$levels), samples = names(y))
}

# Whether numbers measure something, as an age or a dose does, or are the codes of classes. Codes are
# whole, and are few, or run from 0 or 1, or are each used more than once.
is_continuous <- function(y) {
  if (!is.numeric(y) || NCOL(y) > 1L) {
    return(FALSE)
  }
  y <- y[!is.na(y)]
  values <- unique(y)
  count <- length(values)
  if (count <= 2L) {
    return(FALSE)
  }
  if (!is_whole(values) || count == length(y)) {
    return(TRUE)
  }
  is_codes <- count <= 6L || all(values %in% 0:count) || count <= 25L && all(tabulate(match(y, values)) > 1L)
  !is_codes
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
