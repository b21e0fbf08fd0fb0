test_that("results that a release saved still print, plot and predict", {
  files <- list.files(test_path("stored"), full.names = TRUE)
  expect_gt(length(files), 0L)
  for (stored in lapply(files, readRDS)) {
    for (result in stored) {
      expect_output(print(result))
    }
    for (result in stored[c("selection", "ranking", "subtypes", "curves", "cox", "support", "consensus")]) {
      expect_draws(plot(result))
    }
    cohort <- stored$cohort
    expect_equal(simulate_cohort(samples = 24, model = cohort$model, seed = 1)$x, cohort$x)
    expect_identical(as.integer(predict(stored$classifier, cohort$x)), cohort$subtype)
    subtypes <- find_subtypes(cohort$x, survival::Surv(cohort$time, cohort$event), stored$selection)
    expect_equal(subtypes$test[names(stored$subtypes$test)], unclass(stored$subtypes$test))
  }
})
