#' Find subtypes and compare their survival
#'
#' Standardises some genes, clusters the samples, and compares the clusters' survival if there is any.
#'
#' With neither `y` nor `genes`, the most variable genes are used. With `y` alone, they are chosen by this
#' cohort's survival, and the p-value comes from permuting the whole procedure.
#' Given genes must have been chosen without this cohort's survival. A signature
#' or selection that was trained on it is refused; bare names or indices cannot be checked so.
#'
#' @inheritParams cluster_tree
#' @param x Expression data with genes in rows; see [markerstat].
#' @param y A `Surv` object, or `NULL`. Samples without follow-up are clustered, and left out of the curves
#'   and the test only.
#' @param genes Gene names, row indices, or a result of [select_signature()], [resample_selection()] or
#'   this function. A name selects every row that has it.
#' @param k The number of subtypes.
#' @param method `"kmeans"`, or `"tree"` for the cut of a tree. `"auto"` is k-means unless you give a `linkage`,
#'   or a metric other than Pearson, cosine or Euclidean.
#' @param most_variable With neither `y` nor `genes`: how many genes are used.
#' @param top,permutations Without `genes`: how many are chosen, and how often the procedure is permuted.
#' @param random_sets With `genes`: how many random sets of their size they are compared with.
#' @param seed A whole number, or `NULL` to draw one from R's random stream for permutations or random sets.
#' @return A list of
#'   * `cluster`: each sample's subtype;
#'   * `tree`: the `hclust` of the samples, in which each subtype is a branch; for k-means up to 5,000;
#'   * `outliers`: the samples that shaped no subtype, and joined the nearest;
#'   * `model`: what [predict()][predict.markerstat_subtypes] assigns new samples by;
#'   * `curves`, `medians`, `entries`, `conf_type`, `conf_level`: as from [kaplan_meier()];
#'   * `test`: as from [logrank()];
#'   * `genes`, `absent`, `constant`: the genes used, those that `x` lacks, and those left out
#'     because they do not vary;
#'   * `p_random`: the share of the `random_sets` that separate survival as well, or `NA`;
#'   * `dropped`: the samples and outcomes that had no partner;
#'   * `values`: whether `x` was taken as `"counts"` or `"as_is"`.
#' @examplesIf requireNamespace("survival", quietly = TRUE)
#' discovery <- simulate_cohort(genes = 1000, samples = 80, seed = 1)
#' validation <- simulate_cohort(samples = 150, model = discovery$model, seed = 2)
#' signature <- select_signature(discovery$x, discovery$subtype, seed = 1)
#' follow_up <- survival::Surv(validation$time, validation$event)
#' subtypes <- find_subtypes(validation$x, follow_up, signature)
#' subtypes
#' plot(subtypes)
#' @export
find_subtypes <- function(x, y = NULL, genes = NULL, k = 2, metric = "pearson", linkage = "complete", top = 50,
                          permutations = 999, random_sets = 0, seed = NULL, values = "auto", assay = NULL,
                          method = "auto", most_variable = 1000) {
  x <- as_expression(x, values, assay)
  y <- if (!is.null(y)) from_surv(y)
  is_discovery <- is.null(genes) && !is.null(y)
  options <- list(
    k = k, metric = metric, linkage = linkage, top = top, permutations = permutations, random_sets = random_sets,
    seed = if (is_discovery || !isTRUE(random_sets == 0)) as_seed(seed) else seed,
    trained_on = trained_on(genes), most_variable = most_variable,
    method = if (missing(method) & !missing(linkage)) "tree" else method
  )
  genes <- as_some_genes(genes, x)
  analysis <- if (is_discovery) "discover_subtypes" else "find_subtypes"
  found <- call_library(analysis, x = x, y = y, genes = genes, options = options)
  result <- list(
    cluster = with_names(found$cluster, colnames(x)),
    tree = if (length(found$tree$order) > 0L) as_hclust(found$tree, colnames(x), linkage, metric),
    genes = name_or_index(rownames(x), found$genes),
    absent = as.character(genes$names[found$absent]),
    constant = name_or_index(rownames(x), found$constant),
    outliers = name_or_index(colnames(x), found$outliers),
    model = found$model
  )
  result <- c(result, input_notes(found$values, x))
  if (is.null(y)) {
    return(with_class(result, "markerstat_subtypes"))
  }
  curves <- present_curves(found$curves, list(codes = found$cluster))
  result <- c(result, curves[c("curves", "medians", "entries")], list(
    conf_type = "log", conf_level = 0.95, test = as_htest(found$test), p_random = found$p_random,
    random_sets = random_sets, dropped = report_dropped(found$dropped, x, y$samples)
  ))
  if (is_discovery) {
    result$test$method <- paste("Log-rank test, with selection and clustering permuted", permutations, "times")
  }
  with_class(result, c("markerstat_subtypes", "markerstat_curves"))
}

# What recognises the patients that these genes were chosen on, if that is known.
trained_on <- function(genes) {
  if (inherits(genes, "markerstat_subtypes")) genes$model$trained_on else if (is.list(genes)) genes[["trained_on"]]
}

