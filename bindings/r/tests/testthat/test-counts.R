set.seed(1)
class <- rep(c("a", "b"), each = 6L)
unchanged <- draw_counts(rep(c(1, 1.5), each = 6L))

test_that("TMM factors and log counts per million match edgeR", {
  skip_if_not_installed("edgeR")
  sparse <- matrix(rpois(24000L, rexp(2000L, 4) %o% (1:12)), 2000L)
  sparser <- matrix(rpois(24000L, rexp(2000L, 50) %o% (1:12)), 2000L)
  for (x in list(
    unchanged, sparse, sparser, unname(unchanged[, c(1L, 1L)]), read_mammary()$x, read_study("liver_chip")$x
  )) {
    logs <- normalize_counts(x)
    expect_close(attr(logs, "factors"), edgeR::calcNormFactors(x))
    expect_close(logs, edgeR::cpm(edgeR::calcNormFactors(edgeR::DGEList(x)), log = TRUE), floor = 1)
  }
})

test_that("real counts give the statistics of edgeR's filter, TMM and voom", {
  skip_if_not_installed("edgeR")
  liver <- read_study("liver_chip")
  design <- model.matrix(~ factor(liver$class))
  expect_like_limma(quietly(rank_genes(liver$x, liver$class)), voom_of(liver$x, design), design)
  mammary <- read_mammary()
  cell <- mammary$class
  stage <- factor(mammary$stage, unique(mammary$stage))
  dose <- c(3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8) / 2
  cases <- list(
    list(~cell, 2L, list(cell)), list(~stage, 2:3, list(stage)),
    list(~ stage + cell, 4L, list(cell, strata = stage)),
    list(~ stage + dose + cell, 5L, list(cell, covariates = data.frame(stage, dose))),
    list(~ cell + stage, 3:4, list(stage, strata = cell)),
    list(~ cell + as.integer(stage), 3L, list(as.ordered(stage), covariates = cell)),
    list(~ cell + dose, 3L, list(dose, strata = cell))
  )
  for (case in cases) {
    design <- model.matrix(case[[1L]])
    ranking <- quietly(do.call(rank_genes, c(list(mammary$x), case[[3L]])))
    expect_like_limma(ranking, voom_of(mammary$x, design), design, case[[2L]])
  }
})

test_that("depth alone changes no gene, whatever the ranker, and the result says what was done", {
  expect_message(ranking <- rank_genes(unchanged, class), "read counts")
  expect_length(called(ranking), 0L)
  expect_output(print(ranking), "voom weights.*normalised and logged.*too few reads: [0-9]+")
  expect_true(all(is.na(ranking$p_value[ranking$status == "too_few_reads"])))
  expect_identical(quietly(rank_genes(unchanged + 0, class)), ranking)
  expect_identical(expect_silent(rank_genes(unchanged, class, values = "counts")), ranking)
  expect_gt(length(called(rank_genes(unchanged, class, values = "as_is"))), 1000L)
  deep <- draw_counts(rep(c(1, 5), each = 6L))
  for (method in c("t", "welch", "f", "wilcoxon")) {
    expect_lte(length(called(quietly(rank_genes(deep, class, method)))), 5L)
    expect_lte(sum(quietly(permute_genes(deep, class, method))$fdr <= 0.05, na.rm = TRUE), 5L)
  }
  for (method in c("golub", "sam", "mrmr", "svm_rfe")) {
    top <- quietly(rank_genes(deep, class, method))$rank <= 100L
    higher <- rowMeans(normalize_counts(deep)[top, ] * rep(c(-1, 1), each = 600L)) > 0
    expect_true(abs(mean(higher) - 0.5) < 0.25)
  }
})

