#' Pool data sets across species
#'
#' Matches genes through a table of orthologues, standardises each gene within each data set, and
#' puts the data sets side by side. Of the rows that share a gene name, the most variable is used.
#'
#' Standardising removes every shift between data sets, so they should hold similar mixes of subtypes.
#'
#' @param datasets A list of two or more expression matrices or tables, with gene names.
#' @param species The species of each data set; several may share one.
#' @param orthologs A data frame with a column per species, named as the species or with it as a
#'   word, such as `human_symbol`. Of several such columns, a data set takes the one that knows most
#'   of its genes. Not needed within one species.
#' @param one_to_one Whether to leave out genes that have several partners in the table; otherwise
#'   each pairing gives a row.
#' @param values,assay As for [rank_genes()]; `values` may have an entry for each data set.
#' @return A list of
#'   * `x`: the z-scores of the genes that all data sets have, named and ordered as in the first. If
#'     data sets share a sample name, every name gets its source in front;
#'   * `source`: a factor of each sample's data set, by its name in `datasets`, else by its species;
#'   * `species`: a factor of each sample's species;
#'   * `genes`: a data frame of each row's gene in each data set;
#'   * `values`: for each data set, whether it was taken as `"counts"` or `"as_is"`.
#' @examples
#' human <- rbind(TP53 = c(h1 = 1, h2 = 2, h3 = 6), MYC = c(4, 3, 1))
#' mouse <- rbind(Myc = c(m1 = 20, m2 = 10), Trp53 = c(7, 9))
#' orthologs <- data.frame(human = c("TP53", "MYC"), mouse = c("Trp53", "Myc"))
#' merge_species(list(human, mouse), c("human", "mouse"), orthologs)$x
#' @export
merge_species <- function(datasets, species = names(datasets), orthologs = NULL, one_to_one = TRUE, values = "auto",
                          assay = NULL) {
  if (!is.list(datasets) || is.data.frame(datasets)) {
    fail("datasets: must be a list of matrices, not ", class(datasets)[1L])
  }
  hint <- if (missing(species) && !is.null(species)) {
    "the list's names were taken as species; if they are not, set `species`"
  }
  species <- as.character(by_sample(species, names(datasets), "species", "datasets"))
  values <- rep_len(by_sample(values, names(datasets), "values", "datasets"), length(datasets))
  datasets[] <- lapply(seq_along(datasets), function(set) {
    tryCatch(as_expression(datasets[[set]], values[set], assay), markerstat_error = function(error) {
      fail("datasets: data set ", set, substring(conditionMessage(error), nchar(error$argument) + 1L))
    })
  })
  result <- with_hint(call_library(
    "merge_species", datasets = datasets, species = species, orthologs = as_orthologs(orthologs),
    options = list(one_to_one = one_to_one)
  ), hint, arguments = c("species", if (is.null(orthologs)) "orthologs"))
  sources <- make.unique(fill_names(names(datasets), species))
  if (any(result$read_as == "counts" & values == "auto")) {
    message(
      "Data sets of read counts, which are normalised by TMM and logged: ", some(sources[result$read_as == "counts"])
    )
  }
  if (4 * result$genes < min(vapply(datasets, nrow, 0L))) {
    message("Only ", result$genes, " genes are in all data sets; check the species and the gene names")
  }
  rows <- matrix(result$rows, result$genes)
  genes <- lapply(seq_along(datasets), function(set) rownames(datasets[[set]])[rows[, set]])
  attributes(result$values) <- list(
    dim = c(result$genes, length(result$source)), dimnames = list(genes[[1L]], pooled_samples(datasets, sources))
  )
  with_class(list(
    x = result$values, source = factor(sources[result$source], sources),
    species = factor(species[result$source], unique(species)), genes = as_table(with_names(genes, sources)),
    values = with_names(result$read_as, sources)
  ), "markerstat_merged")
}

as_orthologs <- function(orthologs) {
  if (is.null(orthologs)) {
    return(NULL)
  }
  if (is.matrix(orthologs)) {
    orthologs <- as.data.frame(orthologs)
  }
  if (!is.list(orthologs)) {
    fail("orthologs: must be a data frame with a column per species, not ", class(orthologs)[1L])
  }
  as_name_sets(orthologs)
}

# Samples without names are called by their source and number.
pooled_samples <- function(datasets, sources) {
  counts <- vapply(datasets, ncol, 0L)
  prefix <- paste0(rep(sources, counts), ".")
  given <- unlist(lapply(datasets, function(x) fill_names(colnames(x), character(ncol(x)))), use.names = FALSE)
  samples <- fill_names(given, paste0(prefix, sequence(counts)))
  if (anyDuplicated(samples)) make.unique(paste0(prefix, fill_names(given, sequence(counts)))) else samples
}

#' @export
print.markerstat_merged <- function(x, ...) {
  cat(nrow(x$x), "genes in", ncol(x$x), "samples:\n")
  print(table(x$source, dnn = NULL))
  invisible(x)
}
