# A list of vectors of gene names, to the library's lists of names.
as_name_sets <- function(lists) {
  members <- unlist(lapply(lists, as_names), use.names = FALSE)
  list(members = members, sizes = lengths(lists), labels = names(lists))
}

# For the library, a missing name is an empty one.
as_names <- function(values) {
  if (is.character(values) && !anyNA(values)) values else replace(gene_names(values), is.na(values), "")
}

# The names, with those that are absent or empty taken from `others`.
fill_names <- function(names, others) {
  if (is.null(names)) others else ifelse(is.na(names) | !nzchar(names), others, names)
}

all_named <- function(values) {
  !is.null(names(values)) && !anyNA(names(values)) && all(nzchar(names(values)))
}
