skip_if_not_installed("survival")
library(survival)

test_that("curves and tests match survival on its data sets", {
  cases <- list(
    list(Surv(time, status) ~ sex, lung), list(Surv(time, status) ~ ph.ecog, lung),
    list(Surv(time, status) ~ celltype, veteran), list(Surv(time, status) ~ trt + prior, veteran),
    list(Surv(time, status) ~ x, aml), list(Surv(time, status) ~ rx, survival::colon),
    list(Surv(futime, death) ~ flc.grp, flchain)
  )
  for (case in cases) {
    expect_like_survfit(case[[1L]], case[[2L]])
    expect_like_survdiff(case[[1L]], case[[2L]])
    expect_like_survdiff(case[[1L]], case[[2L]], rho = 1)
  }
  expect_like_survfit(Surv(time, status) ~ 1, lung)
  expect_like_survfit(Surv(start, stop, event) ~ surgery, heart)
  expect_like_survdiff(Surv(time, status) ~ sex + strata(inst), lung)
  expect_like_survdiff(Surv(time, status) ~ celltype + strata(trt, prior), veteran, rho = 0.5)
})

test_that("they match on cohorts with zero times and many ties", {
  for (name in c("hcc_tcga", "dlbcl_rosenwald")) {
    study <- read_study(name)
    data <- data.frame(study[c("time", "event")], third = cut(rank(study$x[1L, ]), 3L))
    expect_like_survfit(Surv(time, event) ~ third, data)
    expect_like_survdiff(Surv(time, event) ~ third, data)
  }
})

test_that("vectors, Surv objects and formulas give the same result", {
  sex <- factor(lung$sex, 0:2, c("unused", "m", "f"))
  dead <- lung$status == 2
  for (analysis in list(kaplan_meier, logrank)) {
    expected <- analysis(lung$time, dead, sex)
    expect_identical(analysis(as.integer(lung$time), dead + 0, droplevels(sex)), expected)
    expect_identical(analysis(Surv(lung$time, dead), sex), expected)
    expect_identical(analysis(Surv(lung$time, dead), group = sex), expected)
    by_formula <- analysis(Surv(time, status) ~ sex, data = lung[c("time", "status")])
    by_formula$formula <- NULL
    expect_identical(by_formula, expected)
  }
  expect_named(expected$observed, c("m", "f"))
  expect_identical(logrank(Surv(time, status) ~ ph.ecog, lung)$n_dropped, 1L)
})

test_that("events are never guessed", {
  expect_refused(kaplan_meier(lung$time, lung$status), "recode it, for example as event == 2")
  expect_refused(kaplan_meier(1:2, c("0:LIVING", "1:DECEASED")), "event: is text (0:LIVING, 1:DECEASED)")
  expect_refused(logrank(1:2, factor(0:1), 1:2), "event: is text")
  expect_refused(kaplan_meier(1:2, c(1, 0.5)), "event: entry 2 is 0.5")
  expect_refused(kaplan_meier(factor(1:2), 0:1), "time: must be numeric, not factor")
  expect_refused(kaplan_meier(Surv(1:2, 0:1, type = "left")), "only right censoring")
  expect_refused(logrank(Surv(time, status) ~ nothing, lung), "nothing")
})

test_that("a small group's test names its method and shows the asymptotic p too", {
  test <- logrank(1:50, rep(1, 50L), 1:50 == 1L)
  expect_equal(test$p.value, 0.02)
  expect_match(test$method, "exact p from all 50 arrangements; asymptotic p = 2.56e-12", fixed = TRUE)
})

test_that("curves print briefly and draw", {
  fit <- kaplan_meier(Surv(time, status) ~ ph.ecog, lung)
  expect_length(capture.output(fit), 6L)
  expect_draws(plot(fit, main = "ECOG", xlab = "Days"))
  expect_draws(plot(kaplan_meier(1, 0), bands = FALSE, risk_table = FALSE))
})

test_that("curves and tests match survival on KMsurv's data sets", {
  expect_like_survdiff(Surv(t2, d3) ~ group + strata(z10), kmsurv("bmt"), rho = 1)
  expect_like_survfit(Surv(time, delta) ~ stage, kmsurv("larynx"))
  channing <- subset(kmsurv("channing"), age > ageentry & ageentry > 816)
  expect_like_survfit(Surv(ageentry, age, death) ~ gender, channing)
  # The exact partial likelihood's score test has the log-rank variance, and takes delayed entry.
  formula <- Surv(ageentry, age, death) ~ gender
  expect_close(logrank(formula, channing)$statistic, coxph(formula, channing, ties = "exact")$score)
})

