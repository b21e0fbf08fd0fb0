# Credits the vendored crates in a copy of the R package.
# Usage: Rscript tools/r-credits.R CARGO_METADATA_JSON PACKAGE_FOLDER
arguments <- commandArgs(trailingOnly = TRUE)
crates <- Filter(function(crate) !is.null(crate$source), jsonlite::read_json(arguments[1L])$packages)

credit <- function(crate) {
  stopifnot(is.character(crate$license))
  authors <- sub(" *<.*", "", unlist(crate$authors))
  c(
    "", paste(crate$name, crate$version),
    paste("  Authors:", if (length(authors)) toString(authors) else paste("the contributors to", crate$name)),
    paste("  Licence:", crate$license),
    sprintf("  Source: %s", crate$repository)
  )
}
writeLines(c(
  "src/rust/vendor.tar.xz holds these Rust crates, unchanged, with the licence files that they come with.",
  unlist(lapply(crates, credit))
), file.path(arguments[2L], "inst", "AUTHORS"), useBytes = TRUE)

path <- file.path(arguments[2L], "DESCRIPTION")
fields <- as.data.frame(read.dcf(path, keep.white = "Authors@R"))
fields$`Authors@R` <- sprintf(
  'c(%s,\n    person("The authors of the vendored Rust crates", role = "cph", comment = "see inst/AUTHORS"))',
  fields$`Authors@R`
)
fields$Copyright <- "see inst/AUTHORS for the vendored Rust crates"
# The next build writes these anew.
fields[c("Author", "Maintainer", "Packaged")] <- NULL
write.dcf(fields, path, keep.white = "Authors@R")
