#' @section Expression data:
#' `x` has genes in rows and samples in columns. It may be a double or integer matrix, a data frame, a
#' `DGEList` (with its library sizes and factors), an `EList` (with its weights), an `ExpressionSet` or a
#' `SummarizedExperiment` (its log assay, else its counts, else its first assay). Gene names may repeat.
#'
#' A table may have identifiers and annotation beside its samples. Text columns are annotation, and so
#' are numeric ones, such as `Length`, whose values are of another kind than the samples' and do not go
#' with them. The first identifier names the genes, and a message lists the rest. The rows in which
#' HTSeq and STAR count reads without a gene are left out.
#'
#' @section Read counts:
#' Whole or estimated read counts are recognised, normalised by TMM and logged. Genes with too few reads
#' are not tested, and the moderated test gets voom's weights. Log values, TPM, array intensities,
#' genotypes and fingerprints are taken as they are. Other unlogged values whose samples differ in depth
#' are refused. `values = "counts"` or `"as_is"` settles it.
#'
#' @section Outcomes:
#' `y` is a class vector, an ordered factor, a continuous outcome or a `Surv` object. A two-class
#' statistic is the second level minus the first. An ordered factor and a continuous outcome get a test
#' of trend. Numbers are class codes if there are two of them, or if they are whole and either at most 6,
#' or a run from 0 or 1, or at most 25 that each occur more than once; `factor(y)` is always classes.
#' An empty label is missing, and so are `[Not Available]`, `not reported`, `N/A` and their like.
#'
#' @section Names:
#' Whatever has names on both sides is paired by name: the shared samples are used, and a message counts
#' the others. Anything else pairs by position. `Surv()` drops the names of its arguments, so name its
#' samples with `rownames(y) <- samples`.
#'
#' @section Options:
#' * `markerstat.threads`: the most threads that a call uses; 2 by default, 0 for one per core.
#'   Results do not depend on it.
#' * `markerstat.memory_limit`: the most bytes that the library holds in a call; by default the machine's
#'   memory, or the limit of a container or a job.
#' * `markerstat.progress`: whether long calls show progress; by default when R is interactive.
#'
#' @section Errors:
#' Errors have class `markerstat_error`, and name the argument, the position and the cause. Their
#' fields `argument` and `code`, such as `"missing_value"`, are for programs.
#' @useDynLib markerstat, .registration = TRUE, .fixes = "C_"
#' @importFrom stats coef predict vcov
#' @keywords internal
"_PACKAGE"
