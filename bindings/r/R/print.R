# Pieces that the print methods share.

# A long table shows only its first `n` rows by the keys, unless it was sorted or lacks them.
print_best <- function(table, keys, n, noun, ...) {
  table <- with_class(table, "data.frame")
  if (nrow(table) <= 2L * n) {
    return(print(table, ...))
  }
  rows <- attr(table, "row.names")
  is_best <- !is.null(keys[[1L]]) && is.integer(rows) && !is.unsorted(rows)
  rows <- if (is_best) do.call(order, keys[lengths(keys) > 0L]) else seq_along(rows)
  cat("The", if (is_best) "best" else "first", n, "of", nrow(table), paste0(noun, ":\n"))
  print(table[utils::head(rows, n), , drop = FALSE], ...)
}

# "= 0.03", or "<= 0.001" for the least p-value that so many random draws can give.
p_text <- function(p, draws = NULL, digits = 3L) {
  paste(if (isTRUE(p * (draws + 1) < 1.5)) "<=" else "=", format(p, digits = digits))
}

test_p_text <- function(test, digits = 3L) {
  p_text(test$p.value, if (identical(test$p_method, "permutation")) test$arrangements, digits)
}

# Long labels lose their middle, since they often differ only at the end.
shorten <- function(labels, most) {
  labels <- as.character(labels)
  size <- nchar(labels, allowNA = TRUE)
  long <- which(size > most)
  half <- (most - 3L) %/% 2L
  replace(labels, long, paste0(substr(labels[long], 1L, half), "...", substring(labels[long], size[long] - half + 1L)))
}
