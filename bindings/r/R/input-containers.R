# Bioconductor's containers, to a matrix and what their makers know about its values.
from_container <- function(x, values, assay) {
  if (inherits(x, "SummarizedExperiment")) {
    return(from_experiment(x, values, assay))
  }
  if (!is.null(assay)) {
    fail("assay: applies to a SummarizedExperiment, but x is a ", class(x)[1L])
  }
  if (inherits(x, "DGEList")) {
    from_dge_list(x)
  } else if (inherits(x, "EList")) {
    list(matrix = x$E, values = "as_is", weights = all_weights(x$weights, x$E))
  } else if (inherits(x, "ExpressionSet")) {
    list(matrix = Biobase::exprs(x))
  } else if (inherits(x, "DataFrame")) {
    list(matrix = as.data.frame(x, optional = TRUE))
  } else {
    list(matrix = if (isS4(x)) from_s4(x) else if (inherits(x, "integer64")) plain_numbers(x) else x)
  }
}

# The library reads compressed columns of doubles in place, so every sparse matrix becomes those.
from_s4 <- function(x) {
  if (is_sparse(x)) {
    x
  } else if (inherits(x, "sparseMatrix")) {
    Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x)
  } else {
    as.matrix(x)
  }
}

is_sparse <- function(x) {
  isS4(x) && inherits(x, "dgCMatrix")
}

# Factors that are all 1 have not been computed yet, and sizes that are the sums say nothing new.
from_dge_list <- function(x) {
  if (!is.null(x$offset)) {
    message("The offsets of x are not used; its library sizes and factors are")
  }
  sizes <- x$samples$lib.size
  factors <- if (any(x$samples$norm.factors != 1)) x$samples$norm.factors
  is_plain <- is.null(factors) && isTRUE(all(sizes == colSums(x$counts)))
  list(matrix = x$counts, values = "counts", library_sizes = if (!is_plain) sizes, factors = factors)
}

# limma also takes one weight for each sample, or for each gene.
all_weights <- function(weights, values) {
  if (is.null(weights) || identical(dim(weights), dim(values))) {
    return(weights)
  }
  if (!length(weights) %in% c(1L, dim(values))) {
    fail("x: has ", length(weights), " weights, for ", nrow(values), " genes in ", ncol(values), " samples")
  }
  matrix(weights, nrow(values), ncol(values), byrow = length(weights) == ncol(values))
}

from_experiment <- function(x, values, assay) {
  names <- SummarizedExperiment::assayNames(x)
  count <- length(SummarizedExperiment::assays(x, withDimnames = FALSE))
  if (is.null(assay)) {
    assay <- usual_assay(names, values)
    if (count > 1L) {
      message("Using the assay ", if (is.null(names)) 1L else dQuote(names[assay], FALSE), " of x; `assay` chooses")
    }
  }
  place <- if (is.character(assay)) match(assay, names) else match(assay, seq_len(count))
  if (length(place) != 1L || is.na(place)) {
    fail("assay: is ", some(assay), ", but x has ", count, " assays", if (!is.null(names)) ": ", some(names, 12L))
  }
  known <- list(matrix = from_s4(SummarizedExperiment::assay(x, place)), assay = names[place])
  # The size factors of DESeq2 and scran stand for the whole depth, so nothing is left for TMM.
  factors <- SummarizedExperiment::colData(x)[["sizeFactor"]]
  if (identical(known$assay, "counts") && is.numeric(factors) && !identical(values, "as_is")) {
    known$library_sizes <- factors / mean(factors) * sum(known$matrix, na.rm = TRUE) / ncol(x)
    known$factors <- rep(1, ncol(x))
  }
  known
}

# The log assay if there is one, else the counts, else the first.
usual_assay <- function(names, values) {
  logs <- if (!identical(values, "counts")) grep("^(log|vst|vsd|rlog)", names, ignore.case = TRUE)
  c(logs, which(names %in% "counts"), 1L)[1L]
}