test_that("other kinds of values are taken as they are", {
  genotypes <- matrix(rbinom(6000L, 2L, runif(500L)), 500L)
  tpm <- t(t(unchanged) / colSums(unchanged)) * 1e6
  made <- list(
    genotypes, simulate_fingerprints(c(6, 6), 200, seed = 1)$x, log2(unchanged + 1), round(log2(unchanged + 1)), tpm,
    round(tpm, 1L), tpm[1:500, ], matrix(rpois(6000L, 50), 500L)
  )
  real <- lapply(
    c("colon", "leukemia", "dlbcl_fl", "hcc_tcga", "hcc_icgc", "prostate"), function(name) read_study(name)$x
  )
  for (x in c(made, real, list(pmax(real[[2L]], 100), real[[4L]][, 1:6]))) {
    y <- seq_len(ncol(x)) %% 2L
    expect_identical(expect_silent(rank_genes(x, y)), rank_genes(x, y, values = "as_is"))
  }
})

test_that("fractional values that differ in depth are normalised or refused", {
  partly <- unchanged * ifelse(runif(5000L) < 0.6, runif(60000L, 0.9, 1.1), 1)
  expect_identical(attr(quietly(rank_genes(partly, class)), "values"), "counts")
  scaled <- unchanged * runif(60000L, 0.9, 1.1)
  depths <- max(colSums(scaled)) / min(colSums(scaled))
  for (analysis in list(rank_genes, permute_genes, select_signature, cluster_quality)) {
    expect_refused(analysis(scaled, class), sprintf("differ in depth, by %.1f times", depths))
  }
  expect_length(called(rank_genes(scaled, class, values = "counts")), 0L)
  expect_refused(rank_genes(replace(scaled, 2L, -1), class, values = "counts"), "gene 2 (\"g2\") in sample 1")
  expect_refused(quietly(rank_genes(cbind(0, unchanged[, -1L]), class)), "sample 1 (\"\") has no reads")
  expect_refused(rank_genes(unchanged, class, values = "tpm"), "values: is \"tpm\"")
})

test_that("no analysis sees the depth", {
  group <- rep(1:2, 15L)
  depth <- rep(c(1, 1, 8, 8), length.out = 30L)
  x <- draw_counts(depth, 1000L, c(1, 4)[group])
  agrees <- function(cluster) expect_identical(compare_clusterings(group, unname(cluster))[["adjusted_rand"]], 1)
  quietly({
    agrees(cut_tree(cluster_tree(x, "euclidean", "ward.D2"), 2))
    agrees(cut_tree(cluster_tree(distance_matrix(x, "manhattan"), linkage = "ward.D2"), 2))
    agrees(cut_tree(cluster_support(x, "euclidean", "ward.D2", replicates = 5, seed = 1)$tree, 2))
    agrees(cut_tree(cluster_tree(standardize_genes(x)[1:100, ]), 2))
    agrees(consensus_clusters(x, 2, 50, 0, metric = "euclidean", linkage = "ward.D2", seed = 1)$cluster)
    merged <- merge_species(list(x[, 1:16], x[, 17:30]), c("human", "human"))
    agrees(cut_tree(cluster_tree(merged$x[1:100, ]), 2))
    expect_identical(unname(merged$values), c("counts", "counts"))
    kept <- filter_genes(x, fold = 2.5, min_samples = 13, reference = group == 1L)
    expect_true(nrow(kept) > 10L && all(rownames(kept) %in% paste0("g", 1:50)))
    expect_identical(kept, normalize_counts(x)[rownames(kept), ])
    expect_identical(smooth_expression(x), smooth_expression(normalize_counts(x)))
    expect_true(all(resample_selection(x, group, top = 30, seed = 1)$genes %in% paste0("g", 1:50)))
    expect_lt(cluster_quality(x, depth, "euclidean")[["silhouette"]], 0.2)
    skip_if_not_installed("survival")
    y <- survival::Surv(rexp(30L, depth), rep(1, 30L))
    agrees(find_subtypes(x, y, 1:100, metric = "euclidean", linkage = "ward.D2")$cluster)
    expect_lte(length(called(rank_genes(x, y))), 10L)
  })
})

