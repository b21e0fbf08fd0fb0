# Calling the library, and the small pieces that every wrapper shares.

# Arguments are matched to the C function's parameters by name, and lists to structs.
call_library <- function(.analysis, ...) {
  .Call(C_call_library, .analysis, list(...))
}

# Asks for a large result to be written straight into a new R vector with these attributes.
buffer <- function(length, ...) {
  # The attributes are not evaluated yet, and may be slow to make.
  .Call(C_admit_result, length)
  list(length = length, attributes = list(...))
}

# A message starts with the argument at fault and a colon, as the library's do.
fail <- function(..., code = "invalid") {
  text <- paste0(...)
  raise(c(text, code, sub("^([a-z_]+): .*|.*", "\\1", text, useBytes = TRUE)))
}

# The glue calls this with the library's message, code and argument.
raise <- function(error) {
  stop(errorCondition(error[1L], code = error[2L], argument = error[3L], class = "markerstat_error"))
}

# Adds advice to an error with one of these codes or arguments.
with_hint <- function(value, hint, codes = NULL, arguments = NULL) {
  withCallingHandlers(value, markerstat_error = function(error) {
    if (!is.null(hint) && any(error$code %in% codes, error$argument %in% arguments)) {
      fail(conditionMessage(error), "; ", hint, code = error$code)
    }
  })
}

# The glue calls this about once a second in a long call, and with NULL at its end.
show_progress <- function(done) {
  if (isTRUE(getOption("markerstat.progress", interactive()))) {
    line <- if (is.null(done)) strrep(" ", 16L) else sprintf("markerstat %3.0f%%", 100 * done)
    cat("\r", line, "\r", sep = "", file = stderr())
  }
}

as_flag <- function(value, argument) {
  if (!isTRUE(value) && !isFALSE(value)) {
    fail(argument, ": must be TRUE or FALSE")
  }
  value
}

as_seed <- function(seed) {
  if (is.null(seed)) sample.int(.Machine$integer.max, 1L) else seed
}

# A data frame from columns of one length, without the cost of data.frame()'s checks.
as_table <- function(columns, class = NULL) {
  attributes(columns) <- list(
    names = names(columns),
    row.names = .set_row_names(length(columns[[1L]])),
    class = c(class, "data.frame")
  )
  columns
}

# The columns of a list of rows that have the same fields.
bind_rows <- function(rows) {
  with_names(.mapply(c, unname(rows), NULL), names(rows[[1L]]))
}

with_class <- function(value, class) {
  class(value) <- class
  value
}

with_names <- function(value, names) {
  names(value) <- names
  value
}

# The names at these positions, or the positions if there are no names.
name_or_index <- function(names, positions) {
  if (is.null(names)) positions else names[positions]
}

# The first few values, for a message or a brief print.
some <- function(values, most = 5L) {
  paste0(toString(utils::head(values, most)), if (length(values) > most) ", ...")
}
