skip_if_not_installed("survival")
library(survival)

patients <- transform(lung, sex = c("male", "female")[sex], centre = inst %% 3, start = (time %/% 3) * (age %% 2))
cutoff <- 70
formulas <- list(
  Surv(time, status) ~ age + sex + factor(ph.ecog),
  Surv(time, status) ~ poly(age, 2) + sex * ph.karno + I(age > cutoff),
  Surv(time, status) ~ splines::ns(age, 3) + log(meal.cal) + strata(sex),
  Surv(start, time, status) ~ scale(age) + I(ph.ecog > 0) + strata(sex, centre)
)

# Both fits of each formula, with each way of treating ties.
for_each_fit <- function(check) {
  for (formula in formulas) {
    for (ties in c("efron", "breslow")) {
      environment(formula) <- environment()
      theirs <- coxph(formula, patients, ties = ties, eps = 1e-11, toler.chol = 1e-13, na.action = na.exclude)
      ours <- cox_fit(formula, patients, ties = ties)
      check(ours, theirs, anova(ours), formula)
    }
  }
}

test_that("summaries, intervals and likelihoods are survival's", {
  for_each_fit(function(ours, theirs, sequence, formula) {
    fields <- c("coefficients", "conf.int", "logtest", "sctest", "rsq", "loglik", "n", "nevent")
    expect_equal(summary(ours, 0.9)[fields], summary(theirs, 0.9)[fields], tolerance = 1e-6)
    expect_equal(confint(ours, 1:2, 0.99), confint(theirs, 1:2, 0.99), tolerance = 1e-6)
    expect_equal(list(logLik(ours), AIC(ours), BIC(ours)), list(logLik(theirs), AIC(theirs), BIC(theirs)))
    expect_equal(nobs(ours), theirs$nevent)
    expect_close(sequence, anova(theirs), 1e-6)
    expect_identical(rownames(sequence), rownames(anova(theirs)))
    expect_output(print(summary(ours)), "Likelihood ratio test")
  })
})

test_that("predictions are survival's, whatever the order of columns and levels", {
  new <- transform(patients[c(30:21, 1L), ], sex = factor(sex, c("male", "other", "female")))
  for_each_fit(function(ours, theirs, sequence, formula) {
    same <- patients[rownames(new), ]
    expect_close(predict(ours), predict(theirs), 1e-6, 1)
    expect_equal(predict(ours, rev(new), "risk"), predict(theirs, same, "risk"), tolerance = 1e-6)
    expect_equal(predict(ours, new[2L, ]), predict(ours, new)[2L])
    whole <- which(!is.na(predict(ours, new)))
    expect_close(predict(ours, new[whole, ], "survival"), predict(theirs, same[whole, ], "survival"), 1e-6)
    curve <- summary(survfit(theirs, same[whole[1L], ]), times = c(1, 180, 365))$surv
    expect_close(predict(ours, new, "survival", c(1, 180, 365, 5000))[whole[1L], ], c(curve, NA), 1e-6)
  })
})

test_that("fits of tables, matrices and vectors predict, and bad new data are refused", {
  y <- Surv(veteran$time, veteran$status)
  expected <- predict(coxph(y ~ karno + celltype + strata(trt), veteran), veteran[1:70, ])
  fit <- cox_fit(y, veteran[c("karno", "celltype")], strata = veteran$trt)
  expect_close(predict(fit, veteran[1:70, ], strata = veteran$trt[1:70]), expected, 1e-6)
  expect_refused(predict(fit, veteran), "strata: are needed")
  numbers <- as.matrix(veteran[c("karno", "age")])
  expect_close(predict(cox_fit(y, numbers), numbers[, 2:1]), predict(coxph(y ~ numbers)), 1e-6)
  expect_close(predict(cox_fit(y, veteran$karno), veteran$karno), predict(coxph(y ~ karno, veteran)), 1e-6)

  fit <- cox_fit(Surv(time, status) ~ karno + celltype, veteran)
  karno <- 1
  expect_refused(predict(fit, data.frame(celltype = "large")), "newdata: lacks karno")
  expect_refused(predict(fit, data.frame(karno, celltype = "huge")), "has the level huge")
  expect_refused(predict(fit, data.frame(karno = "high", celltype = "large")), "must be numeric")
  expect_refused(predict(fit, type = "survival"), "times: are needed")
  expect_refused(predict(fit, se.fit = TRUE), "...: must be empty")
  expect_refused(predict(cox_fit(1:6, rep(1, 6), 6:1)), "is infinite")
})

