#' Over-representation of gene sets
#'
#' Tests whether a signature holds more genes of each set than a random draw from the universe
#' would. Only genes of the universe count, each once.
#'
#' Give the expression matrix as the universe. Genes that go together are selected together, and with the
#' matrix the p-value allows for that. With names alone it is hypergeometric, and finds sets in noise.
#'
#' @inheritParams rank_genes
#' @param genes A signature: gene names, row indices named by gene, or a result that has `$genes`,
#'   from [resample_selection()], [select_signature()] or [find_subtypes()]. Or a list of signatures,
#'   such as a selection's `$sets`.
#' @param sets A named list of gene sets, as from [read_gmt()].
#' @param universe The expression data that the genes were selected from, or just its genes' names.
#' @param adjust A method of [adjust_p()], applied over the sets within each signature.
#' @param level A set is enriched where its adjusted p is at most this.
#' @param min_size A set with fewer genes in the universe is left out.
#' @param seed The seed of the random outcomes that measure co-expression.
#' @return A data frame with a row per signature and set, in the order of `sets` within each
#'   signature: `signature` (its name or number), `set`, `size` (of the set in the universe),
#'   `overlap`, `p_value`, `p_adjusted`, `log_p`, `signature_size` (in the universe),
#'   `n_enriched` (the signatures in which the set is enriched), `fold_enrichment`, `p_hypergeometric`
#'   and `genes` (the shared ones, with commas between them). A long one prints the rows with the
#'   least p, unless it was sorted.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 40, seed = 1)
#' genes <- rownames(cohort$x)
#' sets <- c(list(markers = genes[cohort$relevant]), split(genes, paste("random", 1:10)))
#' found <- enrich(resample_selection(cohort$x, cohort$subtype, top = 30, seed = 1), sets, cohort$x)
#' found
#' plot(found)
#' @export
enrich <- function(genes, sets, universe, adjust = "bh", level = 0.05, min_size = 0, seed = 1, values = "auto",
                   assay = NULL) {
  if (missing(universe)) {
    fail("universe: is needed, the matrix that the genes were selected from")
  }
  members <- as_gene_sets(sets)
  genes <- as_gene_lists(if (is.list(genes) && !is.object(genes)) genes else list(genes), "genes")
  options <- list(adjust = adjust, level = level, min_size = min_size, seed = as_seed(seed))
  if (isTRUE(NCOL(universe) > 1L)) {
    x <- judged(as_expression(universe, values, assay))
    universe <- rownames(x)
    result <- call_library("enrich_in_matrix", genes = as_name_sets(genes), sets = members, x = x, options = options)
  } else {
    is_named <- is.numeric(universe) && !is.null(names(universe))
    universe <- as_names(as_gene_list(if (is_named) names(universe) else universe, "universe:"))
    result <- call_library(
      "enrich", genes = as_name_sets(genes), sets = members, universe = universe, options = options
    )
  }
  if (2 * sum(result$signature_size) < sum(lengths(lapply(genes, unique)))) {
    message("Most of the genes are not in the universe, and do not count")
  }
  per_signature <- function(values) rep(values, each = length(sets))
  per_set <- function(values) rep(values, length(genes))
  signatures <- fill_names(names(genes), seq_along(genes))
  found <- as_table(c(
    list(
      signature = per_signature(if (anyDuplicated(signatures)) make.unique(signatures) else signatures),
      set = per_set(fill_names(names(sets), seq_along(sets))), size = per_set(result$size)
    ),
    result[c("overlap", "p_value", "p_adjusted", "log_p")],
    list(signature_size = per_signature(result$signature_size), n_enriched = per_set(result$n_enriched)),
    result[c("fold_enrichment", "p_hypergeometric")], list(genes = joined_names(result$shared, universe))
  ), "markerstat_enrichment")
  if (anyNA(found$p_value)) {
    found <- as_table(lapply(found, `[`, !is.na(found$p_value)), "markerstat_enrichment")
  }
  attr(found, "level") <- level
  found
}

# Each set's names as one text, made a position at a time, since most sets have few.
joined_names <- function(sets, names) {
  joined <- character(length(sets$sizes))
  starts <- cumsum(sets$sizes) - sets$sizes
  short <- which(sets$sizes > 0L & sets$sizes <= 4L)
  for (position in 1:4) {
    short <- short[sets$sizes[short] >= position]
    joined[short] <- paste0(joined[short], if (position > 1L) ", ", names[sets$members[starts[short] + position]])
  }
  for (set in which(sets$sizes > 4L)) {
    joined[set] <- paste(names[sets$members[starts[set] + seq_len(sets$sizes[set])]], collapse = ", ")
  }
  joined
}

as_gene_lists <- function(lists, argument) {
  for (entry in which(!vapply(lists, is.character, NA))) {
    place <- paste0(argument, ":", if (length(lists) > 1L) paste(" entry", entry))
    lists[[entry]] <- as_gene_list(lists[[entry]], place)
  }
  lists
}

# Numbers without names are identifiers, such as Entrez's.
as_gene_list <- function(genes, place) {
  if (inherits(genes, c("markerstat_selection", "markerstat_signature", "markerstat_subtypes"))) {
    genes <- genes$genes
    if (!is.character(genes)) {
      fail(place, " was selected from a matrix without gene names")
    }
  }
  if (is.null(genes)) {
    return(character())
  }
  if (inherits(genes, c("markerstat_ranking", "markerstat_markers"))) {
    fail(place, " ranks every gene; pass the selected ones, such as ranking$gene[ranking$rank <= 50]")
  }
  genes <- as_vector(genes)
  if (!is.character(genes) && !is.factor(genes) && !is.numeric(genes)) {
    fail(place, " must hold gene names, not ", class(genes)[1L])
  }
  if (is.numeric(not_statistics(genes, place)) && !is.null(names(genes))) index_names(genes, place) else genes
}

# Indices and identifiers are whole and positive.
not_statistics <- function(genes, place) {
  if (is.numeric(genes) && !is.null(names(genes)) && (!is_whole(genes) || any(genes < 1, na.rm = TRUE))) {
    fail(place, " holds a statistic for each gene; pass the names of the selected genes, such as names(p)[p < 0.05]")
  }
  genes
}

index_names <- function(genes, place) {
  if (!all_named(genes)) {
    message(place, " ", sum(!nzchar(as_names(names(genes)))), " row indices have no gene name, and do not count")
  }
  names(genes)
}

#' @export
print.markerstat_enrichment <- function(x, n = 10L, digits = 3L, ...) {
  table <- with_class(x, "data.frame")
  several <- length(unique(x[["signature"]])) > 1L
  if (nrow(x) > 2L * n && all(c("set", "p_value") %in% names(x))) {
    table <- table[!names(x) %in% c(
      "log_p", "signature_size", "p_hypergeometric", "genes", if (!several) c("signature", "n_enriched")
    )]
    table$set <- shorten(table$set, 41L)
  }
  if (is.character(table[["genes"]])) {
    table$genes <- shorten(table$genes, 25L)
  }
  keys <- list(if (is.null(x[["log_p"]])) x[["p_value"]] else x[["log_p"]])
  print_best(table, keys, n, if (several) "pairs of signature and set" else "sets", digits = digits, ...)
  invisible(x)
}
