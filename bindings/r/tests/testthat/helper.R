# The folder of real data named by MARKERSTAT_DATA. Tests that need it are skipped without it.
data_file <- function(...) {
  folder <- Sys.getenv("MARKERSTAT_DATA")
  testthat::skip_if_not(nzchar(folder), "the real data sets are absent")
  file.path(folder, ...)
}

read_table <- function(name, file) {
  utils::read.delim(data_file(name, file), check.names = FALSE)
}

read_study <- function(name) {
  table <- read_table(name, "expression.tsv.gz")
  x <- as.matrix(table[-1L])
  rownames(x) <- table$gene
  c(list(x = x), read_table(name, "samples.tsv"))
}

# A study's 1,000 most variable genes, on a logarithmic scale.
read_variable <- function(name) {
  study <- read_study(name)
  x <- if (name == "leukemia") log2(pmax(study$x, 100)) else study$x
  list(x = filter_genes(x, most_variable = min(1000L, nrow(x))), class = study$class)
}

adjusted_rand <- function(truth, found) {
  compare_clusterings(unname(truth), unname(found))[["adjusted_rand"]]
}

with_holes <- function(x, share = 0.05) {
  x[sample(length(x), share * length(x))] <- NA
  x
}

# Every value agrees to a relative tolerance, where expect_equal() would average over them.
expect_close <- function(actual, expected, tolerance = 1e-9, floor = 1e-300) {
  actual <- as.vector(unlist(actual))
  expected <- as.vector(unlist(expected))
  testthat::expect_identical(is.na(actual), is.na(expected))
  testthat::expect_lte(max(0, abs(actual - expected) / pmax(abs(expected), floor), na.rm = TRUE), tolerance)
}

expect_refused <- function(call, words) {
  testthat::expect_error(call, words, fixed = TRUE, class = "markerstat_error")
}

expect_draws <- function(call) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  grDevices::dev.control("enable")
  margins <- graphics::par("mar")
  testthat::expect_silent(call)
  testthat::expect_gt(length(grDevices::recordPlot()[[1L]]), 3L)
  testthat::expect_identical(graphics::par("mar"), margins)
}

expect_like_survfit <- function(formula, data) {
  for (conf_type in c("log", "log-log", "plain")) {
    ours <- kaplan_meier(formula, data, conf_type = conf_type, conf_level = 0.9)
    fit <- survival::survfit(formula, data, conf.type = conf_type, conf.int = 0.9)
    exits <- fit$n.event + fit$n.censor > 0
    expected <- data.frame(
      unclass(fit)[c("time", "n.risk", "n.event", "n.censor", "surv", "std.err", "lower", "upper")]
    )
    expected$std.err <- fit$surv * fit$std.err
    # The log-log scale is undefined at 1. Older versions of survival give NA there, and newer ones 1.
    expected[conf_type == "log-log" & fit$surv == 1, c("lower", "upper")] <- NA
    expect_close(ours$curves[-1L], expected[exits, ], floor = 1e-6)
    table <- rbind(summary(fit)$table)
    expect_close(
      ours$medians[c("events", "median", "lower", "upper")], table[, c("events", "median", "0.9LCL", "0.9UCL")]
    )
  }
}

expect_like_survdiff <- function(formula, data, rho = 0) {
  ours <- logrank(formula, data, rho = rho, p_method = "asymptotic")
  test <- survival::survdiff(formula, data, rho = rho)
  expect_close(
    c(ours$statistic, ours$p.value), c(test$chisq, pchisq(test$chisq, length(test$n) - 1, lower.tail = FALSE))
  )
  expect_close(ours[c("score", "variance")], list(rowSums(cbind(test$obs - test$exp)), diag(test$var)))
  if (rho == 0) {
    expect_close(ours[c("observed", "expected")], list(rowSums(cbind(test$obs)), rowSums(cbind(test$exp))))
  }
}

expect_like_coxph <- function(formula, data) {
  for (ties in c("efron", "breslow")) {
    ours <- cox_fit(formula, data, ties = ties)
    fit <- survival::coxph(formula, data, ties = ties, eps = 1e-12, toler.chol = 1e-13, iter.max = 50L, model = TRUE)
    report <- summary(fit)
    testthat::expect_identical(ours$coefficients$term, names(stats::coef(fit)))
    table <- cbind(report$coefficients[, c(1L, 3L, 2L), drop = FALSE], report$conf.int[, 3:4, drop = FALSE])
    expect_close(ours$coefficients[2:7], c(table, report$coefficients[, 5L]), 1e-7)
    expect_close(list(ours$loglik, stats::vcov(ours)), list(fit$loglik, stats::vcov(fit)), 1e-7)
    expect_close(ours$tests$statistic, c(2 * diff(fit$loglik), fit$wald.test, fit$score), 1e-7)
    expect_close(c(ours$concordance, ours$concordance_se), report$concordance, 1e-8)
    expect_close(ours$proportional_hazards[-1L], survival::cox.zph(fit, terms = FALSE)$table, 1e-6)
  }
}

kmsurv <- function(name) {
  testthat::skip_if_not_installed("KMsurv")
  sets <- new.env()
  utils::data(list = name, package = "KMsurv", envir = sets)
  sets[[name]]
}

# The mammary table as downloaded, its counts, and its samples.
read_mammary <- function() {
  table <- utils::read.delim(data_file("mammary", "counts_as_downloaded.tsv.gz"))
  x <- as.matrix(table[-(1:2)])
  rownames(x) <- table$EntrezGeneID
  c(list(x = x, table = table), read_table("mammary", "samples.tsv"))
}

# Negative binomial reads of genes with log-normal means; `change` multiplies the first 5% in each sample.
draw_counts <- function(depths, genes = 5000L, change = 1) {
  means <- exp(stats::rnorm(genes, 4, 1.5)) %o% depths
  changed <- seq_len(genes / 20)
  means[changed, ] <- means[changed, ] * rep(change, each = length(changed))
  matrix(
    stats::rnbinom(length(means), mu = means, size = 20), genes,
    dimnames = list(paste0("g", seq_len(genes)), paste0("s", seq_along(depths)))
  )
}

quietly <- suppressMessages

called <- function(ranking) {
  which(ranking$p_adjusted <= 0.05)
}

# The statistics and p-values of limma's moderated test of some columns of a design.
expect_like_limma <- function(ranking, values, design, columns = ncol(design)) {
  table <- limma::topTable(limma::eBayes(limma::lmFit(values, design)), columns, n = Inf, sort.by = "none")
  ranking <- ranking[ranking$status != "too_few_reads", ]
  testthat::expect_identical(nrow(ranking), nrow(table))
  expect_close(ranking$statistic, table[[if (length(columns) > 1L) "F" else "t"]], 1e-6, 1e-3)
  expect_close(ranking$p_asymptotic, table$P.Value, 1e-6)
  if (length(columns) == 1L) {
    expect_close(ranking[[intersect(c("difference", "slope"), names(ranking))]], table$logFC, 1e-6, 1e-3)
  }
  testthat::expect_gte(sum(table$adj.P.Val[called(ranking)] <= 0.05), 0.9 * sum(table$adj.P.Val <= 0.05))
}

voom_of <- function(counts, design) {
  counts <- edgeR::DGEList(counts)
  limma::voom(edgeR::calcNormFactors(counts[edgeR::filterByExpr(counts, design), , keep.lib.sizes = FALSE]), design)
}
