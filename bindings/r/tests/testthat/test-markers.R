# Reads of single cells, in groups whose first genes are raised in turn.
draw_cells <- function(group, genes = 300L, depth = 1) {
  means <- stats::rlnorm(genes, -1.5, 2) %o% (depth * stats::rlnorm(length(group), 0, 0.3))
  marked <- outer(seq_len(genes), as.integer(factor(group)), function(gene, own) (gene - 1L) %/% 10L + 1L == own)
  counts <- stats::rpois(length(means), means + 2 * marked)
  matrix(counts, genes, dimnames = list(paste0("g", seq_len(genes)), paste0("c", seq_along(group))))
}

sparse <- function(x) {
  testthat::skip_if_not_installed("Matrix")
  Matrix::Matrix(x, sparse = TRUE)
}

test_that("markers are R's tests of each group against the rest, on real data and on sparse data with gaps", {
  srbct <- read_study("srbct")
  set.seed(1)
  group <- sample(c("b", "t", "nk"), 150L, TRUE)
  cells <- with_holes(log1p(draw_cells(group, 40L)) * rep(c(1, 1, 1, -1), 10L))
  for (case in list(list(srbct$x[1:30, ], srbct$class), list(sparse(cells[rowSums(cells != 0, TRUE) > 0, ]), group))) {
    x <- as.matrix(case[[1L]])
    found <- lapply(c("wilcoxon", "welch", "t"), function(method) rank_markers(case[[1L]], case[[2L]], method))
    genes <- rep_len(seq_len(nrow(x)), nrow(found[[1L]]))
    expected <- t(mapply(as.character(found[[1L]]$group), genes, FUN = function(own, gene) {
      sides <- lapply(split(x[gene, ], case[[2L]] != own), stats::na.omit)
      ranks <- stats::wilcox.test(sides[[1L]], sides[[2L]], exact = FALSE)
      t_tests <- sapply(c(FALSE, TRUE), function(pool) t.test(sides[[1L]], sides[[2L]], var.equal = pool)$p.value)
      shares <- sapply(sides, function(side) mean(side > 0))
      c(ranks$statistic / prod(lengths(sides)), -diff(sapply(sides, mean)), shares, ranks$p.value, t_tests)
    }))
    expect_close(found[[1L]][c("auc", "difference", "detected", "detected_rest")], expected[, 1:4], floor = 1e-3)
    expect_close(found[[2L]][c("difference", "detected", "detected_rest")], expected[, 2:4], floor = 1e-3)
    expect_close(lapply(found, `[[`, "p_value"), expected[, 5:7], 1e-8)
    first <- found[[1L]][as.integer(found[[1L]]$group) == 1L, ]
    expect_equal(first$rank, order(order(-first$auc, -first$difference)))
    expect_close(first$p_adjusted, stats::p.adjust(first$p_safe, "BH"))
  }
})

test_that("blocks remove a batch, as van Elteren's test and a linear model do", {
  set.seed(1)
  batch <- rep(1:3, c(20L, 30L, 40L))
  group <- ifelse(stats::runif(90L) < batch / 4, "a", sample(c("b", "c"), 90L, TRUE))
  x <- round(rbind(3 * batch + stats::rnorm(90L), stats::rnorm(90L) + (group == "a")), 1L)
  expect_lt(rank_markers(x, group)$p_value[1L], 0.01)
  scores <- stats::ave(x[2L, ], batch, FUN = function(own) rank(own) / (length(own) + 1)) - 0.5
  variance <- function(at) stats::var(scores[at]) * sum(group[at] == "a") * mean(group[at] != "a")
  found <- rank_markers(x, group, strata = batch)
  expect_gt(found$p_value[1L], 0.05)
  expect_close(found$statistic[2L], sum(scores[group == "a"]) / sqrt(sum(tapply(1:90, batch, variance))))
  fit <- stats::coef(summary(stats::lm(x[2L, ] ~ I(group == "a") + factor(batch))))
  expect_close(rank_markers(x, group, "t", batch)[2L, c("difference", "statistic", "p_value")], fit[2L, -2L])
  expect_refused(rank_markers(x, batch, strata = batch), "strata: each holds only one group")
  expect_refused(rank_markers(x, group[-1L]), "group: ")
  expect_refused(rank_markers(x, rep("a", 90L)), "group: has only one")
})

test_that("single cells get their markers, and rare genes in a small group give no false ones", {
  set.seed(1)
  group <- rep(c("large", "middle", "small"), c(800L, 185L, 15L))
  counts <- sparse(draw_cells(group, 1500L))
  found <- quietly(rank_markers(counts, group))
  expect_identical(attr(found, "values"), "counts")
  best <- found[found$rank <= 5L, ]
  expect_identical(match(best$gene, rownames(counts)) %/% 10.01 + 1, as.numeric(best$group))
  expect_output(print(found), "The best 5 of 1500 genes for each of 3 groups")
  null <- replicate(20L, quietly(rank_markers(counts, sample(group))), FALSE)
  any_called <- function(p) any(stats::p.adjust(p[3001:4500], "BH") <= 0.05, na.rm = TRUE)
  expect_gt(mean(sapply(null, function(run) any_called(run$p_value))), 0.5)
  expect_lte(mean(sapply(null, function(run) any_called(run$p_safe))), 0.15)
})

test_that("a sparse matrix of any class gives what its dense copy gives, in every analysis", {
  set.seed(1)
  group <- rep(1:2, 20L)
  counts <- draw_cells(group, 200L, 8)
  counts <- counts[rowSums(counts) > 0, ]
  y <- survival::Surv(stats::rexp(40L), rep(1, 40L))
  sets <- split(rownames(counts), seq_len(nrow(counts)) %% 4L)
  signature <- function(x) select_signature(x, group, folds = 3, seed = 1)
  analyses <- list(
    function(x) rank_genes(x, y), function(x) rank_markers(x, group), function(x) as.matrix(filter_genes(x, 2)),
    standardize_genes, cluster_tree, cluster_graph, function(x) consensus_clusters(x, 2, 10, seed = 1),
    function(x) predict(find_subtypes(x), x, "probability"), function(x) score_sets(x, sets),
    function(x) enrich(sets[[1L]], sets, x), function(x) predict(signature(x), x, "score"),
    function(x) predict(train_classifier(x, group), x[rev(rownames(x)), ]), function(x) smooth_expression(x, 1:40),
    function(x) predict(penalized_path(x, group, lambda = 0.1), x, lambda = 0.1),
    function(x) simulate_like(x, group, seed = 1)$x,
    function(x) merge_species(list(x[, 1:20], x[, 21:40]), c("human", "human"))
  )
  for (x in list(counts, log1p(counts))) {
    for (analysis in analyses) {
      expect_equal(quietly(analysis(sparse(x))), quietly(analysis(x)), ignore_attr = "call")
    }
    expect_draws(quietly(plot_heatmap(sparse(x)[1:20, ])))
  }
  expected <- normalize_counts(counts)
  for (class in c("CsparseMatrix", "RsparseMatrix", "TsparseMatrix")) {
    expect_equal(normalize_counts(methods::as(sparse(counts), class)), expected)
  }
  damaged <- sparse(counts)
  damaged@i[2L] <- 5000L
  expect_refused(rank_markers(damaged, group), "indices within each column must rise")
  skip_if_not_installed("SummarizedExperiment")
  expect_equal(normalize_counts(SummarizedExperiment::SummarizedExperiment(list(counts = sparse(counts)))), expected)
})
