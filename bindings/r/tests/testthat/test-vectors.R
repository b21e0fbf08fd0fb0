skip_if_not_installed("survival")
library(survival)
patients <- paste0("p", 1:40)
time <- setNames(1:40, patients)
event <- setNames(rep(1, 40L), patients)
group <- setNames(rep(c("A", "B"), each = 20L), patients)

test_that("named vectors pair by name", {
  set.seed(1)
  mixed <- function(values) values[sample(40L)]
  expect_close(logrank(time, event, mixed(group))$p_asymptotic, 9.0e-12, 0.01)
  dead <- replace(event, c(3L, 30L), 0)
  entry <- time / 4
  site <- setNames(rep(1:2, 20L), patients)
  risk <- setNames(rnorm(40L), patients)
  for (case in list(
    list(logrank, group), list(pairwise_logrank, group), list(cox_fit, risk), list(concordance_index, risk)
  )) {
    expect_identical(
      case[[1L]](time, mixed(dead), mixed(case[[2L]]), strata = mixed(site), entry = mixed(entry)),
      case[[1L]](time, dead, case[[2L]], strata = site, entry = entry)
    )
  }
  expect_identical(kaplan_meier(unname(time), dead, mixed(group)), kaplan_meier(time, dead, group))
  expect_identical(
    cox_fit(time, dead, list(risk = risk, site = mixed(site))), cox_fit(time, dead, data.frame(risk, site))
  )
  expect_identical(logrank(time, dead, group[-1L])$n_dropped, 1L)
  stage <- rep(c("a", "b", "c"), length.out = 40L)
  expect_identical(
    logrank(time, dead, stage, trend = c(c = 9, a = 0, b = 1)), logrank(time, dead, stage, trend = c(0, 1, 9))
  )
})

test_that("64-bit integers and labelled values are their numbers", {
  skip_if_not_installed("bit64")
  skip_if_not_installed("haven")
  codes <- c(NA, rep(0:1, length.out = 39L))
  x <- matrix(c(1:40 %% 7L, 1:40 %% 5L), 2L, byrow = TRUE)
  for (as_other in list(bit64::as.integer64, function(values) haven::labelled(as.double(values), c(none = 0)))) {
    other <- as_other(codes)
    expect_identical(logrank(as_other(1:40), as_other(unname(event)), other), logrank(1:40, unname(event), codes))
    expect_identical(kaplan_meier(1:40, event, other), kaplan_meier(1:40, event, codes))
    expect_identical(cox_fit(Surv(time, event) ~ other)$loglik, cox_fit(time, event, codes)$loglik)
    expect_identical(cox_fit(time, event, data.frame(other))$loglik, cox_fit(time, event, codes)$loglik)
    expect_identical(quietly(rank_genes(x, other)), quietly(rank_genes(x, codes)))
    table <- list2DF(setNames(lapply(1:40, function(column) as_other(x[, column])), patients))
    expect_identical(standardize_genes(table), standardize_genes(`colnames<-`(x, patients)))
  }
})

test_that("time differences are converted to one unit", {
  days <- as.difftime(7 * 1:40 + 3, units = "days")
  weeks <- as.difftime(1:40 %/% 2, units = "weeks")
  expect_identical(
    kaplan_meier(days, event, group, entry = weeks, times = weeks[20L]),
    kaplan_meier(as.numeric(days), event, group, entry = 7 * as.numeric(weeks), times = 70)
  )
  expect_refused(logrank(Surv(1:40 + 20, event), group, entry = weeks), "entry: is in weeks")
})

test_that("a term may be called like a special one", {
  data <- data.frame(time, event, cluster.k2 = rep(1:2, 20L), offset.x = sin(1:40))
  formula <- Surv(time, event) ~ cluster.k2 + offset.x
  expect_close(coef(cox_fit(formula, data)), coef(coxph(formula, data)), 1e-6)
  expect_close(
    logrank(Surv(time, event) ~ cluster.k2, data)$statistic, survdiff(Surv(time, event) ~ cluster.k2, data)$chisq
  )
  expect_refused(cox_fit(Surv(time, event) ~ frailty.gamma(cluster.k2), data), "is not supported")
})

test_that("what clinical tables write for a missing value is missing", {
  grade <- rep(c("G1", "G2", "[Not Available]", "G3"), 10L)
  clean <- replace(grade, grade == "[Not Available]", NA)
  for (grade in list(grade, factor(grade))) {
    expect_identical(cox_fit(time, event, data.frame(grade)), cox_fit(time, event, data.frame(grade = clean)))
    expect_identical(logrank(time, event, grade, trend = TRUE), logrank(time, event, clean, trend = TRUE))
    expect_identical(logrank(Surv(time, event) ~ grade + group)$n_dropped, 10L)
    expect_message(rank_genes(rbind(sin(1:40)), grade), "without a complete outcome: 10")
  }
  text <- replace(as.character(time), 7L, "[Not Available]")
  expect_refused(logrank(text, event, group), "time: must be numeric, not character: row 7 holds \"[Not Available]\"")
  expect_refused(cox_fit(time, event, data.frame(age = text)), "row 7 holds \"[Not Available]\"")
})

test_that("a survfit carries what other packages need to compute on", {
  set.seed(1)
  data <- data.frame(
    arm = c("a, high", "b"), entry = c(0, 2), sex = rep(1:2, each = 20L), status = rbinom(40L, 1L, 0.8)
  )
  data$exit <- data$entry + rexp(40L)
  refit <- function(fit) {
    call <- as_survfit(fit)$call
    environment(call$formula) <- baseenv()
    survfit(call$formula, if (is.null(call$data)) data[-2L] else eval(call$data))
  }
  fits <- list(
    kaplan_meier(data$exit, data$status, data$arm, entry = data$entry),
    kaplan_meier(Surv(exit, status) ~ arm, data, entry = data$entry), kaplan_meier(Surv(exit, status) ~ ., data[-2L])
  )
  for (fit in fits) {
    expected <- refit(fit)
    exits <- expected$n.event + expected$n.censor > 0
    expect_close(fit$curves[c("n_risk", "survival")], list(expected$n.risk[exits], expected$surv[exits]), floor = 1e-6)
    expect_identical(names(as_survfit(fit)$strata), gsub(" +,", ",", names(expected$strata)))
  }
})
