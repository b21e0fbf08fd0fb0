# Pairing by name, by the library's one rule.

# For each wanted name, its position among the given ones, or NA.
match_names <- function(wanted, given, labels, named = "sample") {
  lists <- list(members = c(wanted, given), sizes = c(length(wanted), length(given)), labels = labels)
  pairs <- call_library("match_names", lists = lists, options = list(named = named))
  replace(rep(NA_integer_, length(wanted)), pairs$first, pairs$second)
}

# The same for genes, all of which are needed.
match_genes <- function(wanted, given, owner, argument) {
  rows <- match_names(wanted, given, c(owner, argument), "gene")
  if (anyNA(rows)) {
    fail(argument, ": lacks ", sum(is.na(rows)), " of the genes: ", some(wanted[is.na(rows)]))
  }
  rows
}

# A vector, or a matrix's columns, put in the samples' order if both sides have names.
by_sample <- function(values, samples, argument, owner = "time") {
  names <- if (is.matrix(values)) colnames(values) else names(values)
  if (is.null(samples) || is.null(names) || identical(names, samples)) {
    return(values)
  }
  found <- match_names(samples, names, c(owner, argument))
  if (is.matrix(values)) `colnames<-`(values[, found, drop = FALSE], samples) else with_names(values[found], samples)
}

vector_by_sample <- function(values, samples, argument, owner = "time") {
  values <- as_vector(values)
  if (is.null(dim(values)) && !is.list(values)) by_sample(values, samples, argument, owner) else values
}

# Vectors in the order of the samples or, without those, of the first vector that has names.
in_one_order <- function(vectors, samples = NULL) {
  owner <- "time"
  for (at in which(!vapply(vectors, is.null, NA))) {
    vectors[[at]] <- vector_by_sample(vectors[[at]], samples, names(vectors)[at], owner)
    if (is.null(samples) && is.atomic(vectors[[at]]) && !is.null(names(vectors[[at]]))) {
      samples <- names(vectors[[at]])
      owner <- names(vectors)[at]
    }
  }
  `attr<-`(vectors, "samples", samples)
}

# Samples by index, by name or by a logical vector, to indices. NULL stays NULL.
as_columns <- function(samples, x, argument) {
  if (is.logical(samples)) {
    samples <- by_sample(samples, colnames(x), argument, "x")
    if (length(samples) != ncol(x) || anyNA(samples)) {
      fail(argument, ": if logical, must be TRUE or FALSE for each of the ", ncol(x), " samples")
    }
    samples <- which(samples)
  }
  if (!is.null(samples) && length(samples) == 0L) {
    fail(argument, ": holds no sample")
  }
  if (!is_text(samples)) {
    return(samples)
  }
  if (is.null(colnames(x))) {
    fail(argument, ": holds names, but x has no sample names")
  }
  columns <- match_names(as.character(samples), colnames(x), c(argument, "x"))
  bad <- which(is.na(columns))[1L]
  if (!is.na(bad)) {
    fail(argument, ": entry ", bad, " is \"", samples[bad], "\", but x has no such sample")
  }
  columns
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
