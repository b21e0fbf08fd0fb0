skip_if_not_installed("survival")
library(survival)

rows_of <- function(assessment, measure) {
  assessment$metrics[assessment$metrics$measure == measure, c("estimate", "lower", "upper")]
}

test_that("a survival signature's measures on another cohort are riskRegression's and survival's", {
  skip_if_not_installed("riskRegression")
  training <- read_study("hcc_tcga")
  test <- read_study("hcc_icgc")
  genes <- intersect(rownames(training$x), rownames(test$x))
  x <- log2(test$x + 1)
  signature <- select_signature(log2(training$x[genes, ] + 1), Surv(training$time, training$event), seed = 1)
  data <- data.frame(time = test$time, event = test$event, clinical = x[1L, ], site = letters[1:3])
  y <- Surv(data$time, data$event)
  times <- c(12, 24, 36)
  found <- assess_signature(signature, x, y, data[3:4], times, scale = "cohort")
  score <- predict(signature, x, "score", scale = "cohort")
  risks <- 1 - predict(signature, x, "survival", scale = "cohort", times = times)
  expected <- riskRegression::Score(list(risks), Surv(time, event) ~ 1, data, times = times, null.model = FALSE)
  expect_close(rows_of(found, "auc"), as.data.frame(expected$AUC$score)[c("AUC", "lower", "upper")], 2e-4, 1)
  expect_close(rows_of(found, "brier"), as.data.frame(expected$Brier$score)[c("Brier", "lower", "upper")], 2e-4, 1)
  expect_close(found$metrics$estimate[-1L], c(expected$AUC$score$AUC, expected$Brier$score$Brier))
  pairs <- concordance(y ~ score, reverse = TRUE)
  expect_close(rows_of(found, "concordance"), pairs$concordance + c(0, -1, 1) * qnorm(0.975) * sqrt(pairs$var[1L]))
  gain <- anova(coxph(y ~ clinical + site, data), coxph(y ~ clinical + site + score, data))
  expect_close(found$added[c("statistic", "parameter", "p.value")], gain[2L, 2:4], 1e-6)

  calibration <- found$calibration[found$calibration$time == 24, ]
  group <- rep(seq_along(calibration$n), calibration$n)[rank(score)]
  curves <- summary(survfit(y ~ group, conf.type = "log-log"), times = 24)
  expect_close(calibration[c("predicted", "observed")], list(tapply(risks[, 2L], group, mean), 1 - curves$surv))
  expect_close(calibration$lower[curves$surv < 1], 1 - curves$upper[curves$surv < 1])
  expect_close(found$curves$test$statistic, survdiff(y ~ predict(signature, x, scale = "cohort"))$chisq)
  for (type in c("roc", "calibration", "curves")) expect_draws(plot(found, type))
  expect_output(print(found), "added to clinical, siteb, sitec")

  # Without tied times the limits are the same too.
  data$time <- data$time + seq_along(data$time) / 1000
  expected <- riskRegression::Score(list(risks), Surv(time, event) ~ 1, data, times = times, null.model = FALSE)
  untied <- assess_signature(signature, x, Surv(data$time, data$event), times = times, scale = "cohort")
  expect_close(untied$metrics$lower[-1L], c(expected$AUC$score$lower, expected$Brier$score$lower))

  chosen <- na.omit(assess_signature(signature, x, y, scale = "cohort")$metrics)$time
  expect_true(length(chosen) == 6L && all(chosen > 0 & chosen < max(test$time)))
  expect_refused(assess_signature(signature, x, y, times = 1000), "times: holds 1000")
  expect_refused(assess_signature(signature, x, data$site), "y: is classes, but the signature predicts survival")
  late <- assess_signature(signature, x, Surv(data$time / 2, data$time + 1, data$event), scale = "cohort")
  expect_identical(late$metrics$measure, "concordance")
  expect_error(
    assess_signature(signature, log2(training$x + 1), Surv(training$time, training$event)), class = "markerstat_error"
  )
})

