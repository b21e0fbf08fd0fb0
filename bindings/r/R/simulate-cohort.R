#' Simulate a cohort with subtypes and survival
#'
#' Expression is normal on a log2 scale, with correlated modules and marker genes that are shifted
#' in one subtype each. Survival and censoring are exponential. Samples can be of uneven quality, be
#' outliers, fall into batches and be counted in reads; a seed gives the same patients either way.
#'
#' @param genes The number of genes. It may be left out if there is a `model`.
#' @param samples The number of samples.
#' @param subtypes The number of subtypes.
#' @param relevant How many genes mark a subtype; all of them if there are fewer.
#' @param effect A marker's shift in its subtype, in standard deviations.
#' @param modules,module_size How many modules of correlated genes there are, and their size.
#' @param correlation The correlation of two genes of a module, within a subtype.
#' @param proportions Each subtype's relative frequency; equal by default.
#' @param hazard_ratios Each subtype's hazard ratio; by default from 1 to 3 in equal ratios.
#' @param median_survival The median survival time at a hazard ratio of 1.
#' @param censoring The expected share of censored subjects.
#' @param model The `model` of an earlier cohort, to draw another with the same truth. The arguments
#'   from `subtypes` to `median_survival` are then fixed.
#' @param seed A whole number, or `NULL` to draw one from R's random stream. Give each cohort of a
#'   model its own.
#' @param uneven_quality The mean size of a sample's technical noise, in its genes' standard deviations.
#'   Sizes are exponential, so most samples are good and a few are poor.
#' @param outliers The expected share of outliers, which have further noise of 4 standard deviations.
#' @param batches How many batches the samples fall into, at random.
#' @param batch_effect With several batches, the standard deviation of a gene's shift in each, in its own.
#' @param reads The median number of reads in a sample, to draw counts; 0 gives log2 values.
#' @param uneven_depth The standard deviation of the natural logarithm of a sample's reads.
#' @param dispersion The negative binomial dispersion of a count about the sample's expression.
#' @return A list of `x`, `subtype`, `time`, `event`, `quality` (the share of variance that is not technical
#'   noise), `outlier`, `batch`, `relevant` (the markers' rows) and `model`.
#' @examples
#' discovery <- simulate_cohort(genes = 1000, samples = 80, seed = 1)
#' validation <- simulate_cohort(samples = 120, model = discovery$model, seed = 2)
#' validation
#' @export
simulate_cohort <- function(genes = NULL, samples, subtypes = 2, relevant = 50, effect = 2, modules = 10,
                            module_size = 20, correlation = 0.4, proportions = NULL, hazard_ratios = NULL,
                            median_survival = 36, censoring = 0.3, model = NULL, seed = NULL, uneven_quality = 0,
                            outliers = 0, batches = 1, batch_effect = 1, reads = 0, uneven_depth = 0.5,
                            dispersion = 0.05) {
  seed <- as_seed(seed)
  truth <- list(
    subtypes = subtypes, relevant = relevant, effect = effect, modules = modules, module_size = module_size,
    correlation = correlation, proportions = proportions, hazard_ratios = hazard_ratios,
    median_survival = median_survival
  )
  if (is.null(model)) {
    admit_matrix(genes, samples)
    model <- call_library("simulate_truth", genes = genes, options = c(truth, list(seed = seed)))
    model <- with_class(model, "markerstat_cohort_model")
  } else {
    check_cohort_model(model)
    check_fixed(length(model$mean), genes, intersect(names(match.call()), names(truth)))
  }
  genes <- length(model$mean)
  cohort <- call_library(
    "simulate_cohort",
    model = model, samples = samples, x = matrix_buffer(genes, samples),
    options = list(
      censoring = censoring, seed = seed, uneven_quality = uneven_quality, outliers = outliers, batches = batches,
      batch_effect = batch_effect, reads = reads, uneven_depth = uneven_depth, dispersion = dispersion
    )
  )
  cohort$result$outlier <- cohort$result$outlier == 1L
  with_class(
    c(list(x = cohort$buffer), cohort$result, list(relevant = model$relevant, model = model)), "markerstat_cohort"
  )
}

check_cohort_model <- function(model) {
  if (!inherits(model, "markerstat_cohort_model")) {
    fail("model: must be the $model of a simulated cohort, not ", class(model)[1L])
  }
}

# Refuses the arguments that a given model overrules.
check_fixed <- function(model_genes, genes, settings) {
  if (!is.null(genes) && !isTRUE(genes == model_genes)) {
    fail("genes: is ", toString(genes), ", but the model has ", model_genes, "; name the argument `samples`")
  }
  if (length(settings) > 0L) {
    fail(settings[1L], ": is fixed by the model")
  }
}

# "gene1", "gene2", ... Making them takes longer than simulating a few samples, so the last are kept.
numbered <- local({
  kept <- list()
  function(noun, count) {
    names <- if (length(kept[[noun]]) == count) kept[[noun]] else paste0(noun, seq_len(count))
    kept[[noun]] <<- if (count <= 1e5) names
    names
  }
})

# A buffer for a simulated matrix. A size that the library will refuse gets an empty one.
# Drawing a model takes time, so the size of what is then drawn from it is checked first.
admit_matrix <- function(genes, samples) {
  if (is.numeric(genes) && is.numeric(samples)) {
    buffer(as.double(genes[1L]) * sum(as.double(samples)))
  }
}

matrix_buffer <- function(genes, samples, nouns = c("gene", "sample"), names = numbered(nouns[1L], genes)) {
  shape <- c(genes, samples)
  if (!is.numeric(shape) || length(shape) != 2L || !isTRUE(all(shape >= 1 & shape == round(shape)))) {
    return(buffer(0))
  }
  size <- as.double(genes) * samples
  buffer(size, dim = shape, dimnames = list(names, numbered(nouns[2L], samples)))
}

#' @export
print.markerstat_cohort <- function(x, ...) {
  cat("Simulated cohort:", nrow(x$x), "genes,", ncol(x$x), "samples,", sum(x$event), "events\n")
  cat("Subtype sizes: ", toString(tabulate(x$subtype)), "; ", length(x$relevant), " marker genes\n", sep = "")
  invisible(x)
}

#' @export
print.markerstat_cohort_model <- function(x, ...) {
  cat("Cohort model:", length(x$mean), "genes,", length(x$relevant), "markers,", length(x$hazards), "subtypes\n")
  invisible(x)
}
