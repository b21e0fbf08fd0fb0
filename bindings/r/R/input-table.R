# A table as it was downloaded, to a matrix of its samples.
expression_from_table <- function(x) {
  columns <- lapply(x, function(column) if (is.object(column)) plain_numbers(column) else column)
  columns <- columns[!is_padding(columns)]
  is_annotation <- annotation_columns(columns)
  genes <- if (.row_names_info(x) > 0L) row.names(x)
  naming <- naming_column(columns[is_annotation], is_annotation[1L], !is.null(genes))
  if (!is.na(naming)) {
    genes <- gene_names(columns[is_annotation][[naming]])
  }
  others <- names(columns)[is_annotation][setdiff(seq_len(sum(is_annotation)), naming)]
  columns <- columns[!is_annotation]
  if (length(columns) == 0L) {
    fail("x: has no column of values; if it was read from a file, check the separator, and skip any title")
  }
  if (length(others) > 0L) {
    message("Columns of x that are annotation, not samples, and are left out: ", some(others, 12L))
  }
  values <- unlist(columns, use.names = FALSE)
  attributes(values) <- list(dim = c(nrow(x), length(columns)), dimnames = list(genes, names(columns)))
  without_tallies(without_blank_rows(values))
}

matrix_as_table <- function(x) {
  table <- as_table(with_names(lapply(seq_len(ncol(x)), function(column) unname(x[, column])), colnames(x)))
  if (is.null(rownames(x))) table else `attr<-`(table, "row.names", rownames(x))
}

# A separator at the end of each line makes a column without heading or values.
is_padding <- function(columns) {
  is_empty <- vapply(columns, function(column) is.logical(column) && all(is.na(column)), NA)
  is_empty & grepl("^(X(\\.[0-9]+)?|V[0-9]+|\\.{3}[0-9]+)?$", names(columns))
}

# So do empty lines, and GEO's closing one, make rows.
without_blank_rows <- function(x) {
  rows <- if (!is.null(rownames(x))) which(is.na(x[, 1L]))
  rows <- rows[grepl("^(!|\\s*$)", as_names(rownames(x)[rows])) & rowSums(!is.na(x[rows, , drop = FALSE])) == 0]
  if (length(rows) > 0L) x[-rows, , drop = FALSE] else x
}

# HTSeq and STAR add rows for the reads that belong to no gene, and spreadsheets one for the total.
without_tallies <- function(x) {
  htseq <- c("no_feature", "ambiguous", "too_low_aQual", "not_aligned", "alignment_not_unique")
  star <- paste0("N_", c("unmapped", "multimapping", "noFeature", "ambiguous"))
  tallies <- c(htseq, paste0("__", htseq), star, "Total", "TOTAL", "total", "Grand Total")
  rows <- which(rownames(x) %in% tallies)
  if (length(rows) == 0L) {
    return(x)
  }
  message("Rows of x that are tallies, not genes, and are left out: ", some(rownames(x)[rows], 12L))
  x[-rows, , drop = FALSE]
}

# Which of the annotation columns names the genes. Row names yield only to a first column that could.
naming_column <- function(columns, starts_table, has_row_names) {
  could_name <- !is_heading(names(columns), "measure") & vapply(columns, function(column) {
    is_text(column) || is_whole(column)
  }, NA)
  if (has_row_names) {
    return(if (starts_table && could_name[1L] && !is_heading(names(columns)[1L], "description")) 1L else NA)
  }
  which(could_name)[1L]
}

# Numeric identifiers are written out: gene 100000 is not "1e+05".
gene_names <- function(column) {
  if (is.double(column) && !is.object(column)) sprintf("%.15g", column) else as.character(column)
}
