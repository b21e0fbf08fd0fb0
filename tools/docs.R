# Checks the manual: every link leads somewhere, and every R example runs.
# Usage, with the package installed: Rscript tools/docs.R [--write]
# With --write, the output under each example, in lines that start with #>, is renewed.
pages <- c("README.md", "CHANGELOG.md", list.files("docs", "[.]md$", full.names = TRUE))

anchors <- function(page) {
  headings <- sub("^#+ ", "", grep("^#+ ", readLines(page), value = TRUE))
  gsub(" ", "-", gsub("[^a-z0-9 _-]", "", tolower(headings)))
}

broken_links <- function(page) {
  text <- paste(readLines(page), collapse = " ")
  links <- regmatches(text, gregexpr("(?<=\\]\\()[^() ]+(?=\\))", text, perl = TRUE))[[1L]]
  leads_somewhere <- function(link) {
    file <- if (startsWith(link, "#")) page else file.path(dirname(page), sub("#.*", "", link))
    file.exists(file) && (!grepl("#", link) || sub(".*#", "", link) %in% anchors(file))
  }
  sprintf("%s: %s", page, Filter(Negate(leads_somewhere), links))
}

# The lines of a block of code, with what each statement prints below it.
with_output <- function(code, session) {
  code <- code[!startsWith(code, "#>")]
  statements <- parse(text = code, keep.source = TRUE)
  lines <- as.list(code)
  for (at in seq_along(statements)) {
    printed <- utils::capture.output(withCallingHandlers({
      result <- withVisible(eval(statements[[at]], session))
      if (result$visible) print(result$value)
    }, message = function(note) {
      writeLines(strwrap(conditionMessage(note), 110L))
      invokeRestart("muffleMessage")
    }))
    last <- attr(statements, "srcref")[[at]][3L]
    lines[[last]] <- c(lines[[last]], sub(" +$", "", sprintf("#> %s", gsub("\t", "", printed[nzchar(printed)]))))
  }
  unlist(lines)
}

# A page's blocks share one session.
run_examples <- function(page) {
  lines <- readLines(page)
  session <- new.env()
  set.seed(1)
  done <- character()
  while (!is.na(start <- match("```r", lines))) {
    end <- start + match("```", lines[-seq_len(start)])
    done <- c(done, lines[seq_len(start)], with_output(lines[(start + 1L):(end - 1L)], session))
    lines <- lines[-seq_len(end - 1L)]
  }
  c(done, lines)
}

broken <- unlist(lapply(pages, broken_links))
writeLines(broken)
options(warn = 2L, width = 110L, digits = 4L)
grDevices::pdf(NULL)
# The blocks of that page are the files of a package, which tests/linking-to.sh builds.
for (page in setdiff(pages, "docs/r-packages.md")) {
  renewed <- run_examples(page)
  if ("--write" %in% commandArgs(TRUE)) writeLines(renewed, page)
}
stopifnot(length(broken) == 0L)
