#' Find subtypes and compare their survival
#'
#' Standardises some genes, clusters the samples, cuts the tree, and compares the clusters' survival.
#'
#' Without `genes`, they are chosen by this cohort's survival, and the p-value comes from permuting
#' the whole procedure. Given genes must have been chosen without this cohort's survival. A signature
#' or selection that was trained on it is refused; bare names or indices cannot be checked so.
#'
#' @inheritParams cluster_tree
#' @param x Expression data with genes in rows; see [markerstat].
#' @param y A `Surv` object. Samples without follow-up are clustered, and left out of the curves
#'   and the test only.
#' @param genes Gene names, row indices, or a result of [select_signature()] or [resample_selection()].
#'   A name selects every row that has it.
#' @param k The number of subtypes.
#' @param top,permutations Without `genes`: how many are chosen, and how often the procedure is permuted.
#' @param random_sets With `genes`: how many random sets of their size they are compared with.
#' @param seed A whole number, or `NULL` to draw one from R's random stream if one is needed.
#' @return A list of
#'   * `cluster`: each sample's subtype;
#'   * `tree`: the `hclust` of the samples;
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
find_subtypes <- function(x, y, genes = NULL, k = 2, metric = "pearson", linkage = "complete", top = 50,
                          permutations = 999, random_sets = 0, seed = NULL, values = "auto", assay = NULL) {
  x <- as_expression(x, values, assay)
  y <- from_surv(y)
  options <- list(
    k = k, metric = metric, linkage = linkage, top = top, permutations = permutations, random_sets = random_sets,
    seed = if (is.null(genes) || !isTRUE(random_sets == 0)) as_seed(seed),
    trained_on = if (is.list(genes)) genes[["trained_on"]]
  )
  if (is.null(genes)) {
    found <- call_library("discover_subtypes", x = x, y = y, options = options)
  } else {
    genes <- as_genes(genes, x)
    found <- call_library("find_subtypes", x = x, y = y, genes = genes, options = options)
  }
  curves <- present_curves(found$curves, list(codes = found$cluster))
  result <- list(
    cluster = with_names(found$cluster, colnames(x)),
    tree = as_hclust(found$tree, colnames(x), linkage, metric),
    curves = curves$curves,
    medians = curves$medians,
    entries = curves$entries,
    conf_type = "log",
    conf_level = 0.95,
    test = as_htest(found$test),
    genes = name_or_index(rownames(x), found$genes),
    absent = as.character(genes$names[found$absent]),
    constant = name_or_index(rownames(x), found$constant),
    p_random = found$p_random,
    random_sets = random_sets,
    dropped = report_dropped(found$dropped, x, y$samples)
  )
  if (is.null(genes)) {
    result$test$method <- paste("Log-rank test, with selection and clustering permuted", permutations, "times")
  }
  with_class(c(result, input_notes(found$values, x)), c("markerstat_subtypes", "markerstat_curves"))
}

as_genes <- function(genes, x) {
  if (inherits(genes, c("markerstat_selection", "markerstat_signature"))) {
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
  print_input_notes(x)
  NextMethod()
  cat(x$test$method, ": p ", test_p_text(x$test), "\n", sep = "")
  if (isTRUE(x$p_random > 0)) {
    cat("Against random gene sets: p ", p_text(x$p_random, x$random_sets), "\n", sep = "")
  }
  invisible(x)
}
