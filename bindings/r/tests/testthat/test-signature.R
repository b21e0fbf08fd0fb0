test_that("outer-loop accuracy on real sets reaches the published level", {
  for (name in c("hcc_lee", "leukemia", "srbct")) {
    study <- read_study(name)
    accuracy <- sapply(1:10, function(seed) select_signature(study$x, study$class, seed = seed)$performance)
    expect_gte(mean(accuracy), if (name == "hcc_lee") 0.92 else 0.95, label = name)
  }
})

test_that("elimination by Dunn index makes each tumour type one branch", {
  srbct <- read_study("srbct")
  signature <- select_signature(srbct$x, srbct$class, "svm_rfe", "dunn", seed = 1)
  tree <- cluster_tree(standardize_genes(srbct$x[signature$model$genes, ]))
  expect_identical(compare_clusterings(srbct$class, cut_tree(tree, 4))[["adjusted_rand"]], 1)
  expect_identical(as.character(predict(signature, srbct$x)), srbct$class)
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
