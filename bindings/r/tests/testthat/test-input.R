counts <- matrix(c(5L, 1L, 7L, 2L, 3L, NA, 9L, 4L, 12L, 4L, 15L, 8L), 2L, dimnames = list(c("g", "g"), letters[1:6]))
classes <- rep(c("normal", "tumour"), each = 3L)
clean <- rank_genes(counts + 0, classes)

test_that("every form of expression data gives the same result", {
  table <- as.data.frame(unname(counts))
  for (x in list(counts, cbind(symbol = c("g", "g"), table), cbind(symbol = factor(c("g", "g")), table))) {
    expect_identical(rank_genes(x, classes), clean)
  }
  for (x in list(cbind(id = c(1e5, 7), table), cbind(Gene = c(1e5, 7), unname(counts)))) {
    expect_identical(rank_genes(x, classes)[-1L], clean[-1L])
    expect_identical(rank_genes(x, classes)$gene, c("100000", "7"))
  }
  skip_if_not_installed("SummarizedExperiment")
  rownames(counts) <- c("g", "h")
  for (x in list(Biobase::ExpressionSet(counts), SummarizedExperiment::SummarizedExperiment(counts))) {
    expect_identical(rank_genes(x, classes), rank_genes(counts, classes))
  }
})

test_that("every form of classes gives the same result, second level minus first", {
  second <- classes == "tumour"
  for (y in list(factor(classes, c("none", "normal", "x", "tumour")), second, second + 0.5, 2L * second - 1L)) {
    expect_identical(rank_genes(counts, y), clean)
  }
  expect_identical(clean$difference[1L], 7)
  expect_identical(rank_genes(counts, factor(classes, c("tumour", "normal")))$statistic, -clean$statistic)
  for (y in list(replace(classes, 1L, ""), factor(replace(classes, 1L, "")), replace(classes, 1L, NA))) {
    expect_message(ranking <- rank_genes(counts, y), "without a complete outcome: 1 (a)", fixed = TRUE)
    expect_identical(ranking$statistic, rank_genes(counts[, -1L], classes[-1L])$statistic)
  }
})

test_that("samples are matched by name", {
  y <- setNames(classes, letters[1:6])
  expect_identical(rank_genes(counts, rev(y)), clean)
  expect_message(ranking <- rank_genes(counts, c(z = "normal", y)), "without a sample in x: 1 (z)", fixed = TRUE)
  expect_identical(attr(ranking, "dropped"), list(samples = character(), outcomes = "z"))
  expect_refused(rank_genes(counts, setNames(y, paste0("TCGA-", 1:6))), "like \"a\", y like \"TCGA-1\"")
  expect_refused(rank_genes(counts, c(y, a = "normal")), "\"a\" is repeated")
  colnames(counts)[1L] <- "\u00e9"
  names(y)[1L] <- iconv("\u00e9", "UTF-8", "latin1")
  expect_identical(rank_genes(counts, rev(y)), clean)
})

test_that("bad input names the argument and the cause, and text stays text", {
  expect_refused(rank_genes(1:6, classes), "x: must be a matrix")
  expect_refused(
    rank_genes(data.frame(a = 1:2, b = c("1", "n/a")), 1:2), "column \"b\" is character, not numeric: row 2"
  )
  expect_refused(rank_genes(data.frame(a = "g;1;2"), 1:2), "check the separator")
  expect_refused(rank_genes(counts, classes, "%s%n"), "method: is \"%s%n\", but must be one of \"golub\"")
  expect_refused(rank_genes(counts, c(rep("a", 5L), "%s%n"), "welch"), "class \"%s%n\" has 1 sample")
  expect_refused(rank_genes(replace(counts + 0, 4L, Inf), classes), "gene 2 (\"g\") in sample 2 (\"b\") is infinite")
  expect_refused(rank_genes(counts, data.frame(a = classes, b = 1)), "y: must be a vector")
  expect_refused(resample_selection(counts, classes, top = 1.5), "top: is 1.5, but must be a whole number")
  expect_refused(resample_selection(counts, classes, top = 1:2), "top: must be a single value")
})

test_that("a column of identifiers is no sample", {
  x <- matrix(c(counts) + 0.5, 2L, dimnames = list(c(7157, 4609), letters[1:6]))
  expected <- rank_genes(x, classes)
  text <- capture.output(write.csv(x))
  for (table in list(read.csv(text = text), read.csv(text = text, check.names = FALSE))) {
    expect_identical(expect_silent(rank_genes(table, classes)), expected)
  }
  expect_identical(rank_genes(data.frame(Entrez_Gene_Id = c(7157, 4609), x), classes), expected)
  portal <- data.frame(Hugo_Symbol = rownames(x), Entrez_Gene_Id = 1:2, x)
  expect_message(expect_identical(rank_genes(portal, classes), expected), "left out: Entrez_Gene_Id")
  expect_message(expect_length(standardize_genes(data.frame(X = 1:2, round(x))), 14L), "taken as a sample")
  expect_length(expect_silent(standardize_genes(data.frame(X = c(1, 2.5), x))), 14L)
})

test_that("measured numbers get a test of trend, and codes stay classes", {
  x <- simulate_cohort(5, 60, seed = 1)$x
  for (y in list(rep(1:10 / 4, 6L), c(1:31, 1:29) + 40, cbind(21:80), rep(41:70, 2L), rep(1:6 / 4, 10L), 1:60)) {
    expect_output(print(rank_genes(x, y)), "test of a trend")
    expect_refused(train_classifier(x, y), "looks continuous")
  }
  for (y in list(rep(1:3 * 10, 20L), rep_len(1:40, 60L), rep(101:110, 6L), factor(rep(1:30 / 4, 2L)))) {
    expect_output(print(rank_genes(x, y)), paste("F test of", length(unique(y)), "classes"))
  }
})

test_that("a matrix of one column is matched by its row names", {
  cohort <- simulate_cohort(100, 30, seed = 1)
  x <- cohort$x
  named <- setNames(c("a", "b")[cohort$subtype], colnames(x))
  column <- cbind(rev(named))
  expect_identical(simulate_like(x, column, seed = 1)$fit, simulate_like(x, rev(named), seed = 1)$fit)
  expect_identical(cluster_quality(x, column), cluster_quality(x, rev(named)))
  skip_if_not_installed("survival")
  y <- survival::Surv(cohort$time, cohort$event)
  rownames(y) <- colnames(x)
  expect_identical(kaplan_meier(y, column), kaplan_meier(y, named))
  expect_identical(rank_genes(x, y, strata = column), rank_genes(x, y, strata = named))
})

test_that("names that reading a table changed get a hint", {
  y <- setNames(classes, paste0("TCGA-", 1:6))
  expect_error(rank_genes(counts, y), "y like \"TCGA-1\"$")
  colnames(counts) <- rev(make.names(names(y)))
  counts[is.na(counts)] <- 1L
  for (analysis in list(rank_genes, permute_genes, train_classifier, cluster_quality)) {
    expect_refused(analysis(counts, y), "check.names = FALSE")
  }
  skip_if_not_installed("survival")
  follow_up <- survival::Surv(1:6, rep(1, 6L))
  rownames(follow_up) <- names(y)
  expect_refused(rank_genes(counts, follow_up), "check.names = FALSE")
  expect_refused(find_subtypes(counts, follow_up, 1:2), "check.names = FALSE")
  expect_refused(logrank(follow_up, counts[1L, ]), "check.names = FALSE")
})
