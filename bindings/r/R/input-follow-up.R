# The three forms of the survival functions' arguments: vectors, a Surv object, or a formula.

# Returns `survival` for the library, and the values of `group`.
as_follow_up <- function(time, event, group, strata, entry, data) {
  if (is.object(time) || is.object(event) || is.character(event) || !is.null(strata)) {
    return(read_follow_up(time, event, group, strata, entry, data))
  }
  list(survival = list(time = time, event = event, entry = entry), group = group)
}

# `argument` is what `group` stands for, and `gather` makes it of a formula's terms and variables.
read_follow_up <- function(time, event, group, strata, entry, data, argument = "group", gather = combine_terms) {
  if (inherits(time, "formula")) {
    if (!is.null(group)) {
      fail(argument, ": is given twice, as an argument and by the formula")
    }
    parts <- read_formula(time, if (is.null(data)) event else data)
    strata <- combine(c(parts$strata, if (!is.null(strata)) list(strata)))
    return(read_follow_up(parts$response, NULL, gather(parts), strata, entry, NULL))
  }
  if (inherits(time, "Surv")) {
    if (!is.null(event) && !is.null(group)) {
      fail("event: is already part of the Surv object")
    }
    # With a Surv object, the second argument is the group.
    group <- if (is.null(group)) event else group
    survival <- from_surv(time, "time")
    survival <- with_entry(survival, vector_by_sample(entry, survival$samples, "entry"))
    strata <- vector_by_sample(strata, survival$samples, "strata")
    if (argument != "covariates" && !is.list(group)) {
      group <- vector_by_sample(group, survival$samples, argument)
    }
  } else {
    survival <- list(time = time, event = as_event(event), entry = entry)
  }
  if (!is.null(strata)) {
    survival$strata <- as_labels(strata, "strata")$codes
  }
  list(survival = survival, group = group)
}

with_entry <- function(survival, entry) {
  if (!is.null(entry)) {
    if (!is.null(survival$entry)) {
      fail("entry: is already part of the Surv object")
    }
    survival$entry <- entry
  }
  survival
}

# The response, the variables inside strata(), and the other variables, evaluated.
read_formula <- function(formula, data) {
  if (!is.null(data) && !is.list(data) && !is.environment(data)) {
    fail("data: must be a data frame, not ", class(data)[1L])
  }
  value <- function(expression) {
    tryCatch(
      eval(expression, data, environment(formula)),
      error = function(error) {
        text <- conditionMessage(error)
        fail("time: in the formula, ", text, if (grepl("^Invalid status", text)) paste("; the event", event_advice))
      }
    )
  }
  response <- if (length(formula) == 3L) value(formula[[2L]])
  if (!inherits(response, "Surv")) {
    fail("time: the formula needs a Surv object on its left side")
  }
  terms <- stats::terms(formula, data = data)
  variables <- as.list(attr(terms, "variables"))[-(1:2)]
  names(variables) <- vapply(variables, deparse1, "", backtick = TRUE)
  unsupported <- grep("^(survival::)?(offset|cluster|tt|frailty|pspline|ridge)[(.]", names(variables), value = TRUE)
  if (length(unsupported) > 0L) {
    fail("time: the formula's term ", unsupported[1L], " is not supported")
  }
  # A variable that the formula takes out again with a minus is in no term.
  variables <- if (length(variables) > 0L) variables[rowSums(cbind(attr(terms, "factors"), 0))[-1L] > 0] else variables
  is_strata <- is_strata_term(names(variables))
  within <- unlist(lapply(unname(variables[is_strata]), function(term) as.list(term)[-1L]))
  if (any(names(within) %in% c("na.group", "shortlabel", "sep"))) {
    fail("time: the options of strata() are not supported")
  }
  list(
    response = response, strata = lapply(within, value), variables = lapply(variables[!is_strata], value),
    terms = attr(terms, "term.labels")
  )
}

is_strata_term <- function(labels) {
  grepl("(^|:)strata\\(", labels)
}

combine_terms <- function(parts) {
  combine(parts$variables)
}

# One label for each combination of several variables' values.
combine <- function(variables) {
  if (length(variables) < 2L) {
    return(if (length(variables) == 1L) variables[[1L]])
  }
  if (length(unique(lengths(variables))) > 1L) {
    fail("time: the formula's variables differ in length")
  }
  interaction(lapply(variables, blank_to_na), drop = TRUE, sep = ", ", lex.order = TRUE)
}

# factor() would make a level of an empty label, and of NaN.
blank_to_na <- function(values) {
  replace(values, if (is.numeric(values)) is.na(values) else values %in% "", NA)
}
