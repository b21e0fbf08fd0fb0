skip_if_not_installed("survival")
library(survival)

test_that("fits match coxph on survival's data sets", {
  expect_like_coxph(Surv(time, status) ~ age + sex + ph.ecog + wt.loss, lung)
  expect_like_coxph(Surv(time, status) ~ celltype + karno * trt + strata(prior), veteran)
  expect_like_coxph(Surv(time, status == 2) ~ log(bili) + poly(age, 2) + factor(edema) + sex, pbc)
  expect_like_coxph(Surv(start, stop, event) ~ age + transplant + strata(surgery), heart)
  expect_like_coxph(Surv(futime, fustat) ~ age, ovarian)
})

test_that("fits match coxph on KMsurv's data sets and on real expression", {
  expect_like_coxph(Surv(time, delta) ~ factor(stage) + age, kmsurv("larynx"))
  expect_like_coxph(Surv(t2, d3) ~ factor(group) + z1 + z8 + strata(z10), kmsurv("bmt"))
  expect_like_coxph(Surv(ageentry, age, death) ~ gender, subset(kmsurv("channing"), age > ageentry))
  study <- read_study("dlbcl_rosenwald")
  expect_like_coxph(Surv(time, event) ~ ., data.frame(study[c("time", "event")], unname(t(study$x[1:10, ]))))
})

test_that("every form of covariates gives the same fit", {
  expected <- cox_fit(Surv(time, status) ~ karno + celltype, veteran)$coefficients
  table <- veteran[c("karno", "celltype")]
  unused <- transform(table, celltype = factor(celltype, c("none", levels(celltype)), ordered = TRUE))
  for (covariates in list(table, unused, model.matrix(~., table)[, -1L])) {
    expect_identical(cox_fit(veteran$time, veteran$status, covariates)$coefficients, expected)
    expect_identical(cox_fit(Surv(veteran$time, veteran$status), covariates)$coefficients, expected)
  }
  expect_refused(cox_fit(1:3, c(1, 1, 0), c("61", "70", "unknown")), "holds numbers as text")
  expect_refused(cox_fit(Surv(time, status) ~ age + offset(sex), lung), "offset(sex) is not supported")
  expect_refused(cox_fit(Surv(time, status) ~ 1, lung), "at least one is needed")
})

test_that("a fit with flagged terms prints and draws", {
  fit <- cox_fit(1:8, rep(1, 8L), data.frame(marked = 1:8 < 4L, age = c(5, 3, 8, 1, 9, 2, 7, 4), site = "a"))
  expect_identical(fit$coefficients$status, c("infinite_ratio", "ok", "collinear"))
  expect_output(print(fit), "infinite_ratio")
  expect_draws(plot(fit))
})

test_that("concordance matches survival's", {
  theirs <- concordance(Surv(time, status) ~ ph.ecog + strata(sex), lung, reverse = TRUE)
  ours <- concordance_index(Surv(time, status) ~ ph.ecog + strata(sex), lung)
  expect_close(ours[1:2], c(theirs$concordance, sqrt(theirs$var)))
})

