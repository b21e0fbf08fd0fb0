x <- matrix(rnorm(20000 * 500, 8), 20000, dimnames = list(paste0("gene", 1:20000), NULL))
two <- sample(rep_len(1:2, 500))
four <- sample(rep_len(1:4, 500))
size <- "20,000 x 500"
# Rfast wants genes in columns, and gets them so before its clock starts.
compare(
  "Welch t", size, "Rfast `ttests`", 8,
  seconds(function() rank_genes(x, two, "welch")$p_asymptotic),
  in_other_r(function(d) Rfast::ttests(d$x, ina = d$y)[, "pvalue"], list(x = t(x), y = two))
)
compare(
  "F, four classes", size, "Rfast `anovas`", 5,
  seconds(function() rank_genes(x, four, "f")$p_asymptotic),
  in_other_r(function(d) Rfast::anovas(d$x, d$y)[, 2L], list(x = t(x), y = four))
)
compare(
  "moderated t", size, "limma", 40,
  seconds(function() rank_genes(x, two)$p_asymptotic),
  seconds(function() limma::eBayes(limma::lmFit(x, cbind(1, two)))$p.value[, 2L])
)

reads <- function() {
  means <- rlnorm(20000, 4, 1.5) %o% runif(500, 0.5, 2)
  matrix(as.integer(rnbinom(1e7, mu = means, size = 10)), 20000)
}
delayedAssign("counts", reads())
covariates <- data.frame(age = rnorm(500), sex = rbinom(500, 1, 0.5), quality = runif(500))
compare(
  "counts to ranking, three covariates", size, "edgeR's filter and TMM, voom and limma", 40,
  seconds(function() c(na.omit(suppressMessages(rank_genes(counts, two, covariates = covariates))$statistic))),
  seconds(function() {
    design <- model.matrix(~ ., cbind(covariates, two))
    kept <- edgeR::DGEList(counts[edgeR::filterByExpr(counts, design), ])
    limma::eBayes(limma::lmFit(limma::voom(edgeR::calcNormFactors(kept), design), design))$t[, 5L]
  })
)

sets <- replicate(500, sample(20000, 200, prob = 1 / (1:20000)), simplify = FALSE)
compare(
  "Nogueira stability", "500 sets of 200", "stabm", 10,
  seconds(function() stability(sets, 20000)$estimate),
  in_other_r(function(sets) stabm::stabilityNogueira(sets, p = 20000), sets)
)
compare(
  "Jaccard stability", "500 sets of 200", "stabm", 100,
  seconds(function() stability(sets, 20000, "jaccard")$estimate),
  in_other_r(function(sets) stabm::stabilityJaccard(sets), sets)
)

compare(
  "Wilcoxon", size, "Rfast `colaucs`", 5,
  seconds(function() rank_genes(x, two, "wilcoxon")$auc),
  in_other_r(function(d) Rfast::colaucs(d$y, d$x), list(x = t(x), y = two - 1))
)

delayedAssign("wide", simulate_cohort(20000, 200, effect = 1))
# praznik gets the bins ready made; ours are cut on the clock.
as_bins <- function(gene) factor(pmin(9, floor((gene - min(gene)) / (max(gene) - min(gene)) * 10)))
compare(
  "mRMR, 100 genes, ten bins", "20,000 x 200", "praznik", 8,
  seconds(function() order(rank_genes(wide$x, wide$subtype, "mrmr", bins = 10)$rank)[1:100]),
  in_other_r(
    function(d) praznik::MRMR(d$x, d$y, 100)$selection,
    list(x = list2DF(lapply(data.frame(t(wide$x)), as_bins)), y = factor(wide$subtype))
  )
)

small <- simulate_cohort(7129, 72, relevant = 400, effect = 1, modules = 50, proportions = c(47, 25), seed = 1)
size <- "7,129 x 72"
delayedAssign("max_t", seconds(function() permute_genes(small$x, small$subtype)$p_fwer))
compare(
  "max-T, 10,000 permutations", size, "multtest, scaled from 1,000", 120, max_t,
  scaled(10, seconds(function() {
    capture.output(tests <- multtest::mt.maxT(small$x, small$subtype - 1L, B = 1000))
    tests$adjp[order(tests$index)]
  })),
  tolerance = 0.05
)
compare(
  "max-T, 10,000 permutations", size, "an R script on BLAS", 8, max_t,
  seconds(function() max_t_script(small$x, small$subtype == 2L, 10000L)),
  tolerance = 0.02
)
compare(
  "SAM, 1,000 permutations", size, "samr, scaled from 100", 200,
  seconds(function() permute_genes(small$x, small$subtype, "sam", 1000)$statistic),
  scaled(10, seconds(function() {
    capture.output(fit <- samr::samr(list(x = small$x, y = small$subtype, logged2 = TRUE), "Two class unpaired"))
    fit$tt
  }))
)
top_50 <- function(rank) which(rank <= 50)
compare(
  "SVM-RFE, one gene a step", size, "scikit-learn", 100,
  checking(seconds(function() rank_genes(small$x, small$subtype, "svm_rfe")$rank), top_50),
  checking(in_python("svm_rfe", rbind(small$subtype, small$x)), top_50)
)
