# Expression data as users have it, to a numeric matrix. A plain matrix is not copied.
as_expression <- function(x) {
  if (isS4(x)) {
    x <- expression_from_container(x)
  }
  if (is.list(x) && is.data.frame(x)) {
    return(expression_from_table(x))
  }
  if (!is.matrix(x)) {
    fail("x: must be a matrix or a data frame with genes in rows, not ", class(x)[1L])
  }
  if (is.character(x)) {
    fail("x: is a matrix of text; pass the data frame it came from, or put gene names in its row names")
  }
  if (is_gene_column(dimnames(x)[[2L]][1L])) {
    genes <- gene_names(x[, 1L])
    x <- x[, -1L, drop = FALSE]
    rownames(x) <- genes
  }
  x
}

expression_from_container <- function(x) {
  if (inherits(x, "ExpressionSet")) {
    Biobase::exprs(x)
  } else if (inherits(x, "SummarizedExperiment")) {
    as.matrix(SummarizedExperiment::assay(x))
  } else {
    as.matrix(x)
  }
}

expression_from_table <- function(x) {
  genes <- if (.row_names_info(x) > 0L) row.names(x)
  columns <- as.list(x)
  first <- if (length(columns) > 0L) columns[[1L]]
  if (is.character(first) || is.factor(first) || is_gene_column(names(x)[1L]) || starts_with_row_names(columns)) {
    genes <- gene_names(first)
    columns <- without_entrez(columns[-1L])
  }
  if (length(columns) == 0L) {
    fail("x: has no column of values; if it was read from a file, check the separator")
  }
  usable <- vapply(columns, is_value_column, NA)
  if (!all(usable)) {
    explain_column(columns[!usable][1L])
  }
  values <- unlist(columns, use.names = FALSE)
  attributes(values) <- list(dim = c(nrow(x), length(columns)), dimnames = list(genes, names(columns)))
  values
}

is_gene_column <- function(name) {
  length(name) == 1L && match(tolower(name), c("gene", "id", "entrez_gene_id"), 0L) > 0L
}

# write.csv() leaves the row names without a heading, and read.csv() calls them X.
starts_with_row_names <- function(columns) {
  is_whole <- function(column) is.numeric(column) && all(column == round(column), na.rm = TRUE)
  first <- if (isTRUE(names(columns)[1L] %in% c("X", ""))) columns[[1L]]
  if (!is_whole(first) || anyNA(first) || anyDuplicated(first) > 0L) {
    return(FALSE)
  }
  is_ambiguous <- all(vapply(columns[-1L], is_whole, NA))
  if (is_ambiguous) {
    message("The first column of x is taken as a sample; if it names the genes, call it \"gene\"")
  }
  !is_ambiguous
}

# cBioPortal's files have a second identifier after the symbol.
without_entrez <- function(columns) {
  is_entrez <- tolower(names(columns)) %in% "entrez_gene_id"
  if (any(is_entrez)) {
    message("The column ", names(columns)[is_entrez][1L], " of x is no sample, and is left out")
  }
  columns[!is_entrez]
}

# Numeric identifiers are written out: gene 100000 is not "1e+05".
gene_names <- function(column) {
  if (is.double(column) && !is.object(column)) sprintf("%.15g", column) else as.character(column)
}

is_value_column <- function(column) {
  (is.numeric(column) || is.logical(column)) && is.null(dim(column)) && !inherits(column, "integer64")
}

explain_column <- function(column) {
  text <- as.character(column[[1L]])
  row <- which(!is.na(text) & is.na(suppressWarnings(as.numeric(text))))[1L]
  fail(
    "x: column \"", names(column), "\" is ", class(column[[1L]])[1L], ", not numeric",
    if (!is.na(row)) paste0(": row ", row, " holds \"", text[row], "\""),
    "; only the first column may hold text"
  )
}

# The rows of a model's genes, in its order, if both sides have names.
with_genes <- function(x, genes) {
  if (is.null(genes) || is.null(rownames(x)) || identical(genes, rownames(x))) {
    return(x)
  }
  x[match_genes(genes, rownames(x), "x"), , drop = FALSE]
}
