test_that("outer-loop accuracy on real sets reaches the published level", {
  for (name in c("hcc_lee", "leukemia", "srbct")) {
    study <- read_study(name)
    for (rule in c("auto", "ensemble")) {
      accuracy <- sapply(seq_len(if (rule == "auto") 4L else 10L), function(seed) {
        quietly(select_signature(study$x, study$class, seed = seed, rule = rule))$performance
      })
      expect_gte(mean(accuracy), if (name == "hcc_lee") 0.92 else 0.95, label = paste(name, rule))
    }
  }
})

test_that("elimination by Dunn index makes each tumour type one branch", {
  srbct <- read_study("srbct")
  signature <- select_signature(srbct$x, srbct$class, "svm_rfe", "dunn", seed = 1)
  tree <- cluster_tree(standardize_genes(srbct$x[signature$model$genes, ]))
  expect_identical(compare_clusterings(srbct$class, cut_tree(tree, 4))[["adjusted_rand"]], 1)
  expect_identical(as.character(quietly(predict(signature, srbct$x))), srbct$class)
  expect_draws(plot(signature))
})

test_that("a survival signature splits another cohort, and is refused on its own", {
  cohorts <- lapply(c("hcc_tcga", "hcc_icgc"), function(name) {
    with(read_study(name), list(x = log2(x + 1), y = survival::Surv(time, event)))
  })
  p <- sapply(1:5, function(seed) {
    signature <- select_signature(cohorts[[1L]]$x, cohorts[[1L]]$y, seed = seed)
    expect_refused(find_subtypes(cohorts[[1L]]$x, cohorts[[1L]]$y, signature), "these very samples")
    risk <- suppressMessages(predict(signature, cohorts[[2L]]$x, "score"))
    expect_identical(as.character(attr(risk, "absent")), setdiff(signature$genes, rownames(cohorts[[2L]]$x)))
    expect_gt(survival::concordance(cohorts[[2L]]$y ~ risk, reverse = TRUE)$concordance, 0.65)
    find_subtypes(cohorts[[2L]]$x, cohorts[[2L]]$y, signature)$test$p.value
  })
  expect_lt(median(p), 0.001)
  selection <- resample_selection(cohorts[[1L]]$x, cohorts[[1L]]$y, seed = 1)
  expect_refused(find_subtypes(cohorts[[1L]]$x, cohorts[[1L]]$y, selection), "these very samples")
})

test_that("the table has a row per method, raw and smoothed, with the stability of its sets", {
  cohort <- simulate_cohort(300, 40, seed = 1)
  table <- compare_selectors(
    with_holes(cohort$x), cohort$subtype, c("welch", "wilcoxon"), smooth = TRUE, order = 40:1, filter = 200, seed = 1
  )
  expect_identical(table$smoothed, rep(c(FALSE, TRUE), each = 10L))
  expect_close(table[3L, c("anhd", "nogueira")], stability(table$sets[[3L]], 300, c("anhd", "nogueira"))$estimate)
  expect_close(table$size, sapply(table$sets, function(sets) mean(lengths(sets))))
  expect_draws(plot(table))
})

test_that("without genes, the p-value comes from permutations", {
  cohort <- simulate_cohort(300, 120, hazard_ratios = c(1, 6), seed = 1)
  found <- find_subtypes(cohort$x, survival::Surv(cohort$time, cohort$event), permutations = 99, seed = 1)
  expect_identical(found$test$p.value, 0.01)
  expect_identical(compare_clusterings(cohort$subtype, found$cluster)[["adjusted_rand"]], 1)
})

test_that("the same patients are recognised in another table, and other patients are not", {
  tcga <- read_study("hcc_tcga")
  named <- function(time, event, samples) `rownames<-`(survival::Surv(time, event), samples)
  by_time <- select_signature(log2(tcga$x + 1), named(tcga$time, tcga$event, tcga$sample), seed = 1)
  by_death <- select_signature(log2(tcga$x + 1), tcga$event, seed = 1)
  rounded <- named(round(tcga$time / 12), tcga$event, tcga$sample)[300:1]
  for (signature in list(by_time, by_death)) {
    expect_refused(suppressMessages(find_subtypes(tcga$x[, 350:2], rounded, signature)), "these very samples")
  }
  reversed <- suppressMessages(find_subtypes(tcga$x[521:1, ], rounded, by_time$sets[[1L]]))
  expect_setequal(reversed$genes, names(by_time$sets[[1L]]))
  lymphoma <- read_study("dlbcl_rosenwald")
  y <- survival::Surv(lymphoma$time, lymphoma$event)
  for (first in split(1:240, rep(1:8, 30L))) {
    selection <- resample_selection(lymphoma$x[1:100, first], y[first], top = 10, seed = 1)
    expect_s3_class(find_subtypes(lymphoma$x[1:100, -first], y[-first], selection), "markerstat_subtypes")
  }
})

test_that("mistaken arguments and genes without values are reported", {
  cohort <- simulate_cohort(100, 45, subtypes = 3, seed = 1)
  expect_refused(select_signature(cohort$x, cohort$subtype, method = "sam"), "rankers")
  signature <- select_signature(cohort$x, cohort$subtype, seed = 1)
  expect_refused(predict(signature, cohort$x, sacle = "training"), "must be empty")
  expect_refused(predict(signature, 0 * cohort$x), "no gene of the signature varies")
  cohort$x[signature$genes[2L], ] <- NA
  expect_message(scores <- predict(signature, cohort$x, "score"), signature$genes[2L])
  expect_identical(colnames(scores), c("1", "2", "3"))
  ensemble <- select_signature(cohort$x[!is.na(cohort$x[, 1L]), ], cohort$subtype, classifier = "svm", seed = 1)
  expect_identical(colnames(quietly(predict(ensemble, cohort$x, "score"))), c("2 vs 1", "3 vs 1", "3 vs 2"))
})
