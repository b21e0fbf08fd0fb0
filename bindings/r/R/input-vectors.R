# Vectors as files and other packages leave them, to plain ones.

# What clinical tables write for a missing value.
missing_words <- c(
  "", " ", "N/A", "n/a", "#N/A", "--", "'--", "not reported", "Not Reported", "not available", "Not Available",
  paste0(
    "[", c("Not Available", "Not Applicable", "Not Evaluated", "Not Reported", "Unknown", "Discrepancy", "Pending"), "]"
  )
)

# A matrix or table of one column is a vector, named by its rows.
as_vector <- function(values) {
  if (is.data.frame(values) && length(values) == 1L) {
    values <- with_names(values[[1L]], row_labels(values))
  }
  if (is.matrix(values) && ncol(values) == 1L) {
    values <- with_names(values[, 1L], rownames(values))
  }
  if (is.object(values)) plain_numbers(values) else values
}

# A data frame's row names, unless they are the row numbers that sorting or subsetting has left.
row_labels <- function(table, samples = NULL) {
  rows <- attr(table, "row.names")
  if (is.character(rows) || .row_names_info(table) > 0L && all(rows %in% samples)) as.character(rows)
}

# The numbers of bit64's integers, of haven's labelled values, and of time differences.
plain_numbers <- function(values) {
  if (inherits(values, "integer64")) {
    if (!requireNamespace("bit64", quietly = TRUE)) {
      fail("64-bit integers need the package bit64")
    }
    numbers <- withCallingHandlers(as.double(values), warning = function(warning) {
      fail("64-bit integers beyond 2^53 cannot be told apart; convert them with as.character()")
    })
  } else if (inherits(values, c("haven_labelled", "difftime", "AsIs")) && is.atomic(values) && !is.factor(values)) {
    numbers <- replace(as.vector(unclass(values)), is.na(values), NA)
  } else {
    return(values)
  }
  attributes(numbers) <- attributes(values)[intersect(c("names", "dim", "dimnames"), names(attributes(values)))]
  numbers
}

# Time differences in the unit of the follow-up times.
in_unit_of <- function(values, time, argument) {
  if (!inherits(values, "difftime")) {
    return(values)
  }
  if (!inherits(time, "difftime")) {
    fail(argument, ": is in ", units(values), ", but the unit of the times is not known; convert it with as.numeric()")
  }
  units(values) <- units(time)
  plain_numbers(values)
}

is_number <- function(text) {
  !is.na(suppressWarnings(as.numeric(text)))
}

# Whether text is mostly numbers, with either decimal mark.
holds_numbers <- function(values) {
  text <- as.character(values[some_rows(length(values))])
  text <- text[!is.na(text) & !text %in% c(missing_words, "null", "NULL")]
  length(text) > 0L && mean(is_number(gsub("[, ]", "", text, useBytes = TRUE))) >= 0.5
}

# The class of values that should be numbers and, for text, the first entry that is none. The glue calls this too.
why_not_numeric <- function(values, after_class = "") {
  text <- if (is_text(values)) as.character(values)
  row <- which(!is.na(text) & !is_number(text))[1L]
  paste0(
    if (is.object(values)) class(values)[1L] else typeof(values), after_class,
    if (!is.na(row)) paste0(": row ", row, " holds \"", text[row], "\"")
  )
}