as_some_genes <- function(genes, x) {
  genes <- if (!is.null(genes)) as_genes(genes, x)
  if (!is.null(genes) && length(genes[[1L]]) == 0L) {
    fail("genes: is empty")
  }
  genes
}

as_genes <- function(genes, x) {
  if (inherits(genes, c("markerstat_selection", "markerstat_signature", "markerstat_subtypes"))) {
    among <- max(length(genes$frequency), genes$model$n_genes)
    if (is.numeric(genes$genes) && among != nrow(x)) {
      fail("genes: were chosen among ", among, " unnamed genes, but x has ", nrow(x))
    }
    genes <- genes$genes
  }
  genes <- by_own_names(not_statistics(as_vector(genes), "genes:"), rownames(x))
  if (is.character(genes) || is.factor(genes)) {
    list(names = as.character(genes))
  } else if (is.numeric(genes)) {
    beyond <- gene_names(genes[which(genes > nrow(x))])
    if (any(beyond %in% rownames(x))) {
      fail(
        "genes: numbers are row indices, but x has ", nrow(x), " rows and a gene called ",
        intersect(beyond, rownames(x))[1L], "; pass identifiers with as.character()"
      )
    }
    list(rows = genes)
  } else {
    fail("genes: must be gene names, row indices or a signature, not ", class(genes)[1L])
  }
}

# A set from another matrix has that one's row numbers, so its names decide, if each has one.
by_own_names <- function(genes, rows) {
  is_foreign <- is.numeric(genes) && all_named(genes) && any(names(genes) %in% rows) &&
    !identical(names(genes), rows[abs(genes)])
  if (is_foreign) names(genes) else genes
}

#' @export
print.markerstat_subtypes <- function(x, ...) {
  cat(max(x$cluster), "subtypes of", length(x$cluster), "samples, on", length(x$genes), "genes\n")
  if (length(x$absent) > 0L) {
    cat("Absent genes: ", length(x$absent), " (", some(x$absent), ")\n", sep = "")
  }
  print_outliers(x$outliers)
  print_input_notes(x)
  print_log_offset(x$model$log_offset)
  if (is.null(x$test)) {
    cat("Sizes: ", some(tabulate(x$cluster), 12L), "\n", sep = "")
    return(invisible(x))
  }
  NextMethod()
  cat(x$test$method, ": p ", test_p_text(x$test), "\n", sep = "")
  if (isTRUE(x$p_random > 0)) {
    cat("Against random gene sets: p ", p_text(x$p_random, x$random_sets), "\n", sep = "")
  }
  invisible(x)
}

print_log_offset <- function(offset) {
  if (isTRUE(offset > 0)) {
    cat("The values were not logged, so log2(value + ", offset, ") was clustered.\n", sep = "")
  }
}

print_outliers <- function(outliers) {
  if (length(outliers) > 0L) {
    cat("Outliers, which shaped no cluster: ", length(outliers), " (", some(outliers), ")\n", sep = "")
  }
}

#' @export
plot.markerstat_subtypes <- function(x, ...) {
  if (!is.null(x$test)) {
    return(NextMethod())
  }
  # Without survival there are the subtypes' means, on the genes that tell them apart best.
  means <- matrix(x$model$scale$profiles, length(x$genes), dimnames = list(x$genes, seq_len(max(x$cluster))))
  best <- apply(means, 2L, function(own) utils::head(order(-own), 40L %/% ncol(means) + 1L))
  means <- means[unique(c(best)), , drop = FALSE]
  scale <- list(
    colours = grDevices::hcl.colors(64L, "Blue-Red 3"), limits = c(-1, 1) * ceiling(max(abs(means))),
    title = "Mean z-score"
  )
  draw_heatmap(means, cluster_tree(means, "euclidean"), list(subtype = seq_len(ncol(means))), scale, ...)
  invisible(x)
}

#' Assign new patients to subtypes
#'
#' Each sample goes to the subtype with the nearest mean. Genes and scales are treated as
#' [for signatures][predict.markerstat_signature].
#'
#' @inheritParams predict.markerstat_signature
#' @param object A result of [find_subtypes()] or [consensus_clusters()].
#' @param type `"class"`, or `"probability"` for how sure each assignment is.
#' @param ... Further arguments of [predict.markerstat_signature()], such as `scale`.
#' @return Each sample's cluster as a whole number, or a matrix of samples by clusters.
#' @examples
#' first <- simulate_cohort(genes = 300, samples = 60, seed = 1)
#' new <- simulate_cohort(samples = 4, model = first$model, seed = 2)
#' predict(find_subtypes(first$x), new$x, "probability")
#' @export
predict.markerstat_subtypes <- function(object, x = newdata, type = "class", newdata = NULL, ...) {
  predict.markerstat_signature(as_signature(subtype_model(object)), x, type, ...)
}

#' @rdname predict.markerstat_subtypes
#' @export
predict.markerstat_consensus <- predict.markerstat_subtypes

subtype_model <- function(object) {
  if (is.null(object$model)) {
    fail("object: cannot assign samples, because ", if (isTRUE(object$k == 1L)) {
      "no clusters were found"
    } else if (identical(object$items, "rows")) {
      "its clusters are of genes"
    } else {
      "an earlier version made it; cluster the cohort again"
    })
  }
  object$model
}
