#' @section Expression data:
#' `x` has genes in rows and samples in columns. It may be a double or integer matrix, a numeric
#' data frame, an `ExpressionSet` or a `SummarizedExperiment` (its first assay). A first column that
#' holds text, or is called `gene`, `id` or `Entrez_Gene_Id`, names the genes. So does a data frame's
#' first column of distinct whole numbers that is called `X` or nothing, unless all values are whole.
#' A later `Entrez_Gene_Id` column is left out. Gene names may repeat.
#'
#' @section Outcomes:
#' `y` is a class vector or a `Surv` object. If both `x` and `y` name their samples, they are
#' matched by name: the shared samples are used, and a message counts the others. An empty class
#' name is missing. A two-class statistic is the second level minus the first. `Surv()` drops the names
#' of its arguments, so name its samples with `rownames(y) <- samples`; otherwise they pair by position.
#' A numeric `y` with over 6 distinct values is refused as continuous if some are not whole, or if
#' they outnumber half the samples. A factor, and codes such as 1 to k, are always taken as classes.
#'
#' @section Options:
#' * `markerstat.threads`: the most threads that a call uses; 2 by default, 0 for one per core.
#'   Results do not depend on it.
#' * `markerstat.memory_limit`: the largest buffer in bytes; by default the machine's memory.
#' * `markerstat.progress`: whether long calls show progress; by default when R is interactive.
#'
#' @section Errors:
#' Errors have class `markerstat_error`, and name the argument, the position and the cause.
#' @useDynLib markerstat, .registration = TRUE, .fixes = "C_"
#' @importFrom stats coef predict vcov
#' @keywords internal
"_PACKAGE"
