# Pairing samples by name.

# A vector, or a matrix's columns, put in the samples' order if both sides have names.
by_sample <- function(values, samples, argument) {
  names <- if (is.matrix(values)) colnames(values) else names(values)
  if (is.null(samples) || is.null(names) || identical(names, samples)) {
    return(values)
  }
  if (!any(samples %in% names)) {
    # Row numbers, as model.matrix() leaves them, are no names.
    if (all(grepl("^[0-9]+$", names))) {
      return(values)
    }
    fail(
      argument, ": has no sample name in common: it has names like \"", names[1L], "\", not \"", samples[1L], "\"",
      renaming_hint(names, samples)
    )
  }
  if (anyDuplicated(names) > 0L) {
    fail(argument, ": the sample name \"", names[anyDuplicated(names)], "\" is repeated")
  }
  found <- match(samples, names)
  if (is.matrix(values)) `colnames<-`(values[, found, drop = FALSE], samples) else with_names(values[found], samples)
}

# A matrix of one column is a vector, named by its rows.
as_vector <- function(values) {
  if (is.matrix(values) && ncol(values) == 1L) with_names(values[, 1L], rownames(values)) else values
}

vector_by_sample <- function(values, samples, argument) {
  values <- as_vector(values)
  if (is.null(dim(values))) by_sample(values, samples, argument) else values
}

renaming_hint <- function(first, second) {
  if (any(make.names(first) %in% make.names(second))) {
    "; they match after make.names(), so read the table with check.names = FALSE"
  }
}

# The same for the arguments of a call of the library.
pairing_hint <- function(arguments) {
  y <- c(arguments[["y"]], arguments[["cluster"]])
  renaming_hint(colnames(arguments[["x"]]), c(y$samples, y$classes$samples, y$survival$samples))
}

# Names what a result left out when samples were matched, and says so.
report_dropped <- function(dropped, x, outcome_names) {
  dropped <- list(
    samples = name_or_index(colnames(x), dropped$samples),
    outcomes = name_or_index(outcome_names, dropped$outcomes)
  )
  if (length(dropped$samples) > 0L) {
    message("Samples of x without a complete outcome: ", length(dropped$samples), " (", some(dropped$samples), ")")
  }
  if (length(dropped$outcomes) > 0L) {
    message("Outcomes without a sample in x: ", length(dropped$outcomes), " (", some(dropped$outcomes), ")")
  }
  dropped
}
