#' Over-representation of gene sets
#'
#' Tests whether a signature holds more genes of each set than a random draw from the universe
#' would. Only genes of the universe count, each once.
#'
#' @param genes A signature: gene names, row indices named by gene, or a result that has `$genes`,
#'   from [resample_selection()], [select_signature()] or [find_subtypes()]. Or a list of signatures,
#'   such as a selection's `$sets`.
#' @param sets A named list of gene sets, as from [read_gmt()].
#' @param universe The genes that could have been selected: usually the row names of the matrix.
#' @param adjust A method of [adjust_p()], applied over the sets within each signature.
#' @param level A set is enriched where its adjusted p is at most this.
#' @return A data frame with a row per signature and set, in the order of `sets` within each
#'   signature: `signature` (its name or number), `set`, `size` (of the set in the universe),
#'   `overlap`, `p_value`, `p_adjusted`, `log_p`, `signature_size` (in the universe) and
#'   `n_enriched` (the signatures in which the set is enriched). A long one prints the rows with the
#'   least p, unless it was sorted.
#' @examples
#' universe <- paste0("g", 1:500)
#' sets <- list(growth = universe[1:30], repair = universe[31:60], transport = universe[61:150])
#' found <- enrich(list(early = universe[1:20], late = universe[21:45]), sets, universe)
#' found
#' plot(found)
#' @export
enrich <- function(genes, sets, universe, adjust = "bh", level = 0.05) {
  if (missing(universe)) {
    fail("universe: is needed, the genes that could have been selected")
  }
  if (!is.list(sets) || is.data.frame(sets)) {
    fail("sets: must be a list of gene sets, not ", class(sets)[1L])
  }
  genes <- as_gene_lists(if (is.list(genes) && !is.object(genes)) genes else list(genes), "genes")
  result <- call_library(
    "enrich", genes = as_name_sets(genes), sets = as_name_sets(as_gene_lists(sets, "sets")),
    universe = as_names(as_gene_list(if (is.numeric(universe) && !is.null(names(universe))) names(universe) else universe, "universe:")), options = list(adjust = adjust, level = level)
  )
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
    list(signature_size = per_signature(result$signature_size), n_enriched = per_set(result$n_enriched))
  ), "markerstat_enrichment")
  attr(found, "level") <- level
  found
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
    table <- table[!names(x) %in% c("log_p", "signature_size", if (!several) c("signature", "n_enriched"))]
    table$set <- shorten(table$set, 41L)
  }
  keys <- list(if (is.null(x[["log_p"]])) x[["p_value"]] else x[["log_p"]])
  print_best(table, keys, n, if (several) "pairs of signature and set" else "sets", digits = digits, ...)
  invisible(x)
}

#' Plot pathway by signature
#'
#' Draws a dot for each set and signature that overlap. Its area is the overlap, and it is coloured
#' by the adjusted p where the set is enriched. The right margin counts those signatures.
#'
#' @param x A result of [enrich()], or some of its rows.
#' @param top How many sets to show: those enriched most often, then those with the least p.
#' @param level A set is enriched where its adjusted p is at most this; by default as in [enrich()].
#' @param ... Graphical arguments, such as `main`.
#' @return `x`, invisibly.
#' @export
plot.markerstat_enrichment <- function(x, top = 20, level = attr(x, "level"), ...) {
  need_columns(x, c("signature", "set", "overlap", "p_adjusted", "log_p"))
  if (nrow(x) == 0L) {
    fail("x: has no rows")
  }
  level <- c(level, formals(enrich)$level)[1L]
  enriched <- x$p_adjusted <= level
  counts <- tapply(enriched, x$set, sum)
  sets <- rev(utils::head(names(counts)[order(-counts, tapply(x$log_p, x$set, min))], top))
  signatures <- unique(x$signature)
  labels <- ifelse(nchar(sets) > 45L, paste0(substr(sets, 1L, 42L), "..."), sets)
  previous <- graphics::par(mar = c(label_lines(signatures) + 1, label_lines(labels), 4, 4))
  on.exit(graphics::par(previous))
  draw(graphics::plot, list(
    x = NA, xlim = c(0.5, length(signatures) + 0.5), ylim = c(0.5, length(sets) + 0.5), axes = FALSE,
    xlab = "", ylab = "", xaxs = "i", yaxs = "i"
  ), ...)
  graphics::abline(h = seq_along(sets), v = seq_along(signatures), col = "grey92")
  graphics::box(col = "grey60")
  graphics::mtext(signatures, 1L, 0.5, at = seq_along(signatures), las = 2L, cex = 0.8)
  graphics::mtext(labels, 2L, 0.5, at = seq_along(sets), las = 1L, cex = 0.7)
  graphics::mtext(counts[sets], 4L, 0.5, at = seq_along(sets), las = 1L, cex = 0.8)
  graphics::mtext("Signatures enriched", 4L, 2.2, cex = 0.8)

  bounds <- level * c(1, 1e-2, 1e-4)
  colours <- c("white", grDevices::hcl.colors(5L, "Blues 3")[3:1])
  shown <- x[x$set %in% sets & x$overlap > 0L, ]
  graphics::points(
    match(shown$signature, signatures), match(shown$set, sets), pch = 21L, col = "grey40",
    cex = 2.5 * sqrt(shown$overlap / max(1L, shown$overlap)),
    bg = colours[1L + rowSums(outer(shown$p_adjusted, bounds, "<="))]
  )
  graphics::legend(
    "bottomright", legend = c(paste("adjusted p >", level), paste("<=", bounds)), pch = 21L, pt.bg = colours,
    col = "grey40", pt.cex = 1.5, horiz = TRUE, text.width = NA, bty = "n", inset = c(0, 1), xpd = NA, cex = 0.7
  )
  invisible(x)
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
  genes <- lapply(fields, function(line) sub(",-?[0-9.]+([eE][-+]?[0-9]+)?$", "", line[nzchar(line) & seq_along(line) > 2L], perl = TRUE))
  with_names(genes, vapply(fields, `[`, "", 1L))
}