test_that("nested fits are compared, and others are refused", {
  fit <- function(right, data = lung) cox_fit(reformulate(right, quote(Surv(time, status))), data)
  expected <- anova(coxph(Surv(time, status) ~ age, lung), coxph(Surv(time, status) ~ age * sex, lung))
  expect_close(anova(fit("age"), fit("age * sex")), expected, 1e-6)
  expect_refused(anova(fit("age"), fit("age + ph.ecog")), "different subjects (228 and 227)")
  expect_refused(anova(fit("age + ph.karno"), fit("age + sex + ph.ecog")), "different subjects (227 and 227)")
  expect_refused(anova(fit("age"), fit("age + ph.ecog + strata(sex)", lung[-1L, ])), "different subjects")
  expect_refused(anova(fit("age"), fit("age + strata(sex)")), "cannot be compared")
  expect_refused(anova(fit("age"), fit("sex")), "not nested")
  expect_refused(anova(fit("age")), "cannot be found again")
  data <- lung
  changed <- cox_fit(Surv(time, status) ~ age + sex, data)
  data$age <- rev(data$age)
  expect_refused(anova(changed), "have changed")
})

test_that("tidy and glance are broom's", {
  skip_if_not_installed("broom")
  for_each_fit(function(ours, theirs, sequence, formula) {
    tidy <- function(fit) as.data.frame(broom::tidy(fit, exponentiate = TRUE, conf.int = TRUE, conf.level = 0.9))
    expect_equal(tidy(ours), tidy(theirs), tolerance = 1e-6)
    # survival rounds Wald's statistic.
    found <- transform(broom::glance(ours), statistic.wald = round(statistic.wald, 2L))
    expect_identical(names(found), names(broom::glance(theirs)))
    # Rounding in survival's linear predictors parts a few subjects who are tied.
    is_concordance <- grepl("concordance", names(found))
    expect_close(found[is_concordance], broom::glance(theirs)[is_concordance], 1e-3)
    expect_close(found[!is_concordance], broom::glance(theirs)[!is_concordance], 1e-6)
  })
})

test_that("fits that early releases saved have the methods, or say what they lack", {
  stored <- unlist(lapply(test_path("stored", c("0.1.0.rds", "0.2.0.rds")), readRDS), recursive = FALSE)
  fits <- Filter(function(result) inherits(result, "markerstat_cox"), stored)
  expect_gt(length(fits), 0L)
  for (fit in fits) {
    expect_output(print(summary(fit)), "Concordance")
    expect_close(exp(confint(fit)), fit$coefficients[c("lower", "upper")])
    expect_identical(anova(fit, fit)$loglik, rep(as.numeric(logLik(fit)), 2L))
    expect_refused(predict(fit), "fit it again")
    expect_refused(anova(fit), "pass the nested fits")
  }
})

test_that("plots show the numbers and the p-value", {
  text_of <- function(call) {
    file <- tempfile()
    grDevices::pdf(file, compress = FALSE, useKerning = FALSE)
    force(call)
    grDevices::dev.off()
    text <- grep("Tj$", readLines(file, warn = FALSE), value = TRUE, useBytes = TRUE)
    gsub("\\", "", paste(text, collapse = ""), fixed = TRUE)
  }
  fit <- cox_fit(Surv(time, status) ~ sex, lung)
  expect_match(text_of(plot(fit)), "0.59 (0.42 to 0.82)", fixed = TRUE)
  expect_no_match(text_of(plot(fit, numbers = FALSE)), "0.59", fixed = TRUE)
  for (formula in list(Surv(time, status) ~ sex, Surv(start, time, status) ~ centre)) {
    curves <- kaplan_meier(formula, patients)
    p <- format(logrank(formula, patients)$p.value, digits = 2L)
    expect_match(text_of(plot(curves, p_value = TRUE)), paste("log-rank p =", p), fixed = TRUE)
    expect_no_match(text_of(plot(curves)), "log-rank")
  }
})
