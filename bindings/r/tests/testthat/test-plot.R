cohort <- simulate_cohort(60, 40, seed = 1)

# The strings that a plot writes, with the size and the start of each in points on a page of 504.
written <- function(call) {
  file <- tempfile()
  on.exit(unlink(file))
  grDevices::pdf(file, compress = FALSE, useKerning = FALSE)
  tryCatch(call, finally = grDevices::dev.off())
  lines <- grep(" Tm ", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
  fields <- list(size = 0, x = 0, y = 0, text = "")
  utils::strcapture("Tf (\\S+) \\S+ \\S+ \\S+ (\\S+) (\\S+) Tm \\((.*)\\) Tj", lines, fields)
}

test_that("a heat map keys its bars and missing cells, under its title", {
  groups <- list(a = cohort$subtype, b = cohort$event, age = 21:60, none = rep(NA, 40L))
  text <- written(plot_heatmap(replace(cohort$x[1:5, ], 1L, NA), groups = groups, main = "Title"))
  expect_true(all(c("missing", "30", "60") %in% text$text))
  expect_false("31" %in% text$text)
  expect_identical(text$text[which.max(text$y)], "Title")
  fills <- lapply(1:6, function(bar) markerstat:::colour_bar(1:3, "", bar)$fill)
  expect_identical(anyDuplicated(unlist(fills)), 0L)
  expect_draws(plot_heatmap(cohort$x[1L, , drop = FALSE], groups = list(cohort$subtype)))
})

test_that("a consensus plot says when there are no clusters", {
  found <- consensus_clusters(cohort$x, resamples = 10, references = 0, seed = 1)
  found$k <- 1L
  expect_match(written(plot(found, main = "Title", col = "red"))$text, "No clusters were found", all = FALSE)
})

test_that("many or long labels stay on the page", {
  for (count in c(2L, 12L, 40L)) {
    group <- paste(strrep("long ", if (count < 40L) 20L else 1L), rep_len(seq_len(count), 40L))
    fits <- list(kaplan_meier(cohort$time, cohort$event, group), cox_fit(cohort$time, cohort$event, group))
    for (fit in fits) {
      text <- written(plot(fit, main = "Title"))
      expect_true(all(c(text$x, text$y) > 0 & c(text$x, text$y + text$size) < 504))
      expect_gte(sum(startsWith(text$text, "long") | startsWith(text$text, "xlong")), count - 1L)
    }
  }
})

test_that("plots take a colour, and refuse a table without their columns", {
  expect_draws(plot(simulate_fingerprints(c(10, 10), seed = 1), col = "red"))
  ranking <- rank_genes(cohort$x, cohort$subtype)
  expect_refused(plot(ranking[c("gene", "p_value")]), "lacks the columns")
  expect_refused(plot(enrich("a", list("a"), c("a", "b"))[1:2]), "lacks columns")
})
