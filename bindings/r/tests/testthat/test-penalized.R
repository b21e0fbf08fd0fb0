logged <- function(name, genes) {
  study <- read_study(name)
  x <- if (name == "colon") log2(study$x + 1) else study$x
  study$x <- x[seq_len(min(genes, nrow(x))), ]
  study
}

expect_like_glmnet <- function(x, y, family, alpha) {
  path <- penalized_path(x, y, alpha, penalties = 15, min_ratio = 0.05, tolerance = 1e-16)
  theirs <- glmnet::glmnet(t(x), y, family, alpha = alpha, lambda = path$lambda, thresh = 1e-15, maxit = 1e7)
  as_dense <- function(beta) if (is.list(beta)) lapply(beta, as.matrix) else as.matrix(beta)
  expected <- as_dense(theirs$beta)
  expect_close(path$coefficients, expected, 1e-3, max(abs(unlist(expected))))
  expect_close(path$lambda[1L], glmnet::glmnet(t(x), y, family, alpha = alpha, nlambda = 3L)$lambda[1L], 1e-6)
  expect_close(predict(path, x, path$lambda[9L]), predict(theirs, t(x), path$lambda[9L]), 1e-3, 1)
}

test_that("paths are glmnet's for every family", {
  skip_if_not_installed("glmnet")
  colon <- logged("colon", 2000L)
  for (alpha in c(0, 0.1, 0.5)) {
    expect_like_glmnet(colon$x, factor(colon$class), "binomial", alpha)
  }
  expect_like_glmnet(colon$x[-1L, ], 10 * colon$x[1L, ], "gaussian", 0.5)
  srbct <- logged("srbct", 500L)
  expect_like_glmnet(srbct$x, factor(srbct$class), "multinomial", 0.5)
  expect_like_glmnet(srbct$x, srbct$class == srbct$class[1L], "binomial", 1)
  lymphoma <- logged("dlbcl_rosenwald", 100L)
  untied <- survival::Surv(rank(lymphoma$time, ties.method = "first"), lymphoma$event)
  expect_like_glmnet(lymphoma$x, untied, "cox", 0.5)
})

test_that("without a penalty the models are those of coxph and glm", {
  data <- survival::veteran
  x <- t(data[c("karno", "age", "diagtime")])
  y <- survival::Surv(data$time %/% 3, data$time + 1, data$status)
  path <- penalized_path(x, y, lambda = 0, covariates = data["trt"], strata = data$celltype, tolerance = 1e-18)
  strata <- survival::strata
  fit <- survival::coxph(y ~ trt + karno + age + diagtime + strata(celltype), data)
  expect_close(coef(path), coef(fit), 1e-6)

  path <- penalized_path(x, data$prior, lambda = 0, covariates = data["celltype"], tolerance = 1e-18)
  fit <- glm(prior > 0 ~ celltype + karno + age + diagtime, binomial, data)
  expect_close(coef(path), coef(fit), 1e-6)
  one <- predict(path, x[, 100L, drop = FALSE], type = "probability", covariates = data[100L, "celltype", drop = FALSE])
  expect_close(one[, "10"], fitted(fit)[100L], 1e-6)
  expect_refused(predict(path, x), "covariates: has 0 terms")
})

test_that("held-out deviances are cv.glmnet's on the same folds", {
  skip_if_not_installed("glmnet")
  colon <- logged("colon", 300L)
  outcomes <- list(binomial = factor(colon$class), gaussian = colon$x[1L, ])
  for (family in names(outcomes)) {
    x <- colon$x[-1L, ]
    path <- penalized_path(x, outcomes[[family]], folds = 5, penalties = 10, min_ratio = 0.1, tolerance = 1e-14)
    theirs <- glmnet::cv.glmnet(
      t(x), outcomes[[family]], family = family, alpha = 0.5, lambda = path$lambda, foldid = path$fold, thresh = 1e-14
    )
    expect_close(path[c("cv_deviance", "cv_error")], theirs[c("cvm", "cvsd")], 1e-4)
    expect_close(path[c("best", "best_1se")], theirs[c("lambda.min", "lambda.1se")])
  }
})

test_that("counts are normalised, and a sample's prediction is its own", {
  class <- rep(c("a", "b"), 15L)
  means <- rlnorm(2000L, 4, 1.5) %o% runif(30L, 0.5, 2)
  means[1:50, class == "b"] <- 3 * means[1:50, class == "b"]
  counts <- matrix(rnbinom(length(means), mu = means, size = 20), 2000L)
  path <- penalized_path(counts, class, folds = 3, values = "counts")
  score <- predict(path, counts, values = "counts")
  expect_equal(predict(path, counts[, 7L, drop = FALSE], values = "counts"), score[7L])
  expect_close(score, predict(path, normalize_counts(counts)), 0.2, 1)
  expect_identical(as.character(predict(path, counts, type = "class", values = "counts")), class)
  logs <- normalize_counts(counts)
  expect_error(predict(path, 2^logs), "neither logged nor clearly read counts")
  expect_error(predict(penalized_path(logs, class, folds = 3), counts), "did not normalise any")
})

test_that("paths print and plot, and refuse bad input", {
  cohort <- simulate_cohort(genes = 200, samples = 45, seed = 1)
  for (y in list(cohort$subtype, rep(c("a", "b", "c"), 15L), cohort$x[1L, ])) {
    path <- penalized_path(cohort$x, y, folds = 3, penalties = 20)
    expect_output(print(path), "best_1se")
    expect_draws(plot(path))
    expect_draws(plot(path, "coefficients"))
    expect_identical(NROW(coef(path)), 201L)
  }
  expect_refused(predict(path, cohort$x, 1e3), "is not on the path")
  expect_refused(penalized_path(replace(cohort$x, 7L, NA), y), "is missing")
  expect_refused(penalized_path(cohort$x, y, alpha = 2), "alpha: is 2")
  expect_refused(penalized_path(cohort$x, y, lambda = -1), "lambda: has -1")
  expect_refused(penalized_path(cohort$x, y, covariates = y), "leaves nothing")
  expect_refused(penalized_path(cohort$x, c(3L, rep(1:2, 22L)), folds = 3), "too small")
})

test_that("the ranker orders genes by their entry", {
  colon <- logged("colon", 2000L)
  ranking <- rank_genes(colon$x, colon$class, "elastic_net", select = 30)
  path <- penalized_path(colon$x, colon$class, tolerance = 1e-9)
  first <- order(ranking$rank)[1:30]
  expect_close(ranking$statistic[first], path$lambda[apply(path$coefficients[first, ] != 0, 1L, which.max)])
  expect_false(is.unsorted(-ranking$statistic[order(ranking$rank)]))
})

test_that("stable genes keep their bound on real noise, and find real signal", {
  set.seed(1)
  colon <- logged("colon", 2000L)
  false <- function(method, times) {
    mean(replicate(times, length(stable_genes(colon$x, sample(colon$class), method, pairs = 25)$genes)))
  }
  expect_lte(false("moderated", 100L), 1)
  expect_lte(false("elastic_net", 20L), 1)
  stable <- stable_genes(colon$x, colon$class)
  expect_gte(length(stable$genes), 3L)
  expect_setequal(stable$genes, names(which(stable$frequency >= stable$threshold)))
  expect_output(print(stable), "Expected false genes")
  expect_draws(plot(stable))
  follow_up <- survival::Surv(rexp(62L), rep(1L, 62L))
  expect_setequal(find_subtypes(colon$x, follow_up, stable)$genes, stable$genes)
  expect_refused(stable_genes(colon$x, colon$class, false_genes = 1e-4), "no bound below")
})
