expect_like_phyper <- function(genes, sets, universe) {
  found <- enrich(genes, sets, universe)
  genes <- intersect(genes, universe)
  size <- vapply(sets, function(set) sum(unique(set) %in% universe), 0L, USE.NAMES = FALSE)
  overlap <- vapply(sets, function(set) sum(genes %in% set), 0L, USE.NAMES = FALSE)
  log_p <- phyper(overlap - 1, size, length(universe) - size, length(genes), lower.tail = FALSE, log.p = TRUE)
  testthat::expect_identical(list(found$set, found$size, found$overlap), list(names(sets), size, overlap))
  testthat::expect_lt(max(abs(found$log_p - log_p)), 1e-9)
  usable <- log_p > log(1e-300)
  testthat::expect_lt(max(abs(found$p_value / exp(log_p) - 1)[usable]), 1e-9)
  testthat::expect_equal(found$p_adjusted, p.adjust(found$p_value, "BH"))
  found
}

test_that("enrich matches phyper on Reactome, far into the tail", {
  sets <- read_gmt(data_file("annotation", "reactome.gmt"))
  expect_length(sets, 2504L)
  set.seed(1)
  universe <- sample(unique(unlist(sets)), 9000L)
  large <- sets[[which.max(lengths(sets))]]
  for (count in c(20L, 500L, 2000L)) {
    found <- expect_like_phyper(c(sample(large, count), sample(universe, count %/% 10L), "absent"), sets, universe)
  }
  expect_lt(min(found$log_p), -700)
})

test_that("enrich matches phyper in a large universe", {
  set.seed(2)
  universe <- paste0("g", 1:60000)
  sets <- lapply(c(a = 1, b = 50, c = 3000, d = 30000, e = 59990, f = 60000), sample, x = universe)
  for (count in c(1L, 400L, 30000L)) {
    expect_like_phyper(sample(universe, count), sets, universe)
  }
})

test_that("folds are counted and drawn", {
  cohort <- simulate_cohort(500, 60, relevant = 30, effect = 3, seed = 1)
  genes <- rownames(cohort$x) <- paste0("g", 1:500)
  sets <- list(planted = genes[cohort$relevant], other = genes[-cohort$relevant][1:40], outside = "z")
  selection <- resample_selection(cohort$x, cohort$subtype, top = 20, seed = 1)
  found <- enrich(selection$sets, sets, genes)
  expect_identical(found$signature, rep(1:5, each = 3L))
  expect_identical(found$n_enriched, rep(c(5L, 0L, 0L), 5L))
  expect_identical(found, enrich(lapply(selection$sets, names), sets, genes))
  signature <- structure(selection[c("genes", "sets")], class = "markerstat_signature")
  expect_identical(enrich(selection, sets, genes), enrich(selection$genes, sets, genes))
  expect_identical(enrich(signature, sets, genes), enrich(selection, sets, genes))
  expect_identical(unique(enrich(list(a = signature, b = NULL, "g1"), sets, genes)$signature), c("a", "b", "3"))
  expect_draws(plot(found, main = "Folds"))
  expect_draws(plot(found[found$set == "outside", ]))
})

test_that("identifiers may be numbers, and missing ones are no genes", {
  found <- enrich(c(1e5, NA), list(a = c("100000", NA, "NA")), c(100000L, 2L, 3L, 4L, NA))
  expect_equal(c(found$size, found$overlap, found$p_value), c(1, 1, 0.25))
  expect_refused(enrich("a", list("a")), "universe: is needed")
  expect_refused(enrich("a", "a", "a"), "sets: must be a list")
  expect_refused(enrich(list("a", TRUE), list("a"), "a"), "genes: entry 2 must hold gene names")
  expect_refused(enrich("Trp53", list("TP53"), "TP53"), "genes: none is in the universe")
})

test_that("read_gmt takes untidy files", {
  path <- tempfile()
  on.exit(unlink(path))
  writeBin(charToRaw("\ufeffa b\t\tX \tY\t\t\r\n\r\nempty\tnothing\r\nc\turl\tNA"), path)
  expect_identical(read_gmt(path), list(`a b` = c("X", "Y"), empty = character(), c = "NA"))
  writeLines(character(), path)
  expect_length(read_gmt(path), 0L)
  writeLines("a,b,c", path)
  expect_refused(read_gmt(path), "path: line 1")
  expect_refused(read_gmt(tempfile()), "path: must name one file")
})

test_that("given the matrix, a set of co-expressed genes needs more than one shared factor", {
  set.seed(1)
  genes <- paste0("g", 1:2000)
  x <- matrix(rnorm(2000L * 40L), 2000L, dimnames = list(genes, NULL))
  x[1:40, ] <- x[1:40, ] + rep(3 * rnorm(40L), each = 40L)
  sets <- list(module = genes[1:40], planted = genes[41:80], tiny = genes[c(41L, 100L)])
  found <- enrich(genes[c(1:15, 41:55, 101:120)], sets, x, min_size = 5)
  expect_identical(found$set, c("module", "planted"))
  expect_equal(found$fold_enrichment, c(15, 15))
  expect_close(found$p_hypergeometric, rep(phyper(14, 40, 1960, 50, lower.tail = FALSE), 2L))
  expect_gt(found$p_value[1L], 0.005)
  expect_lt(found$p_value[2L], 1e-6)
  expect_identical(unlist(strsplit(unlist(found$genes[2L]), ", ")), genes[41:55])
})

test_that("the scores of sets are means of standardised genes, and a ranker finds the changed set", {
  set.seed(1)
  genes <- paste0("g", 1:1000)
  y <- rep(1:2, each = 15L)
  x <- matrix(rnorm(30000L), 1000L, dimnames = list(genes, NULL)) + outer(0.6 * (1:1000 <= 20L), y)
  sets <- split(genes, rep(1:50, each = 20L))
  scores <- score_sets(x, sets)
  expect_identical(dim(scores), c(50L, 30L))
  expect_gt(cor(scores[2L, ], rowMeans(scale(t(x[21:40, ])))), 0.9)
  expect_identical(called(rank_genes(scores, y))[1L], 1L)
})
