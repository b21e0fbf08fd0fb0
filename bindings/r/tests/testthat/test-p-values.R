# Rates over many null runs are rows of benches/calibration.R.

test_that("a noisier class or sample makes no findings", {
  set.seed(1)
  y <- rep(1:2, c(50L, 10L))
  x <- matrix(rnorm(5000L * 60L), 5000L) * rep(y, each = 5000L)
  ranking <- rank_genes(x, y)
  expect_gt(sum(p.adjust(ranking$p_asymptotic, "BH") <= 0.05), 100L)
  expect_lte(length(called(ranking)), 1L)
  expect_true("rescaled" %in% ranking$p_method)
  expect_lte(sum(permute_genes(x, y, "moderated", 999, seed = 1)$p_fwer <= 0.05), 1L)
})

test_that("a stage of one patient gives no small p", {
  leukemia <- read_study("leukemia")
  set.seed(1)
  ranking <- rank_genes(leukemia$x, sample(rep(1:3, c(36L, 35L, 1L))))
  expect_lt(min(ranking$p_asymptotic), 1e-12)
  expect_length(called(ranking), 0L)
})

test_that("power is kept on true labels and on three against three", {
  set.seed(1)
  y <- rep(1:2, each = 3L)
  few <- list(x = matrix(rnorm(30000L), 5000L) + outer(4 * (1:5000 <= 250L), y), class = y)
  for (study in list(few, read_study("leukemia"), read_study("srbct"))) {
    ranking <- rank_genes(study$x, study$class)
    textbook <- which(p.adjust(ranking$p_asymptotic, "BH") <= 0.05)
    expect_gt(length(textbook), 200L)
    expect_gte(mean(textbook %in% called(ranking)), 0.9)
  }
})

test_that("p-values do not depend on the order of the samples", {
  x <- read_study("leukemia")$x
  set.seed(1)
  for (sizes in list(c(65L, 7L), c(20L, 4L), c(30L, 4L, 4L))) {
    y <- rep(seq_along(sizes), sizes)
    shuffled <- sample(length(y))
    expect_close(rank_genes(x[, shuffled], y[shuffled])$p_value, rank_genes(x[, seq_along(y)], y)$p_value, 1e-6)
  }
})

test_that("the log-rank ranker has no floor, with 39 events or 40", {
  skip_if_not_installed("survival")
  set.seed(1)
  x <- matrix(rnorm(20000L * 200L), 20000L)
  high <- rep(0:1, 100L)
  x[1:10, ] <- x[1:10, ] + rep(8 * high, each = 10L)
  time <- rexp(200L, 20^high)
  for (events in 39:40) {
    y <- survival::Surv(time, rank(time) <= events)
    expect_true(all(1:10 %in% called(rank_genes(x, y, "logrank"))))
  }
})

test_that("times in whole years cost the log-rank ranker no power", {
  skip_if_not_installed("survival")
  set.seed(1)
  y <- survival::Surv(sample(7L, 200L, TRUE), rbinom(200L, 1L, 0.7))
  ranking <- rank_genes(matrix(rnorm(2000L * 200L), 2000L), y, "logrank")
  expect_close(ranking$p_value, ranking$p_asymptotic, 0.5)
})

test_that("one group of 33 differs from each of the others", {
  set.seed(1)
  group <- rep(1:33, each = 15L)
  pairs <- pairwise_logrank(rexp(495L, ifelse(group == 1L, 200, 1)), rep(1, 495L), group)
  expect_identical(sum(pairs$p_adjusted[pairs$first == "1"] <= 0.05), 32L)
})

test_that("the tail of two groups is that of their permutations", {
  set.seed(1)
  for (case in list(c(size = 8, ratio = 4), c(size = 15, ratio = 3), c(size = 3, ratio = 10))) {
    group <- rep(1:2, c(case[["size"]], 80))
    time <- rexp(length(group), ifelse(group == 1L, case[["ratio"]], 1))
    test <- logrank(time, time < 0.6, group)
    sampled <- logrank(time, time < 0.6, group, p_method = "permutation", permutations = 2e6)
    expect_identical(test$p_method, "tilted")
    expect_close(test$p.value, sampled$p.value, 0.25)
  }
  # Only the first and the last ten of 40 deaths are as extreme, and the last ten are not.
  expect_close(logrank(1:40, rep(1, 40L), rep(1:2, c(10L, 30L)))$p.value, 1 / choose(40, 10), 0.25)
})

test_that("Storey's q is Benjamini-Hochberg's where the share of nulls cannot be judged", {
  p <- seq(0.002, 0.4, length.out = 200L)
  expect_equal(adjust_p(p, "storey"), p.adjust(p, "BH"))
})

test_that("a covariate's unit does not change a Cox model's p", {
  skip_if_not_installed("survival")
  p <- function(unit) {
    cox_fit(survival::Surv(time, status) ~ I(age * unit), survival::lung)$coefficients$p_value
  }
  expect_close(c(p(1e-160), p(1e160)), rep(p(1), 2L))
})
