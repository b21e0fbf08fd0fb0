named_normals <- function(genes, samples) {
  matrix(rnorm(length(genes) * length(samples)), length(genes), dimnames = list(genes, samples))
}

test_that("filter_genes matches base R", {
  set.seed(1)
  x <- with_holes(named_normals(paste0("g", 1:300), letters[1:12]))
  changed <- function(level) rowSums(abs(x - level) >= 1, na.rm = TRUE)
  expect_identical(filter_genes(x, 2, 4), x[changed(apply(x, 1L, median, na.rm = TRUE)) >= 4, ])
  for (reference in list(1:3, c("a", "b", "c"), 1:12 <= 3)) {
    expect_identical(filter_genes(x, 2, 5, reference), x[changed(rowMeans(x[, 1:3], na.rm = TRUE)) >= 5, ])
  }
  small <- x / 100
  top <- sort(order(-apply(small, 1L, var, na.rm = TRUE))[1:20])
  expect_identical(filter_genes(small, most_variable = 20), small[top, ])
  expect_identical(dim(filter_genes(small, fold = 2, most_variable = 20)), c(0L, 12L))
  expect_refused(filter_genes(x, reference = c("a", "zz")), "reference: entry 2 is \"zz\"")
  expect_refused(filter_genes(x, reference = logical(12L)), "reference: holds no sample")
})

test_that("smooth_expression matches stats::filter, and leaves samples in place", {
  set.seed(2)
  x <- named_normals(c("a", "b"), letters[1:9])
  along <- sample(9L)
  smoothed <- smooth_expression(x, along, 5)
  expect_identical(dimnames(smoothed), dimnames(x))
  expect_close(smoothed[2L, along][3:7], stats::filter(x[2L, along], c(1, 2, 3, 2, 1) / 9)[3:7])
  expect_identical(smooth_expression(x, letters[along], 5), smoothed)
  expect_identical(smooth_expression(x, width = 1), x)
  expect_equal(smooth_expression(rbind(c(3L, NA, 6L, 9L))), rbind(c(3, 4.5, 7, 8)))
  expect_refused(smooth_expression(x, rep(1:3, 3L)), "order: entries 1 and 4 are both sample 1")
})

test_that("merge_species handles repeated names, and names the causes of failure", {
  human <- rbind(A = c(s1 = 1, s2 = 1.1, s3 = 1), B = c(3, 2, 1), A = c(0, 5, 10), C = c(1, 0, 2))
  mouse <- rbind(b = c(s1 = 1, s2 = 2, s3 = 3), a = c(4, NA, 2), c1 = c(1, 2, 4), c2 = c(4, 2, 1))
  table <- data.frame(human = c("A", "B", "C", "C", NA), mouse = c("a", "b", "c1", "c2", "a"))
  both <- list(human = human, mouse = mouse)
  merged <- merge_species(list(human, mouse, human), c("human", "mouse", "human"), table)
  expect_equal(unname(merged$x["A", 1:6]), c(-1, 0, 1, sqrt(0.5), NA, -sqrt(0.5)))
  expect_identical(colnames(merged$x)[c(1L, 4L, 7L)], c("human.s1", "mouse.s1", "human.1.s1"))
  expect_identical(as.character(merged$source), rep(c("human", "mouse", "human.1"), each = 3L))
  expect_identical(merged$genes$mouse, c("b", "a"))
  expect_output(print(merged), "2 genes in 9 samples")
  expect_identical(merge_species(both, orthologs = table, one_to_one = FALSE)$genes$mouse, c("b", "a", "c1", "c2"))
  expect_identical(rownames(merge_species(list(human, human[-2L, ]), c("human", "human"))$x), c("A", "C"))

  expect_refused(merge_species(both[1L], "human", table), "datasets: merging takes at least 2")
  expect_refused(merge_species(both), "orthologs: is empty")
  expect_refused(merge_species(both, c("human", "rat"), table), "species: entry 2 is \"rat\"")
  expect_refused(merge_species(both, c("mouse", "human"), table), "data set 1 and orthologs spell 2 gene names")
  expect_refused(merge_species(both, orthologs = lapply(table, paste0, "_")), "has no gene of data set 1")
  with_mouse <- function(mouse) merge_species(list(human, mouse), names(both), table)
  expect_refused(with_mouse(mouse[, c(1L, 1L)]), "data set 2 repeats the sample name \"s1\"")
  expect_refused(with_mouse(unname(mouse)), "data set 2 has no gene names")
  expect_refused(with_mouse(1:3), "datasets: data set 2: must be a matrix")
  expect_refused(with_mouse(mouse[3:4, ]), "no gene has a one-to-one match")
  expect_refused(with_mouse(replace(mouse, 1L, Inf)), "in data set 2, the value of gene 1 (\"b\")")
})

test_that("merged human and mouse samples cluster by subtype, not by species", {
  table <- read_table("annotation", "orthologs_human_mouse.tsv")
  set.seed(3)
  genes <- nrow(table)
  effects <- matrix(rnorm(genes * 3L) * (runif(genes) < 0.1), genes)
  cohort <- function(names, subtype) {
    x <- effects[, subtype] + rnorm(genes, 8, 3) + rnorm(genes * length(subtype))
    rownames(x) <- names
    x
  }
  subtype <- list(rep(1:3, 10L), rep(1:3, 6L))
  human <- cohort(table$human_symbol, subtype[[1L]])
  mouse <- cohort(table$mouse_symbol, subtype[[2L]])
  species <- rep(1:2, lengths(subtype))
  agreement <- function(x, truth) compare_clusterings(truth, cutree(cluster_tree(x), max(truth)))[["adjusted_rand"]]
  expect_equal(agreement(cbind(human, mouse), species), 1)

  merged <- merge_species(list(human, mouse[sample(genes), ]), c("human", "mouse"), table)
  expect_identical(dim(merged$x), c(16482L, 48L))
  expect_equal(agreement(merged$x, unlist(subtype)), 1)
  expect_lt(agreement(merged$x, species), 0.05)
  rownames(mouse) <- table$mouse_entrez
  by_number <- merge_species(list(human, mouse), c("human", "mouse"), table)
  expect_identical(by_number$x["ACADM", ], merged$x["ACADM", ])
})

test_that("a fold change is a ratio of unlogged values too", {
  x <- read_study("hcc_tcga")$x[, 1:40]
  kept <- function(x, ...) rownames(filter_genes(x, fold = 4, min_samples = 8, ...))
  expect_identical(kept(x), kept(log2(x + 1)))
  expect_gt(length(kept(x, values = "as_is")), 2 * length(kept(x)))
})
