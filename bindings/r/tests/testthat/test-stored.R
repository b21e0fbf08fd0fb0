releases <- lapply(list.files(test_path("stored"), full.names = TRUE), readRDS)

test_that("results that a release saved still print, plot and predict", {
  expect_gt(length(releases), 1L)
  for (stored in releases) {
    for (result in stored) {
      expect_output(print(result))
      if (!is.null(utils::getS3method("plot", class(result)[1L], optional = TRUE)) && !inherits(result, "hclust")) {
        expect_draws(plot(result))
      }
    }
    expect_draws(plot(stored$subtypes))
    cohort <- stored$cohort
    expect_equal(simulate_cohort(samples = 24, model = cohort$model, seed = 1)$x, cohort$x)
    expect_identical(as.integer(predict(stored$classifier, cohort$x)), cohort$subtype)
    y <- survival::Surv(cohort$time, cohort$event)
    subtypes <- find_subtypes(cohort$x, y, stored$selection, linkage = "complete")
    same <- c("statistic", "p_asymptotic", "n", "observed", "expected")
    expect_equal(subtypes$test[same], stored$subtypes$test[same])
    expect_close(subtypes$test$p.value, stored$subtypes$test$p.value, 0.15)
  }
})

test_that("saved signatures and fitted models give what they gave then", {
  for (stored in releases) {
    for (case in attr(stored, "signatures")) {
      expect_output(print(case$signature), "Signature of")
      expect_draws(plot(case$signature))
      expect_identical(predict(case$signature, case$x, scale = "training"), case$class)
      expect_equal(predict(case$signature, case$x, "score", scale = "training"), case$score, tolerance = 1e-12)
    }
    for (at in seq_along(attr(stored, "exported"))) {
      case <- attr(stored, "signatures")[[at]]
      score <- predict(import_model(attr(stored, "exported")[at]), case$x, "score", scale = "training")
      expect_equal(score, case$score, tolerance = 1e-12)
    }
    if (!is.null(stored$unsupervised)) {
      expect_identical(predict(stored$unsupervised, stored$cohort$x), stored$unsupervised$cluster)
    }
    for (name in names(attr(stored, "draws"))) {
      drawn <- simulate_expression(samples = c(3, 3), model = stored[[name]]$model, seed = 3)$x
      expect_equal(drawn, attr(stored, "draws")[[name]], tolerance = 1e-12)
    }
  }
})

test_that("the latest release has saved a result of every class", {
  saved <- c(releases[[length(releases)]], lapply(attr(releases[[length(releases)]], "signatures"), `[[`, "signature"))
  classes <- getNamespaceInfo("markerstat", "S3methods")[, 2L]
  expect_identical(setdiff(classes, unlist(lapply(saved, class))), character())
})
