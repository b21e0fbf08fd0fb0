#' Score gene sets in each sample
#'
#' A set's score is the sum of its genes' z-scores over the root of their number (Lee et al. 2008). Any
#' ranker, design or survival outcome then tests pathways as it would genes. A missing value counts as
#' average, and of rows that share a name the first is used.
#'
#' @inheritParams rank_genes
#' @inheritParams enrich
#' @param min_size A set with fewer genes that are in `x` and vary is left out.
#' @return A matrix with a row for each set and a column for each sample.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 40, seed = 1)
#' genes <- rownames(cohort$x)
#' sets <- split(genes[cohort$relevant], cohort$model$marks)
#' sets$other <- genes[-cohort$relevant][1:30]
#' rank_genes(score_sets(cohort$x, sets), cohort$subtype)
#' @export
score_sets <- function(x, sets, min_size = 1, values = "auto", assay = NULL) {
  x <- judged(as_expression(x, values, assay))
  found <- call_library("score_sets", x = x, sets = as_gene_sets(sets), options = list(min_size = min_size))
  if (length(found$sets) < length(sets)) {
    message("Sets with too few genes in x, left out: ", length(sets) - length(found$sets), " of ", length(sets))
  }
  labels <- as.character(fill_names(names(sets), seq_along(sets)))[found$sets]
  matrix(found$scores, length(labels), byrow = TRUE, dimnames = list(labels, colnames(x)))
}

as_gene_sets <- function(sets) {
  if (!is.list(sets) || is.data.frame(sets)) {
    fail("sets: must be a list of gene sets, not ", class(sets)[1L])
  }
  as_name_sets(as_gene_lists(sets, "sets"))
}

#' Read gene sets from a GMT file
#'
#' Each line holds a set's name, a description and its genes, separated by tabs. A weight after a
#' gene's name, as in `TP53,1.0`, is left out.
#'
#' @param path The file, which may be compressed.
#' @return A named list of gene names, in the order of the file.
#' @examples
#' path <- tempfile(fileext = ".gmt")
#' writeLines(c("growth\tan example\tMYC\tCCND1", "repair\t\tTP53\tBRCA1\tATM"), path)
#' read_gmt(path)
#' @export
read_gmt <- function(path) {
  if (!is.character(path) || length(path) != 1L || !utils::file_test("-f", path)) {
    fail("path: must name one file that exists, not ", some(path))
  }
  lines <- sub("^\ufeff", "", readLines(path, warn = FALSE, encoding = "UTF-8"), useBytes = TRUE)
  Encoding(lines) <- if (all(validUTF8(lines))) "UTF-8" else "latin1"
  filled <- grepl("[^[:space:]]", lines)
  bad <- which(filled & !grepl("^[^\t]+\t", lines))
  if (length(bad) > 0L) {
    fail("path: line ", bad[1L], " does not start with a name and a tab")
  }
  fields <- strsplit(gsub(" +\t *|\t +| +$", "\t", lines[filled], perl = TRUE), "\t", fixed = TRUE)
  # Enrichr's libraries give each gene a weight, as in "TP53,1.0".
  genes <- lapply(
    fields,
    function(line) sub(",-?[0-9.]+([eE][-+]?[0-9]+)?$", "", line[nzchar(line) & seq_along(line) > 2L], perl = TRUE)
  )
  with_names(genes, vapply(fields, `[`, "", 1L))
}