test_that("quantiles, given times, restricted means and follow-up match survival", {
  formula <- Surv(time, status) ~ celltype
  times <- c(0.5, 30, 100, 180)
  ours <- kaplan_meier(formula, veteran, quantiles = c(0.1, 0.25, 0.6), times = times, horizon = 300)
  fit <- survfit(formula, veteran)
  expect_close(ours$quantiles[3:5], lapply(quantile(fit, c(0.1, 0.25, 0.6)), t))
  expect_close(ours$at_times[-1L], summary(fit, times)[c("time", "n.risk", "surv", "std.err", "lower", "upper")])
  expect_close(ours$restricted_means[3:4], summary(fit, rmean = 300)$table[, c("rmean", "se(rmean)")])
  reverse <- survfit(Surv(time, 1 - status) ~ rx, survival::colon)
  expect_close(
    kaplan_meier(Surv(time, status) ~ rx, survival::colon)$medians$follow_up, summary(reverse)$table[, "median"]
  )
})

test_that("the trend and pairwise tests follow from survdiff", {
  formula <- Surv(time, status) ~ ph.karno
  test <- survdiff(formula, lung)
  along <- function(scores) sum(scores * (test$obs - test$exp))^2 / c(scores %*% test$var %*% scores)
  expect_close(logrank(formula, lung, trend = TRUE)$statistic, along(1:6))
  expect_close(logrank(formula, lung, trend = (1:6)^2)$statistic, along((1:6)^2))
  pairs <- pairwise_logrank(Surv(time, status) ~ celltype, veteran, rho = 1, p_method = "asymptotic")
  chisq <- combn(levels(veteran$celltype), 2L, function(pair) {
    survdiff(Surv(time, status) ~ celltype, veteran[veteran$celltype %in% pair, ], rho = 1)$chisq
  })
  expect_close(pairs[c("statistic", "p_adjusted")], list(chisq, p.adjust(pchisq(chisq, 1, lower.tail = FALSE))))
  expect_identical(pairs$second[1L], "smallcell")
})

test_that("a converted fit is what survfit() gives", {
  for (formula in c(Surv(time, status) ~ 1, Surv(time, status) ~ celltype, Surv(time, status) ~ trt + prior)) {
    ours <- as_survfit(kaplan_meier(formula, veteran))
    fit <- survfit(formula, veteran)
    fields <- c("n", "time", "n.risk", "surv", "std.err", "cumhaz", "std.chaz", "lower", "upper")
    expect_equal(unclass(ours)[fields], unclass(fit)[fields])
    expect_identical(names(ours$strata), if (!is.null(fit$strata)) trimws(names(fit$strata)))
    expect_equal(unname(summary(ours)$table), unname(summary(fit)$table))
    expect_draws(plot(ours))
  }
})

test_that("groups are read as the formula and their values mean them", {
  statistic <- function(formula, data = lung, ...) logrank(formula, data, ...)$statistic
  expect_identical(statistic(Surv(time, status) ~ sex - age), statistic(Surv(time, status) ~ sex))
  by_value <- statistic(Surv(time, status) ~ ph.karno, trend = TRUE)
  expect_equal(statistic(Surv(time, status) ~ I(ph.karno), trend = TRUE), by_value)
  expect_equal(statistic(Surv(time, status) ~ factor(ph.karno, c(50, 55, 6:10 * 10)), trend = TRUE), by_value)
  holed <- transform(lung, time = ifelse(ph.ecog == 3, NA, time))
  formula <- Surv(time, status) ~ ph.ecog
  expect_equal(statistic(formula, holed, trend = TRUE), statistic(formula, subset(lung, ph.ecog < 3), trend = TRUE))
  expect_refused(kaplan_meier(as.Date("2020-01-01") + 1:2, 0:1), "time: must be numeric, not Date")
})

test_that("named groups and covariates follow a named Surv object", {
  y <- Surv(lung$time, lung$status)
  rownames(y) <- paste0("p", seq_len(nrow(lung)))
  sex <- setNames(lung$sex, rownames(y))
  expect_identical(logrank(y, rev(sex)), logrank(y, sex))
  expect_identical(cox_fit(y, data.frame(sex = rev(sex))), cox_fit(y, data.frame(sex)))
  expect_refused(cox_fit(y, setNames(sex, paste0("q", names(sex)))), "no sample name in common")
})

test_that("blank labels are missing in a combination too", {
  data <- data.frame(time = 1:8, event = 1, g = c("", rep("a", 7L)), h = c(1, NaN, 1, 2, 1, 2, 1, 2))
  for (formula in c(survival::Surv(time, event) ~ g + h, survival::Surv(time, event) ~ factor(g) + h)) {
    fit <- kaplan_meier(formula, data)
    expect_identical(list(levels(fit$medians$group), fit$n_dropped), list(c("a, 1", "a, 2"), 2L))
  }
})

test_that("a status as text gets advice in every form", {
  data <- data.frame(time = 1:4, status = c("dead", "alive"))
  for (formula in c(survival::Surv(time, status) ~ 1, survival::Surv(time, factor(status)) ~ 1)) {
    expect_refused(kaplan_meier(formula, data), "recode it as event ==")
  }
})
