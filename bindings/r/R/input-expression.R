# Expression data as users have it, to a numeric matrix. A plain matrix is not copied.
as_expression <- function(x, values = "auto", assay = NULL) {
  known <- NULL
  if (is.object(x) && !is.data.frame(x)) {
    known <- from_container(x, values, assay)
    x <- known$matrix
    known$matrix <- NULL
  } else if (!is.null(assay)) {
    fail("assay: applies to a SummarizedExperiment, but x is a ", class(x)[1L])
  }
  x <- if (is.data.frame(x)) expression_from_table(x) else expression_from_matrix(x, is.null(known))
  if (!identical(values, "auto")) {
    known$values <- values
  }
  if (!is.null(known$assay)) {
    x <- `attr<-`(x, "markerstat_assay", known$assay)
  }
  known <- known[names(known) != "assay" & lengths(known) > 0L]
  if (length(known) > 0L) described(x, known) else x
}

# The glue passes this attribute on as the matrix's description. Setting it by a call copies nothing.
described <- function(x, known) {
  `attr<-`(x, "markerstat_description", known)
}

description <- function(x) {
  attr(x, "markerstat_description")
}

expression_from_matrix <- function(x, is_bare) {
  if (is_sparse(x)) {
    return(without_tallies(x))
  }
  if (!is.matrix(x)) {
    fail("x: must be a matrix or a data frame with genes in rows, not ", class(x)[1L])
  }
  if (is.character(x)) {
    fail("x: is a matrix of text; pass the data frame it came from, or put gene names in its row names")
  }
  # Identifiers, lengths and tallies of reads are whole, so one value clears most matrices.
  first <- x[1L]
  if (!is_bare || !is.numeric(first) || !isTRUE(first == round(first))) {
    return(x)
  }
  if (starts_with_annotation(x)) expression_from_table(matrix_as_table(x)) else without_tallies(x)
}

# For analyses whose results have no room to say it: settles what the values are, and tells of counts.
judged <- function(x) {
  known <- description(x)
  if (!is.null(known$values)) {
    return(x)
  }
  known$values <- report_counts(call_library("judge_values", x = x)$values, x)
  if (known$values == "counts") described(x, known) else x
}

report_counts <- function(values, x) {
  if (values == "counts" && is.null(description(x))) {
    message("x holds read counts, which are normalised by TMM and logged; values = \"as_is\" would keep them")
  }
  values
}

# What a result says of its input: whether it was taken as counts, and which assay was used.
input_notes <- function(values, x) {
  c(
    list(values = report_counts(values, x)),
    if (!is.null(attr(x, "markerstat_assay"))) list(assay = attr(x, "markerstat_assay"))
  )
}

print_input_notes <- function(notes) {
  if (!is.null(notes[["assay"]])) {
    cat("Assay: ", notes[["assay"]], "\n", sep = "")
  }
  if (identical(notes[["values"]], "counts")) {
    cat("Read counts were normalised and logged.\n")
  }
}

# The rows of a model's genes, in its order, if both sides have names.
with_genes <- function(x, genes) {
  if (is.null(genes) || is.null(rownames(x)) || identical(genes, rownames(x))) {
    return(x)
  }
  known <- list(values = call_library("judge_values", x = x)$values)
  x <- x[match_genes(genes, rownames(x), "the model", "x"), , drop = FALSE]
  if (known$values == "counts") described(x, known) else x
}