test_that("two classes are matched by name, and measured as pROC, riskRegression and glm do", {
  skip_if_not_installed("pROC")
  skip_if_not_installed("riskRegression")
  study <- read_study("colon")
  odd <- seq_along(study$class) %% 2L == 1L
  signature <- select_signature(log2(study$x[, odd]), study$class[odd], seed = 1)
  x <- log2(study$x[, !odd])
  y <- study$class[!odd]
  clinical <- x[1L, ]
  found <- assess_signature(signature, x, y, clinical)
  expect_identical(assess_signature(signature, x, factor(y, rev(signature$levels)), clinical), found)
  score <- predict(signature, x, "score")
  is_second <- as.integer(y == signature$levels[2L])
  curve <- pROC::roc(is_second, score, direction = "<", quiet = TRUE)
  expect_close(rows_of(found, "auc"), pROC::ci.auc(curve)[c(2L, 1L, 3L)])
  expect_close(found$roc[3:4], list(rev(1 - curve$specificities), rev(curve$sensitivities)))
  chance <- predict(signature, x, "probability")[, 2L]
  brier <- riskRegression::Score(list(chance), is_second ~ 1, data.frame(is_second), null.model = FALSE)$Brier$score
  expect_close(rows_of(found, "brier"), c(brier$Brier, brier$lower, brier$upper))
  hits <- split(predict(signature, x) == y, y)
  wilson <- sapply(hits, function(own) suppressWarnings(prop.test(sum(own), length(own), correct = FALSE))$conf.int)
  expect_close(found$recall[3:5], list(sapply(hits, mean), t(wilson)))
  expect_equal(rows_of(found, "balanced_accuracy")$estimate, mean(sapply(hits, mean)))
  expect_close(found$added$statistic, anova(glm(is_second ~ clinical + score, binomial))$Deviance[3L], 1e-6)
  expect_equal(weighted.mean(found$calibration$observed, found$calibration$n), mean(is_second))
  for (type in c("roc", "calibration")) expect_draws(plot(found, type))
  expect_refused(plot(found, "curves"), "does not give")
  expect_refused(assess_signature(signature, x, replace(y, 1L, "polyp")), "y: has the class \"polyp\"")
  expect_refused(assess_signature(signature, x, is_second + 1L), "y: has the class \"1\"")
  expect_refused(assess_signature(signature, x, rep(y[1L], ncol(x))), "only one class")
  expect_refused(assess_signature(signature, x, y, times = 1), "times: apply only to survival")
})

test_that("more classes get the mean AUC and a multinomial test, and a trend gets least squares", {
  skip_if_not_installed("nnet")
  training <- simulate_cohort(genes = 300, samples = 90, subtypes = 3, effect = 0.4, seed = 1)
  test <- simulate_cohort(samples = 150, model = training$model, seed = 2)
  signature <- select_signature(training$x, training$subtype, seed = 1)
  y <- replace(test$subtype, 1:45, 1:3)
  found <- assess_signature(signature, test$x, y)
  chances <- predict(signature, test$x, "probability")
  areas <- sapply(1:3, function(class) concordance(as.integer(y == class) ~ chances[, class])$concordance)
  expect_equal(found$metrics$estimate[1:2], c(mean(areas), mean((chances - outer(y, 1:3, `==`))^2) * 3 / 2))
  deviance_of <- function(formula) nnet::multinom(formula, trace = FALSE, reltol = 1e-14, maxit = 1000L)$deviance
  gain <- deviance_of(y ~ 1) - deviance_of(y ~ log(chances[, -1L] / chances[, 1L]))
  expect_close(found$added[c("statistic", "parameter")], c(gain, 4), 1e-6)
  expect_identical(assess_signature(signature, test$x, replace(y, y == 2L, 3L))$recall$class, c("1", "3"))
  expect_draws(plot(found))

  signature <- select_signature(training$x, training$subtype + sin(1:90), seed = 1)
  dose <- test$subtype + cos(1:150)
  found <- assess_signature(signature, test$x, dose, test$time)
  score <- predict(signature, test$x, "score")
  expect_close(found$added$statistic, 2 * (logLik(lm(dose ~ test$time + score)) - logLik(lm(dose ~ test$time))))
  expect_equal(found$metrics$estimate, concordance(dose ~ score)$concordance)
})

test_that("signatures that a release saved are judged by their scores", {
  cases <- attr(readRDS(test_path("stored", "0.2.0.rds")), "signatures")
  expect_gt(length(cases), 0L)
  for (case in cases) {
    x <- unname(cbind(case$x, case$x)) + sin(seq_len(2L * length(case$x))) / 10
    rownames(x) <- rownames(case$x)
    y <- if (is.null(case$signature$levels)) Surv(seq_len(ncol(x)) + 0.5) else rep(unname(case$class), 2L)
    found <- quietly(assess_signature(case$signature, x, y, scale = "training", values = "as_is"))
    expect_false("brier" %in% found$metrics$measure)
    expect_null(found$calibration)
    expect_output(print(found), "Likelihood ratio")
  }
})

test_that("new single cells are not taken for those of training", {
  set.seed(1)
  class <- rep(1:2, 250L)
  cells <- function() {
    chance <- 0.03 + 0.3 * outer(1:200 <= 5L, class == 2L)
    (matrix(runif(length(chance)), 200L) < chance) * runif(length(chance), 0.5, 3)
  }
  training <- cells()
  signature <- select_signature(training, class, rule = "ensemble", sizes = 25, folds = 3, seed = 1)
  expect_identical(assess_signature(signature, cells(), class)$n, 500L)
  expect_error(assess_signature(signature, training, class), "these very samples")
})