test_that("a model that was trained on counts predicts each sample from its own counts", {
  group <- rep(1:2, 30L)
  x <- draw_counts(c(rep(c(1, 3), 20L), rep(c(6, 0.5), 10L)), 2000L, c(1, 2.5)[group])
  new <- x[, 41:60]
  signature <- quietly(select_signature(x[, 1:40], group[1:40], seed = 1))
  score <- function(x) quietly(predict(signature, x, "score", scale = "training"))
  expect_identical(unname(score(new) > 0), group[41:60] == 2L)
  expect_equal(score(new[, 3L, drop = FALSE]), score(new)[3L])
  expect_equal(score(new[2000:1, ]), score(new))
  expect_equal(score(new[1:700, ]), score(new), tolerance = 0.2)
  expect_equal(score(normalize_counts(new)), score(new), tolerance = 0.2)
  expect_refused(score(new[signature$genes[1:12], ]), "could normalise them")
  on_logs <- select_signature(normalize_counts(x[, 1:40]), group[1:40], seed = 1)
  expect_identical(as.integer(quietly(predict(on_logs, new, scale = "training"))), group[41:60])
  for (method in c("svm", "naive_bayes", "centroid")) {
    classifier <- quietly(train_classifier(x[1:400, 1:40], group[1:40], method))
    expect_identical(as.integer(predict(classifier, new)), group[41:60])
  }
  expect_refused(predict(classifier, new, type = "prob"), "takes no type")
})

test_that("the mammary file needs no preparation", {
  mammary <- read_mammary()
  quietly({
    expect_identical(rank_genes(mammary$table, mammary$class), rank_genes(mammary$x, mammary$class))
    expect_identical(unname(cut_tree(cluster_tree(mammary$table), 2)), rep(1:2, each = 6L))
    signature <- select_signature(mammary$table, mammary$class, seed = 1)
    expect_identical(signature$performance, 1)
    expect_identical(as.character(predict(signature, mammary$table)), mammary$class)
  })
})

test_that("Bioconductor's objects mean what their makers mean", {
  skip_if_not_installed("edgeR")
  skip_if_not_installed("SummarizedExperiment")
  design <- model.matrix(~class)
  counts <- edgeR::DGEList(unchanged)
  expect_identical(expect_silent(rank_genes(counts, class)), rank_genes(unchanged, class, values = "counts"))
  counts <- edgeR::calcNormFactors(counts[edgeR::filterByExpr(counts, design), ], "upperquartile")
  ranking <- rank_genes(counts, class)
  expect_length(called(ranking), 0L)
  expect_equal(unname(attr(ranking, "factors")), counts$samples$norm.factors)
  weighted <- limma::voom(counts, design)
  expect_like_limma(ranking, weighted, design)
  expect_like_limma(rank_genes(weighted, class), weighted, design)
  expect_equal(permute_genes(weighted, class)$statistic, ranking$statistic)
  weighted$weights <- 1:12
  expect_like_limma(rank_genes(weighted, class), weighted, design)
  expect_close(normalize_counts(counts), edgeR::cpm(counts, log = TRUE), floor = 1)

  logs <- normalize_counts(unchanged)[, ]
  both <- SummarizedExperiment::SummarizedExperiment(list(counts = unchanged, logcounts = logs))
  expect_message(ranking <- rank_genes(both, class), "assay \"logcounts\"")
  expect_identical(ranking$statistic, rank_genes(logs, class)$statistic)
  expect_output(print(ranking), "Assay: logcounts")
  for (chosen in list(list(assay = "counts"), list(assay = 1), list(values = "counts"))) {
    expect_identical(attr(quietly(do.call(rank_genes, c(list(both, class), chosen))), "values"), "counts")
  }
  expect_refused(rank_genes(both, class, assay = "tpm"), "has 2 assays: counts, logcounts")
  both$sizeFactor <- rep(1, 12L)
  expect_gt(length(called(rank_genes(both, class, assay = "counts"))), 1000L)
})
