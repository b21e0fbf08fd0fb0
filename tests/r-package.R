# Lints all R code, checks the help pages against the code, and runs their examples.
library(markerstat)

files <- list.files(
  c("bindings/r/R", "bindings/r/tests", "bindings/r/inst", "benches", "tests", "tools"), "[.]R$", full.names = TRUE,
  recursive = TRUE
)
# Tests and benchmarks run with these in scope.
helpers <- attach(NULL, name = "helpers")
for (file in c("benches/harness.R", "bindings/r/tests/testthat/helper.R")) sys.source(file, helpers)
lints <- unlist(lapply(files, lintr::lint), recursive = FALSE)
detach("helpers")
invisible(lapply(lints, print))

checks <- list(tools::undoc, tools::codoc, tools::checkDocFiles, tools::checkS3methods)
problems <- unlist(lapply(checks, function(check) format(check("markerstat"))))
codetools::checkUsagePackage("markerstat", report = function(problem) problems <<- c(problems, problem))
writeLines(problems)

grDevices::pdf(NULL)
for (page in tools::Rd_db("markerstat")) {
  script <- tempfile()
  tools::Rd2ex(page, script)
  if (file.exists(script)) {
    utils::capture.output(source(script, local = new.env(), print.eval = TRUE))
  }
}
script <- knitr::purl("bindings/r/vignettes/study.Rmd", tempfile(), quiet = TRUE)
vignette <- new.env()
invisible(utils::capture.output(source(script, local = vignette, print.eval = TRUE)))
with(vignette, stopifnot(compare_clusterings(independent$subtype, subtypes$cluster)[["adjusted_rand"]] > 0.8))
stopifnot(length(lints) == 0L, length(problems) == 0L)
