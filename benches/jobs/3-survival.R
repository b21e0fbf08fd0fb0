subjects <- function(n) {
  group <- sample(1:2, n, replace = TRUE)
  list(time = rexp(n, 0.02 * 1.01^group), event = rbinom(n, 1, 0.7), group = group)
}
large <- subjects(1e6)
small <- subjects(500)
compare(
  "Kaplan-Meier", "1,000,000", "`survfit`", 25,
  seconds(function() kaplan_meier(large$time, large$event)$curves$lower),
  seconds(function() survfit(Surv(time, event) ~ 1, large)$lower)
)
compare(
  "log-rank", "1,000,000", "`survdiff`", 50,
  seconds(function() logrank(large$time, large$event, large$group)$statistic),
  seconds(function() survdiff(Surv(time, event) ~ group, large)$chisq)
)
compare(
  "log-rank, per call", "500", "`survdiff`", 50,
  seconds(function() logrank(small$time, small$event, small$group)$statistic, calls = 2000L),
  seconds(function() survdiff(Surv(time, event) ~ group, small)$chisq, calls = 100L)
)
tied <- list(time = ceiling(large$time), event = large$event, group = sample(3L, 1e6, replace = TRUE))
compare(
  "log-rank, three groups, many ties", "1,000,000", "`survdiff`", 50,
  seconds(function() logrank(tied$time, tied$event, tied$group)$statistic),
  seconds(function() survdiff(Surv(time, event) ~ group, tied)$chisq)
)
tiny <- subjects(20)
compare(
  "log-rank, two small groups", "20", "`survdiff`", 2,
  seconds(function() logrank(tiny$time, tiny$event, tiny$group)$statistic, calls = 500L),
  seconds(function() survdiff(Surv(time, event) ~ group, tiny)$chisq, calls = 100L)
)
rare <- replace(subjects(1e5), "event", list(sample(1e5) <= 30))
compare(
  "log-rank, 30 events", "100,000", "`survdiff`", 2,
  seconds(function() logrank(rare$time, rare$event, rare$group)$statistic),
  seconds(function() survdiff(Surv(time, event) ~ group, rare)$chisq)
)

delayedAssign("x", matrix(rnorm(20000 * 500), 20000))
y <- Surv(small$time, small$event)
size <- "20,000 x 500"
control <- coxph.control()
compare(
  "Cox per gene", size, "`coxph.fit`, scaled from 2,000 genes", 20, screen(x, y, "cox", 2000),
  per_gene(
    x, 2000, function(gene) 2 * diff(coxph.fit(gene, y, NULL, NULL, 0, control, NULL, "efron", NULL, FALSE)$loglik)
  ),
  tolerance = 1e-6
)
survdiff_fit <- utils::getFromNamespace("survdiff.fit", "survival")
compare(
  "median-split log-rank per gene", size, "`survdiff.fit`, scaled from 2,000 genes", 50, screen(x, y, "logrank", 2000),
  per_gene(x, 2000, function(gene) {
    test <- survdiff_fit(y, 1L + c(gene > median(gene)))
    (test$observed[1L] - test$expected[1L])^2 / test$var[1L]
  })
)
delayedAssign("cutpoints", screen(x, y, "cutpoint", 200))
compare(
  "best cutpoint per gene", size, "`maxstat.test`, scaled from 200 genes", 150, cutpoints,
  per_gene(x, 200, function(gene) {
    maxstat::maxstat.test(y ~ gene, data.frame(y, gene), smethod = "LogRank", pmethod = "Lau92")$statistic
  })
)
compare(
  "best cutpoint per gene", size, "`maxstat` without a formula, scaled from 200 genes", 2, cutpoints,
  per_gene(x, 200, function(gene) maxstat::maxstat(y, c(gene), smethod = "LogRank", pmethod = "Lau92")$statistic)
)

cohort <- data.frame(subjects(1e5)[1:2], matrix(rnorm(1e6), 1e5))
cohort$time <- cohort$time * exp(-0.5 * cohort$X1 + 0.3 * cohort$X2)
compare(
  "Cox regression", "100,000 rows, 10 covariates", "`coxph`", 3,
  seconds(function() coef(cox_fit(Surv(time, event) ~ ., cohort))),
  seconds(function() coef(coxph(Surv(time, event) ~ ., cohort))),
  tolerance = 1e-6
)
