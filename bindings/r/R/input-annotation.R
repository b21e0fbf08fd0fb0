# Telling a table's identifiers and annotation from its samples.

# Headings are a hint; what a column holds decides.
is_heading <- function(headings, kinds) {
  patterns <- c(
    identifier = paste0(
      "(gene|probe|probeset|feature|transcript|(ncbi|entrez|ensembl)(gene)?|hgnc|locus|spot|row)(id|ids|name|symbol)?",
      "|id|idref"
    ),
    measure = paste0(
      "(gene|tx|transcript|exon|chrom|eff|effective)?(length|len|width|start|end|stop)(position|pos|bp)?",
      "|chr|chrom|chromosome(name)?|seqnames?|strand|gc(content|percent)?"
    ),
    description = "(gene)?(description|title|biotype|type)"
  )
  grepl(paste0("^(", paste(patterns[kinds], collapse = "|"), ")$"), gsub("[^a-z0-9]", "", tolower(headings)))
}

is_text <- function(column) {
  is.character(column) || is.factor(column)
}

is_whole <- function(column) {
  is.numeric(column) && all(column == round(column), na.rm = TRUE)
}

annotation_columns <- function(columns) {
  is_value <- vapply(columns, function(column) (is.numeric(column) || is.logical(column)) && is.null(dim(column)), NA)
  has_heading <- is_heading(names(columns), c("identifier", "measure", "description"))
  is_words <- vapply(columns, function(column) is_text(column) && !holds_numbers(column), NA)
  # Whatever stands before the text at the left of a table is annotation too.
  leading <- max(0L, which(is_words & 2L * cumsum(is_value) < sum(is_value)))
  leads <- seq_along(columns) <= leading & !vapply(columns, is.double, NA)
  is_annotation <- is_words | !is_value & (has_heading | leads | seq_along(columns) == 1L & is_text(columns[[1L]]))
  if (!all(is_value | is_annotation)) {
    explain_column(columns, !is_value & !is_annotation)
  }
  with_numeric_annotation(is_annotation, columns, is_value, has_heading, leading)
}

# Numeric annotation has a telling heading, or stands before the last text at the left, or at an end of the samples.
with_numeric_annotation <- function(is_annotation, columns, is_value, has_heading, leading) {
  numeric <- which(is_value)
  samples <- typical_samples(columns[setdiff(numeric, which(has_heading))])
  is_unlike <- function(at) {
    is_annotation_column(columns[[at]], names(columns)[at], samples[names(samples) != names(columns)[at]], at < leading)
  }
  for (at in numeric[has_heading[numeric] | numeric < leading]) {
    is_annotation[at] <- is_unlike(at)
  }
  for (inwards in list(identity, rev)) {
    for (at in inwards(which(is_value & !is_annotation))) {
      if (!is_unlike(at)) break
      is_annotation[at] <- TRUE
    }
  }
  is_annotation
}

starts_with_annotation <- function(x) {
  heading <- colnames(x)[1L]
  if (is.null(heading) || ncol(x) < 2L) {
    return(FALSE)
  }
  rows <- some_rows(nrow(x))
  if (any(x[rows, 1L] <= 0, na.rm = TRUE) && !is_heading(heading, "identifier")) {
    return(FALSE)
  }
  others <- typical_samples(seq_len(ncol(x))[-1L])
  is_annotation_column(x[rows, 1L], heading, lapply(others, function(column) x[rows, column]), FALSE)
}

# A few columns from the middle, where annotation is least likely.
typical_samples <- function(columns) {
  count <- length(columns)
  columns[unique(ceiling(count * c(0.4, 0.5, 0.6, 0.7, 0.8)))[count > 0L]]
}

some_rows <- function(count) {
  if (count <= 500L) seq_len(count) else round(seq(1, count, length.out = 500L))
}

is_annotation_column <- function(column, heading, samples, precedes_text) {
  if (tolower(heading) %in% c("gene", "id", "entrez_gene_id")) {
    return(TRUE)
  }
  rows <- some_rows(length(column))
  column <- column[rows]
  samples <- do.call(cbind, lapply(samples, `[`, rows))
  has_heading <- is_heading(heading, c("identifier", "measure"))
  if (any(all(is.na(column)), all(is.na(samples)))) {
    return(all(has_heading, is_whole(column)))
  }
  has_hint <- any(precedes_text, has_heading)
  if (!any(has_hint, is_whole(column), is_whole(samples))) {
    return(FALSE)
  }
  likeness <- likeness_to_samples(column, samples)
  if (isTRUE(likeness > 0.75)) {
    return(FALSE)
  }
  # A failed sample does not go with the others either, but it has their kind of values.
  if (!is_whole(column)) {
    return(is_measure(column, samples, likeness, has_hint))
  }
  has_hint || is_identifier(column, samples, likeness, heading %in% c("X", "", "...1"))
}

# A column's rank correlation with the samples, as a share of theirs with each other; NA if they have little.
likeness_to_samples <- function(column, samples) {
  if (length(column) < 20L || ncol(samples) < 2L) {
    return(NA)
  }
  ranks <- apply(cbind(column, samples), 2L, rank, na.last = FALSE)
  correlations <- suppressWarnings(stats::cor(ranks))
  agreement <- stats::median(correlations[-1L, -1L][lower.tri(diag(ncol(samples)))])
  if (isTRUE(agreement > 0.5)) stats::median(correlations[1L, -1L]) / agreement else NA
}

lies_apart <- function(column, samples) {
  middle <- stats::median(column, na.rm = TRUE)
  middle > max(samples, na.rm = TRUE) || middle < min(samples, na.rm = TRUE)
}

# Fractions, such as the share of G and C.
is_measure <- function(column, samples, likeness, has_hint) {
  if (has_hint) lies_apart(column, samples) || !is.na(likeness) else is_whole(samples) && !is.na(likeness)
}

# Whole numbers without a telling heading, such as identifiers or lengths.
is_identifier <- function(column, samples, likeness, is_unheaded) {
  is_long <- length(column) >= 20L
  is_apart <- lies_apart(column, samples)
  is_distinct <- !any(anyNA(column), anyDuplicated(column) > 0L)
  is_running <- all(is_distinct, !is.unsorted(column, na.rm = TRUE))
  if (any(column <= 0, na.rm = TRUE)) {
    return(all(is_long, is_running))
  }
  if (!is_whole(samples)) {
    is_huge <- stats::median(column, na.rm = TRUE) > 100 * max(abs(samples), na.rm = TRUE)
    return(any(is_long & is_apart, is_distinct & any(is_long, is_unheaded, is_huge)))
  }
  least <- if (mean(samples == 0, na.rm = TRUE) > 0.02) 0.75 else 0.3
  found <- is_long & any(is_distinct & is_apart, is_running, isTRUE(likeness < least))
  if (all(!found, is_unheaded, is_distinct, is.na(likeness))) {
    message("The first column of x is taken as a sample; if it names the genes, call it \"gene\"")
  }
  found
}

explain_column <- function(columns, is_unusable) {
  column <- columns[is_unusable][1L]
  fail(
    "x: column \"", names(column), "\" is ", why_not_numeric(column[[1L]], ", not numeric"),
    if (sum(is_unusable) > 1L && sum(is_unusable) >= length(columns) - 2L) {
      "; so are the others: if the file has a title above its headings, skip it, and check its decimal mark"
    }
  )
}
