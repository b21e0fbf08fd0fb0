#' Judge rankers on data with a known truth
#'
#' Draws data sets from a model with k relevant genes, and scores each ranker by the share of them
#' in its top k.
#'
#' @inheritParams simulate_expression
#' @param model A result of [simulate_like()] or [simulate_expression()], or its `model`.
#' @param methods Rankers of [rank_genes()]; by default `"golub"`, `"welch"`, `"sam"`, `"wilcoxon"` and
#'   `"svm_rfe"`.
#' @param repeats The number of synthetic data sets.
#' @param samples The number of samples in each class; by default the model's.
#' @param ... Settings of the rankers, as for [rank_genes()].
#' @return A list of `recovery` (a share for each data set and method), `mean`, and `wins` (in how many
#'   data sets the row's method did better than the column's). `plot()` draws a box plot.
#' @examples
#' data <- simulate_expression(300, seed = 1)
#' study <- assess_rankers(data$model, c("golub", "wilcoxon", "svm_rfe"), repeats = 20, seed = 1)
#' study
#' plot(study)
#' @export
assess_rankers <- function(model, methods = NULL, repeats = 100, samples = NULL, label_noise = 0, seed = NULL, ...) {
  options <- list(
    methods = methods, ranking = ranker_settings(...), repeats = repeats, samples = samples, label_noise = label_noise,
    seed = as_seed(seed)
  )
  study <- call_library("assess_rankers", model = as_expression_model(model), options = options)
  methods <- study$methods
  result <- list(
    recovery = matrix(study$recovery, ncol = length(methods), dimnames = list(NULL, methods)),
    mean = with_names(study$mean, methods),
    wins = matrix(study$wins, length(methods), byrow = TRUE, dimnames = list(winner = methods, loser = methods))
  )
  with_class(result, "markerstat_recovery")
}

#' @export
print.markerstat_recovery <- function(x, ...) {
  cat("Mean share of the relevant genes recovered, over", nrow(x$recovery), "data sets:\n")
  print(round(x$mean, 3L))
  print(x$wins)
  invisible(x)
}

#' @export
plot.markerstat_recovery <- function(x, ...) {
  previous <- graphics::par(mar = c(5, label_lines(names(x$mean)), graphics::par("mar")[3L], 1))
  on.exit(graphics::par(previous))
  draw(graphics::boxplot, list(
    x = 100 * x$recovery[, order(x$mean), drop = FALSE], horizontal = TRUE, las = 1L, lty = 1L, pch = 20L,
    col = grDevices::adjustcolor(group_colours(1L), 0.4), xlab = "Relevant genes recovered (%)"
  ), ...)
  invisible(x)
}

#' Judge how realistic simulated data are
#'
#' Fits a model with [simulate_like()], and compares each two rankers on the real data and on
#' synthetic data sets, as [compare_rankings()] does. On realistic data they agree to the same extent.
#'
#' @inheritParams simulate_like
#' @inheritParams assess_rankers
#' @param top List sizes; by default 200 and 400, each at most half of the genes.
#' @return A list of
#'   * `points`: `first`, `second`, `repetition`, `measure` (`"overlap_200"`, `"overlap_400"` or `"l1"`),
#'     `real` and `synthetic`;
#'   * `distance`: the mean absolute difference, for overlap and for L1;
#'   * `dropped`: the samples and outcomes that had no partner.
#'
#'   `plot()` shows real against synthetic for each measure.
#' @examples
#' real <- simulate_cohort(genes = 1000, samples = 40, seed = 1)
#' study <- assess_realism(real$x, real$subtype, repeats = 2, seed = 1)
#' study
#' plot(study)
#' @export
assess_realism <- function(x, y, methods = NULL, repeats = 5, top = NULL, seed = NULL, values = "auto", assay = NULL,
                           ...) {
  x <- judged(as_expression(x, values, assay))
  y <- as_classes(y)
  options <- list(methods = methods, ranking = ranker_settings(...), repeats = repeats, top = top, seed = as_seed(seed))
  study <- call_library("assess_realism", x = x, y = y, options = options)
  study$measure <- ifelse(study$top > 0L, paste0("overlap_", study$top), "l1")
  result <- list(
    points = as_table(study[c("first", "second", "repetition", "measure", "real", "synthetic")]),
    distance = c(overlap = study$overlap_distance, l1 = study$l1_distance),
    dropped = report_dropped(study$dropped, x, y$samples)
  )
  with_class(result, "markerstat_realism")
}

#' @export
print.markerstat_realism <- function(x, ...) {
  cat(sprintf("Mean distance from the diagonal: %.1f points of overlap, %.3f of L1\n", x$distance[1L], x$distance[2L]))
  invisible(x)
}

#' @export
plot.markerstat_realism <- function(x, ...) {
  measures <- unique(x$points$measure)
  pairs <- factor(paste(x$points$first, "and", x$points$second))
  colours <- group_colours(nlevels(pairs))
  shapes <- rep_len(c(16L, 17L, 15L), nlevels(pairs))
  has_page <- prod(graphics::par("mfrow")) == 1L
  if (has_page) {
    previous <- graphics::par(mfrow = rev(grDevices::n2mfrow(length(measures) + 1L)), mar = c(4.5, 4.5, 3, 1))
    on.exit(graphics::par(previous))
  }
  for (measure in measures) {
    points <- x$points[x$points$measure == measure, ]
    pair <- pairs[x$points$measure == measure]
    limits <- if (measure == "l1") range(0, points$real, points$synthetic, finite = TRUE) else c(0, 100)
    draw(graphics::plot, list(
      x = points$synthetic, y = points$real, xlim = limits, ylim = limits, col = colours[pair],
      pch = shapes[pair], las = 1L, bty = "l", xlab = "Synthetic", ylab = "Real",
      main = if (measure == "l1") "L1 distance" else paste0("Overlap of the top ", sub("overlap_", "", measure), " (%)")
    ), ...)
    graphics::abline(0, 1, col = "grey50")
  }
  if (has_page) {
    graphics::par(mar = c(0, 0, 0, 0))
    graphics::plot.new()
  }
  graphics::legend(
    if (has_page) "center" else "bottomright", levels(pairs), col = colours, pch = shapes, title = "Rankers", bty = "n",
    cex = fitting_size(nlevels(pairs) + 2L, graphics::par("pin")[2L], if (has_page) 1 else 0.6)
  )
  invisible(x)
}
