test_that("settings apply per profile, and a model gives more samples of the same truth", {
  data <- simulate_expression(300, c(8, 6), signatures = c(2, 3), size = list(4, 6), label_noise = 0.5, seed = 1)
  expect_identical(tabulate(data$model$signature), c(4L, 4L, 6L, 6L, 6L))
  expect_false(identical(data$class, data$true_class))
  expect_identical(unname(evaluate_profiles(data, data$x[300:1, ])$class), data$true_class)
  more <- simulate_expression(model = unserialize(serialize(data$model, NULL)), seed = 2)
  expect_identical(list(dim(more$x), more$relevant), list(c(300L, 14L), data$relevant))
  expect_refused(simulate_expression(model = data$model, shared = 1), "shared: is fixed by the model")
  expect_refused(simulate_expression(100, samples = 30), "each of two classes")
  expect_refused(simulate_expression(100, signatures = 1:3), "one for each of the two profiles")
})

test_that("a fit to real data keeps its names and range, and copies no sample", {
  colon <- read_study("colon")
  like <- simulate_like(colon$x, colon$class, seed = 1)
  expect_identical(rownames(like$x), rownames(colon$x))
  expect_identical(c(table(like$class)), c(table(colon$class)))
  expect_identical(unname(evaluate_profiles(like, like$x)$class), like$class)
  expect_true(all(like$x >= min(colon$x) - 1e-9 & like$x <= max(colon$x) + 1e-9))
  expect_gt(cor(rowMeans(like$x), rowMeans(colon$x)), 0.99)
  scaled <- function(x) (x - rowMeans(colon$x)) / apply(colon$x, 1L, sd)
  among_real <- cor(scaled(colon$x))
  expect_lt(max(cor(scaled(like$x), scaled(colon$x))), max(among_real[upper.tri(among_real)]) + 0.05)
  expect_draws(plot(like$fit))
})

test_that("rankers agree on synthetic data as they do on four real sets", {
  for (name in c("colon", "leukemia", "dlbcl_fl", "dlbcl_outcome")) {
    real <- read_study(name)
    # The target is a mean, and a run of five data sets varies by about 0.7 points, so several are pooled.
    studies <- lapply(1:4, function(seed) assess_realism(real$x, real$class, seed = seed))
    study <- studies[[1L]]
    expect_close(study$distance, with(study$points, tapply(abs(real - synthetic), measure == "l1", mean)))
    gaps <- rowMeans(sapply(studies, `[[`, "distance"))
    expect_lte(gaps[["overlap"]], 5, label = name)
    expect_lte(gaps[["l1"]], 0.04, label = name)
  }
  pair <- compare_rankings(lapply(c(a = "golub", b = "welch"), function(method) rank_genes(real$x, real$class, method)))
  expect_close(study$points$real[1:3], c(pair$overlap, pair$l1[1L]))
  expect_draws(plot(study))
})

test_that("recovery is a table by data set and method", {
  study <- assess_rankers(simulate_expression(300, seed = 1), c("golub", "sam"), repeats = 6, seed = 1)
  expect_close(study$mean, colMeans(study$recovery))
  expect_identical(study$wins["golub", "sam"], sum(study$recovery[, "golub"] > study$recovery[, "sam"]))
  expect_draws(plot(study))
})

test_that("independent genes get no factors, and classes go by their labels", {
  set.seed(1)
  x <- matrix(rnorm(12000), 300L) + outer(1:300 <= 60, rep(0:1, 20L))
  y <- rep(c("a", "b"), 20L)
  like <- simulate_like(x, y, seed = 1)
  expect_length(like$model$loadings, 0L)
  expect_identical(assess_fit(like, x, factor(y, c("b", "a")), seed = 1), like$fit)
  expect_identical(c(table(simulate_expression(model = like, samples = c(b = 3, a = 7))$class)), c(a = 7L, b = 3L))
})