test_that("screens match coxph, survdiff and maxstat on real expression", {
  skip_if_not_installed("maxstat")
  set.seed(1)
  study <- read_study("dlbcl_rosenwald")
  y <- Surv(study$time, study$event)
  x <- rbind(study$x[1:60, ], round(study$x[61:80, ] * 3), with_holes(study$x[81:100, ]))
  age <- study$x[200L, ]
  arm <- rep(c("a", "b"), 120L)
  each <- function(score) t(apply(x, 1L, score))
  expect_close(rank_genes(x, y)[c("statistic", "p_value", "hazard_ratio")], each(function(gene) {
    report <- summary(coxph(y ~ gene))
    c(report$logtest[c(1L, 3L)], report$conf.int[1L])
  }), 1e-6, floor = 1e-2)
  expect_close(rank_genes(x, y, covariates = age, strata = arm, ties = "breslow")$statistic, each(function(gene) {
    fits <- lapply(c(y ~ age + strata(arm), y ~ age + gene + strata(arm)), function(formula) {
      coxph(formula, data.frame(gene), subset = !is.na(gene), ties = "breslow")$loglik[2L]
    })
    2 * diff(unlist(fits))
  }), 1e-6, floor = 1e-2)
  halves <- each(function(gene) survdiff(y ~ I(gene > median(gene, na.rm = TRUE)))$chisq)
  expect_close(rank_genes(x, y, "logrank")$statistic, halves)
  expect_close(rank_genes(x, y, "cutpoint")[c("statistic", "p_value", "cutpoint")], each(function(gene) {
    test <- maxstat::maxstat.test(y ~ gene, na.omit(data.frame(y, gene)), smethod = "LogRank", pmethod = "Lau92")
    c(test$statistic, if (test$statistic < 1) 1 else test$p.value, test$estimate)
  }))
})

test_that("covariates follow the samples' names", {
  cohort <- simulate_cohort(20, 50, seed = 1)
  y <- Surv(cohort$time, cohort$event)
  age <- data.frame(age = cohort$x[1L, ])
  expected <- rank_genes(cohort$x, y, covariates = age$age)
  expect_identical(expected$status[1:2], c("no_information", "ok"))
  expect_identical(rank_genes(cohort$x, y, covariates = age[50:1, , drop = FALSE]), expected)
  rownames(y) <- colnames(cohort$x)
  expect_identical(rank_genes(cohort$x, y[50:1], covariates = age), expected)
  expect_length(resample_selection(cohort$x, y, top = 5, covariates = age)$genes, 5L)
  expect_refused(rank_genes(cohort$x, y, "cutpoint", covariates = age), "only \"cox\" adjusts")
  expect_refused(rank_genes(cohort$x, y, tie = "efron"), "tie: is not one of the options")
})

test_that("subjects that named covariates lack are dropped and counted", {
  y <- Surv(1:6, rep(1, 6L))
  rownames(y) <- letters[1:6]
  values <- c(a = 1, b = 3, c = 2, d = 1)
  for (covariates in list(values, rev(values), cbind(x = rev(values)), data.frame(x = values))) {
    fit <- cox_fit(y, covariates)
    expect_identical(fit$coefficients, cox_fit(y[1:4], unname(values))$coefficients)
    expect_identical(list(fit$n_dropped, names(fit$risk)), list(2L, letters[1:6]))
  }
})

test_that("a level that only incomplete subjects have is no level", {
  data <- transform(veteran, cell = replace(as.character(celltype), 1:2, c("a", "z")))
  for (column in c("time", "status", "karno", "prior")) {
    holed <- data
    holed[1:2, column] <- NA
    for (formula in c(Surv(time, status) ~ cell + karno + strata(prior), Surv(time, status) ~ cell * karno + prior)) {
      fit <- cox_fit(formula, holed)
      expect_equal(fit$coefficients, cox_fit(formula, data[-(1:2), ])$coefficients)
      expect_output(print(fit), "Reference levels: cell = adeno\n")
    }
  }
  y <- Surv(data$time, data$status)
  rownames(y) <- paste0("s", seq_along(data$cell))
  expect_identical(cox_fit(y[-(1:2)], rev(setNames(data$cell, rownames(y))))$references, c(x = "adeno"))
  fit$proportional_hazards$p_value <- NA_real_
  expect_output(print(fit), "proportional hazards not tested")
})

test_that("a level that is gone before the first event is not the reference", {
  data <- transform(veteran, cell = replace(as.character(celltype), 1L, "a"))
  data[1L, c("time", "status")] <- 0
  fit <- cox_fit(Surv(time, status) ~ cell, data)
  expect_identical(fit$coefficients$status, c("collinear", "ok", "ok", "ok"))
  expect_equal(coef(fit)[-1L], coef(coxph(Surv(time, status) ~ cell, data[-1L, ])), tolerance = 1e-6)
})
