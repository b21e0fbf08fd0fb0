#' Turn a model into text, and back
#'
#' The text is versioned JSON, which the library reads in Rust, C and C++ too. It holds the rule with the names
#' of its genes and classes, every bit of its numbers, and no patient's outcome. A damaged one is refused.
#'
#' @param model A result of [select_signature()], [train_classifier()], [find_subtypes()] or
#'   [consensus_clusters()].
#' @param text One string, or its lines.
#' @return `export_model()`: one string. `import_model()`: a model for `predict()`, without the figures of
#'   its training.
#' @examples
#' cohort <- simulate_cohort(genes = 500, samples = 60, seed = 1)
#' text <- export_model(select_signature(cohort$x, cohort$subtype, seed = 1))
#' import_model(text)
#' @export
export_model <- function(model) {
  plain <- if (inherits(model, "markerstat_classifier")) {
    classifier_model(model)
  } else if (inherits(model, "markerstat_signature")) {
    whole_model(model)
  } else if (inherits(model, c("markerstat_subtypes", "markerstat_consensus"))) {
    subtype_model(model)
  } else {
    fail("model: must be a signature, a classifier or subtypes, not ", class(model)[1L])
  }
  call_library("export_model", model = plain)$text
}

#' @rdname export_model
#' @export
import_model <- function(text) {
  if (!is.character(text)) {
    fail("text: must be text, not ", class(text)[1L])
  }
  model <- call_library("import_model", text = paste(text, collapse = "\n"))
  named <- as_signature(model)
  if (model$kind != "classifier") {
    return(named)
  }
  as_classifier(model$classifier, if (length(model$names) > 0L) model$names, named$levels, named$levels)
}

# A model as the object that predicts from it.
as_signature <- function(model) {
  genes <- if (length(model$names) > 0L) model$names
  codes <- union(model$classes, model$classifier$classes)
  levels <- if (length(model$class_names) > 0L) model$class_names else if (length(codes) > 0L) as.character(codes)
  parts <- list(
    genes = if (is.null(genes)) model$genes else genes, model = model, levels = levels, trained_on = model$trained_on
  )
  with_class(parts, "markerstat_signature")
}
