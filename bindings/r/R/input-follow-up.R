# The three forms of the survival functions' arguments: vectors, a Surv object, or a formula.

# Returns `survival` for the library, and the values of `group`.
as_follow_up <- function(time, event, group, strata, entry, data) {
  is_plain <- is.null(attributes(time)) && is.null(attributes(event)) && !is.character(event)
  if (!is_plain || !is.null(strata) || !is.null(entry) || !is.null(attr(group, "seen"))) {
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
    ensure_unseen(parts$variables, argument)
    strata <- combine(c(parts$strata, if (!is.null(strata)) list(strata)))
    return(c(read_follow_up(parts$response, NULL, gather(parts), strata, entry, NULL, argument), parts["terms"]))
  }
  if (inherits(time, "Surv")) {
    if (!is.null(event) && !is.null(group)) {
      fail("event: is already part of the Surv object")
    }
    # With a Surv object, the second argument is the group.
    group <- if (is.null(group)) event else group
    survival <- from_surv(time, "time")
  } else {
    survival <- list(time = as_vector(time), samples = names(as_vector(time)))
  }
  ensure_unseen(group, argument)
  vectors <- list(event = if (is.null(survival$event)) event, entry = in_unit_of(entry, time, "entry"), strata = strata)
  if (argument != "covariates") {
    vectors[argument] <- list(group)
  }
  vectors <- in_one_order(vectors, survival$samples)
  survival$samples <- attr(vectors, "samples")
  survival$event <- if (is.null(survival$event)) as_event(vectors$event) else survival$event
  survival$strata <- as_labels(vectors$strata, "strata")$codes
  list(
    survival = with_entry(survival, vectors$entry), group = if (argument == "covariates") group else vectors[[argument]]
  )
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
  unsupported <- grep(
    "^(survival::)?(offset|cluster|tt|frailty([.][a-z]+)?|pspline|ridge)[(]", names(variables), value = TRUE
  )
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
  aligned <- function(expression) vector_by_sample(value(expression), rownames(response), deparse1(expression))
  list(
    response = response, strata = lapply(within, aligned), variables = lapply(variables[!is_strata], aligned),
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
  factors <- lapply(variables, function(values) factor(blank_to_na(as_vector(values))))
  codes <- Reduce(
    function(codes, next_one) as.integer(factor((codes - 1) * nlevels(next_one) + as.integer(next_one))), factors, 1
  )
  # Each combination keeps its values apart too, since one may hold the separator.
  values <- lapply(factors, function(values) as.character(values[match(seq_len(max(0L, codes, na.rm = TRUE)), codes)]))
  structure(
    codes, levels = make.unique(do.call(paste, c(unname(values), sep = ", "))), values = values, class = "factor"
  )
}

# factor() would make a level of an empty label, and of NaN.
blank_to_na <- function(values) {
  replace(values, if (is.numeric(values)) is.na(values) else values %in% missing_words, NA)
}
