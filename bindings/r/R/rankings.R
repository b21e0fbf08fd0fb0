#' Compare and combine rankings
#'
#' `compare_rankings()` compares each two rankings, `ranking_stability()` measures how much all of
#' them agree, and `aggregate_rankings()` orders the genes by mean rank.
#'
#' @param rankings A named list of results of [rank_genes()] on the same genes, or of vectors of
#'   relevance (not negative; larger is better). Genes in another order are matched by name.
#' @param top List sizes. By default 200 and 400, and for `ranking_stability()` a ladder from 5 to 1,000.
#' @return `compare_rankings()`: a data frame of `first`, `second`, `top`, `overlap` (the percentage
#'   of genes common to the two lists) and `l1` (the distance, 0 to 2, between the relevances scaled
#'   to sum 1). `plot()` shows the overlaps at one size.
#'
#'   `ranking_stability()`: a data frame of `top`, `nogueira` with its `lower` and `upper` limit,
#'   `canberra` (0 for equal lists, 1 for random ones) and `spearman`, the mean correlation of the
#'   whole rankings. `plot()` shows stability against list size.
#'
#'   `aggregate_rankings()`: a data frame of `gene`, `mean_rank` and `rank`.
#' @examples
#' cohort <- simulate_cohort(genes = 1000, samples = 30, effect = 1, seed = 1)
#' methods <- c(golub = "golub", sam = "sam", wilcoxon = "wilcoxon", svm_rfe = "svm_rfe")
#' rankings <- lapply(methods, function(method) rank_genes(cohort$x, cohort$subtype, method))
#' plot(compare_rankings(rankings, top = 50))
#' plot(ranking_stability(rankings))
#' head(aggregate_rankings(rankings))
#' @export
compare_rankings <- function(rankings, top = NULL) {
  relevance <- as_relevance(rankings)
  pairs <- call_library("compare_rankings", relevance = relevance, top = top)
  pairs[1:2] <- lapply(pairs[1:2], function(column) colnames(relevance)[column])
  as_table(pairs, "markerstat_agreement")
}

#' @rdname compare_rankings
#' @export
ranking_stability <- function(rankings, top = NULL) {
  relevance <- as_relevance(rankings)
  table <- call_library("ranking_stability", relevance = relevance, top = top)
  table$spearman <- rep(table$spearman, length(table$top))
  as_table(table, "markerstat_ranking_stability")
}

#' @rdname compare_rankings
#' @export
aggregate_rankings <- function(rankings) {
  relevance <- as_relevance(rankings)
  as_table(c(gene_column(relevance), call_library("aggregate_rankings", relevance = relevance)))
}

# A gene in each row and a ranking in each column.
as_relevance <- function(rankings) {
  if (!is.list(rankings) || inherits(rankings, "markerstat_ranking") || length(rankings) < 2L) {
    fail("rankings: must be a list of two or more rankings")
  }
  labels <- make.unique(fill_names(names(rankings), as.character(seq_along(rankings))))
  columns <- .mapply(relevance_vector, list(rankings, labels), NULL)
  first <- columns[[1L]]
  relevance <- unlist(.mapply(align_genes, list(columns, labels), list(first = first)), use.names = FALSE)
  attributes(relevance) <- list(dim = c(length(first), length(columns)), dimnames = list(names(first), labels))
  relevance
}

relevance_vector <- function(ranking, label) {
  if (is.data.frame(ranking) && is.numeric(ranking$relevance)) {
    # Sorting a data frame keeps its row numbers, which tell genes of one name apart.
    rows <- attr(ranking, "row.names")
    rows <- if (is.integer(rows)) order(rows) else seq_along(rows)
    return(with_names(ranking$relevance[rows], ranking$gene[rows]))
  }
  if (!is.numeric(ranking)) {
    fail("rankings: \"", label, "\" is neither a result of rank_genes() nor a vector of relevance")
  }
  ranking
}

align_genes <- function(values, label, first) {
  if (length(values) != length(first)) {
    fail("rankings: \"", label, "\" has ", length(values), " genes, but the first has ", length(first))
  }
  if (is.null(names(values)) || is.null(names(first))) {
    return(values)
  }
  values[match_genes(names(first), names(values), "the first ranking", "rankings")]
}

#' @export
plot.markerstat_agreement <- function(x, top = x$top[1L], ...) {
  need_columns(x, c("first", "second", "top", "overlap"))
  if (!top %in% x$top) {
    fail("top: is ", top, ", but the sizes compared are ", toString(unique(x$top)))
  }
  pairs <- x[x$top == top, ]
  methods <- unique(c(pairs$first, pairs$second))
  count <- length(methods)
  overlap <- matrix(NA_real_, count, count, dimnames = list(methods, methods))
  overlap[cbind(pairs$first, pairs$second)] <- overlap[cbind(pairs$second, pairs$first)] <- pairs$overlap
  previous <- graphics::par(mar = c(label_lines(methods), label_lines(methods), 3, 1))
  on.exit(graphics::par(previous))
  draw(graphics::image, list(
    x = seq_len(count), y = seq_len(count), z = overlap[, count:1], zlim = c(0, 100), axes = FALSE, xlab = "",
    ylab = "",
    col = grDevices::hcl.colors(50L, "Blues", rev = TRUE), main = paste("Genes in common among the top", top, "(%)")
  ), ...)
  graphics::axis(1L, seq_len(count), methods, tick = FALSE, las = 2L)
  graphics::axis(2L, count:1, methods, tick = FALSE, las = 1L)
  graphics::text(row(overlap), count + 1L - col(overlap), round(overlap), col = ifelse(overlap > 55, "white", "black"))
  invisible(x)
}

#' @export
plot.markerstat_ranking_stability <- function(x, ...) {
  need_columns(x, c("top", "nogueira", "canberra"))
  table <- x[order(x$top), ]
  colours <- group_colours(2L)
  draw(graphics::plot, list(
    x = NA, xlim = range(table$top), ylim = range(0, 1, table$lower, finite = TRUE), log = "x", las = 1L, bty = "l",
    xlab = "List size", ylab = "Stability"
  ), ...)
  band <- grDevices::adjustcolor(colours[1L], 0.18)
  graphics::polygon(c(table$top, rev(table$top)), c(table$lower, rev(table$upper)), col = band, border = NA)
  graphics::matlines(
    table$top, cbind(table$nogueira, 1 - table$canberra), type = "o", pch = 16L, lty = 1L, col = colours
  )
  graphics::legend("bottomright", c("Nogueira", "1 - Canberra"), col = colours, lty = 1L, pch = 16L, bty = "n")
  invisible(x)
}
