# Covariates as users have them, a subject in each row, to the library's: a term in each row.
as_covariates <- function(covariates, survival = NULL, samples = survival$samples) {
  if (is.null(covariates)) {
    fail("covariates: at least one is needed")
  }
  covariates <- if (inherits(covariates, "DataFrame")) as.data.frame(covariates) else plain_numbers(covariates)
  if (is.matrix(covariates)) {
    return(matrix_of_terms(covariates))
  }
  subjects <- if (is.data.frame(covariates)) row_labels(covariates, samples) else names(covariates)
  variables <- if (is.list(covariates)) as.list(covariates) else list(x = covariates)
  if (length(variables) == 0L || is.null(names(variables))) {
    fail("covariates: must be a vector, a matrix, or a data frame with columns")
  }
  if (is.list(covariates) && !is.data.frame(covariates)) {
    variables <- in_one_order(variables)
    subjects <- attr(variables, "samples")
  }
  variables <- with_categories(same_length(variables), survival, subjects)
  terms <- main_effects(variables)
  colnames(terms) <- subjects
  with_references(terms, variables)
}

# The attribute `owners` names the variable, or the formula's term, that each row belongs to.
main_effects <- function(variables) {
  rows <- unname(Map(expand_variable, variables, names(variables)))
  `attr<-`(do.call(rbind, rows), "owners", rep(names(variables), vapply(rows, nrow, 0L)))
}

matrix_of_terms <- function(covariates) {
  if (is.character(covariates)) {
    fail("covariates: is a matrix of text; pass a data frame")
  }
  terms <- t(covariates)
  if (is.null(rownames(terms))) {
    rownames(terms) <- paste0("x", seq_len(nrow(terms)))
  }
  terms
}

# Makes factors of the categories, with only the levels that complete subjects have.
with_categories <- function(variables, survival, subjects = NULL) {
  variables <- lapply(variables, plain_numbers)
  categories <- vapply(variables, is_categorical, NA)
  if (!any(categories)) {
    return(variables)
  }
  variables[categories] <- Map(as_category, variables[categories], names(variables)[categories])
  count <- NROW(variables[[1L]])
  rows <- by_sample(with_names(seq_len(count), subjects), survival$samples, "covariates")
  survival$samples <- NULL
  is_used <- is_complete(survival, length(rows)) & is_complete(variables, count)[rows] %in% TRUE
  unused <- setdiff(seq_len(count), rows[is_used])
  at_risk <- rows[reaching_an_event(survival, is_used)]
  variables[categories] <- lapply(variables[categories], function(values) {
    values <- factor(replace(values, unused, NA))
    # Against a level that is gone before the first event, no other could be estimated.
    if (length(at_risk) > 0L) stats::relevel(values, min(as.integer(values[at_risk]))) else values
  })
  variables
}

reaching_an_event <- function(survival, is_used) {
  time <- survival$time
  if (is.numeric(time) && is.atomic(survival$event) && all(lengths(survival[c("time", "event")]) == length(is_used))) {
    which(is_used & time >= min(Inf, time[is_used & survival$event == 1]))
  }
}

# Columns of a wrong type or length are left for the library to refuse.
is_complete <- function(columns, count) {
  columns <- Filter(function(column) is.atomic(column) && NROW(column) == count, columns)
  Reduce(`&`, lapply(columns, function(column) rowSums(cbind(is.na(column))) == 0), rep(TRUE, count))
}

with_references <- function(terms, variables) {
  attr(terms, "references") <- unlist(lapply(variables, function(values) if (nlevels(values) > 1L) levels(values)[1L]))
  attr(terms, "categories") <- lapply(variables, levels)
  terms
}

same_length <- function(variables) {
  if (length(unique(vapply(variables, NROW, 0L))) > 1L) {
    fail("covariates: differ in length")
  }
  variables
}

is_categorical <- function(values) {
  is.character(values) || is.factor(values) || is.logical(values)
}

# The levels that occur, without the empty one. Numbers read as text would each become a level.
as_category <- function(values, name) {
  if (is.character(values) && holds_numbers(values)) {
    fail(
      "covariates: \"", name, "\" holds numbers as text (", why_not_numeric(values),
      "); convert it with as.numeric() or factor()"
    )
  }
  if (is.factor(values) && anyNA(levels(values))) {
    levels(values)[is.na(levels(values))] <- "NA"
  }
  factor(values, exclude = c(NA, missing_words), ordered = FALSE)
}

# A number is one term, and a category a term for each level against the first.
expand_variable <- function(values, name) {
  if (!is_categorical(values)) {
    if (!is.numeric(values)) {
      fail("covariates: \"", name, "\" must be numeric or a category, not ", class(values)[1L])
    }
    terms <- t(values)
    rownames(terms) <- paste0(name, if (nrow(terms) > 1L) name_or_index(rownames(terms), seq_len(nrow(terms))))
    return(terms)
  }
  if (nlevels(values) > 1000L) {
    fail("covariates: \"", name, "\" has ", nlevels(values), " levels; is it an identifier?")
  }
  # A lone level keeps a term, which the fit reports as collinear.
  levels <- if (nlevels(values) > 1L) 2:nlevels(values) else 1L
  terms <- outer(levels, as.integer(values), `==`) + 0
  rownames(terms) <- paste0(name, levels(values)[levels])
  terms
}

# The terms of a formula, interactions included.
formula_covariates <- function(parts, survival) {
  is_strata <- is_strata_term(parts$terms)
  if (any(is_strata & grepl("[^:]:[^:]", parts$terms))) {
    fail("time: the formula's interaction with strata() is not supported")
  }
  labels <- parts$terms[!is_strata]
  variables <- same_length(parts$variables)
  if (all(labels %in% names(variables))) {
    variables <- if (length(labels) > 0L) unquoted(variables[labels])
    return(as_covariates(variables, survival))
  }
  variables <- with_categories(variables, survival)
  categories <- vapply(variables, is.factor, NA)
  lone <- names(variables)[categories][vapply(variables[categories], nlevels, 0L) < 2L]
  if (length(lone) > 0L) {
    fail("covariates: \"", lone[1L], "\" has a single level, so it cannot be part of an interaction")
  }
  variables <- unquoted(variables)
  with_references(crossed_effects(variables, labels), variables)
}

unquoted <- function(variables) {
  with_names(variables, gsub("^`|`$", "", names(variables)))
}

crossed_effects <- function(variables, labels) {
  terms <- stats::terms(stats::reformulate(labels))
  frame <- structure(variables, class = "data.frame", row.names = .set_row_names(NROW(variables[[1L]])), terms = terms)
  contrasts <- lapply(Filter(is.factor, variables), function(category) "contr.treatment")
  design <- stats::model.matrix(terms, frame, contrasts.arg = if (length(contrasts) > 0L) contrasts)
  owners <- attr(terms, "term.labels")[attr(design, "assign")]
  structure(t(design[, -1L, drop = FALSE]), owners = owners, labels = labels)
}
