# One test at a time, on simulated data.

# Exponential survival; `censored` is each subject's chance of being censored.
follow_up <- function(censored) {
  death <- rexp(length(censored))
  loss <- rexp(length(censored)) * (1 - censored) / censored
  survival::Surv(pmin(death, loss), death <= loss)
}

two_groups <- function(sizes, censored = 0.3) {
  function(runs) replicate(runs, logrank(follow_up(rep(rep_len(censored, 2L), sizes)), rep(1:2, sizes))$p.value)
}

# Each run has its own follow-up and its own gene.
noise_gene <- function(method, subjects, censored) {
  one <- function() {
    y <- follow_up(rep(censored, subjects))
    p <- if (any(y[, 2L] == 1)) rank_genes(rbind(rnorm(subjects)), y, method)$p_value else NA
    if (is.na(p)) 1 else p
  }
  function(runs) replicate(runs, one())
}

report("log-rank", "100 against 100", two_groups(c(100L, 100L)))
report("log-rank", "10 against 10", two_groups(c(10L, 10L)))
report("log-rank", "3 among 100", two_groups(c(3L, 97L)))
report("log-rank", "10 among 100", two_groups(c(10L, 90L)))
report("log-rank", "100 against 100, 90% censored", two_groups(c(100L, 100L), 0.9))
report("log-rank", "100 against 100, 10% and 70% censored", two_groups(c(100L, 100L), c(0.1, 0.7)))
report("log-rank", "10 among 100, 10% and 70% censored", two_groups(c(10L, 90L), c(0.1, 0.7)))
report("log-rank", "10 among 100, 70% and 10% censored", two_groups(c(10L, 90L), c(0.7, 0.1)))
report("best cutpoint", "100 subjects, none censored", noise_gene("cutpoint", 100L, 0))
report("best cutpoint", "500 subjects", noise_gene("cutpoint", 500L, 0.3))
report("best cutpoint", "100 subjects, 90% censored", noise_gene("cutpoint", 100L, 0.9))
report("median split", "100 subjects", noise_gene("logrank", 100L, 0.3))
report("Cox per gene", "100 subjects", noise_gene("cox", 100L, 0.3))
max_t <- function(samples, method) {
  function(runs) {
    replicate(runs, {
      x <- simulate_cohort(500, sum(samples), subtypes = 1, module_size = 50, correlation = 0.6)$x
      min(permute_genes(x, rep(seq_along(samples), samples), method, permutations = 999)$p_fwer)
    })
  }
}
report("max-T, any of 500 correlated genes", "Welch, 20 against 10", max_t(c(20L, 10L), "welch"), 1000L, 0.065)
report("max-T, any of 500 correlated genes", "moderated, 5 against 5", max_t(c(5L, 5L), "moderated"), 1000L, 0.065)
report("max-T, any of 500 correlated genes", "SAM, three classes of 8", max_t(rep(8L, 3L), "sam"), 1000L, 0.065)
discovered <- function(runs) {
  replicate(
    runs,
    find_subtypes(matrix(rnorm(60000), 1000L), follow_up(rep(0.3, 60L)), top = 20, permutations = 199)$test$p.value
  )
}
report("subtypes on genes chosen by survival", "20 of 1,000 genes, 60 patients", discovered, 400L, 0.08)
# A run that misses the true number of clusters counts as a rejection.
wrong_k <- function(subtypes, ...) {
  settings <- list(500, 60, subtypes = subtypes, relevant = 40 * subtypes, ...)
  one <- function() {
    x <- do.call(simulate_cohort, settings)$x
    as.numeric(consensus_clusters(x)$k == subtypes)
  }
  function(runs) replicate(runs, one())
}
report("consensus, k other than 1", "60 samples, ten modules of 20 genes", wrong_k(1), 100L, 0.1)
report(
  "consensus, k other than 1", "60 samples, two modules of 200 genes",
  wrong_k(1, modules = 2, module_size = 200, correlation = 0.7), 100L, 0.1
)
report("consensus, k other than 1", "60 samples of uneven quality", wrong_k(1, uneven_quality = 1), 100L, 0.1)
report("consensus, k other than 1", "60 samples, 3% outliers", wrong_k(1, outliers = 0.03), 100L, 0.1)
for (k in 2:4) {
  report("consensus, k other than planted", paste(k, "subtypes with 40 markers each"), wrong_k(k), 100L, 0.1)
}
