golub <- function() {
  study <- read_study("leukemia")
  x <- log2(pmax(study$x, 100))
  training <- seq_along(study$class) %% 3L > 0L
  list(
    signature = select_signature(x[, training], study$class[training], seed = 1), x = x[, !training],
    class = study$class[!training]
  )
}

test_that("one patient, a batch of one class and another platform are predicted right, or refused", {
  with(golub(), {
    mixed <- predict(signature, x)
    expect_gte(mean(mixed == class), 0.9)
    expect_identical(predict(signature, x[, class == "AML"]), mixed[class == "AML"])
    alone <- vapply(seq_along(class), function(at) as.character(predict(signature, x[, at])), "")
    expect_identical(alone, as.character(mixed))
    set.seed(1)
    other <- x * stats::runif(nrow(x), 0.7, 1.4) + stats::rnorm(nrow(x), 2, 2)
    expect_message(shifted <- predict(signature, other), "not on the scale of training")
    expect_gte(mean(shifted == class), 0.9)
    expect_refused(predict(signature, other[, 1L]), "too few samples")
    expect_refused(predict(signature, other[, class == "ALL"]), "mostly of one class")
    probability <- predict(signature, x, "probability")
    expect_identical(colnames(probability), c("ALL", "AML"))
    expect_lt(mean((probability[, "AML"] - (class == "AML"))^2), 0.08)
    score <- predict(signature, x, "score")
    expect_equal(unname(diff(score)), unname(diff(drop(coef(signature) %*% x[signature$genes, ]))))
    expect_identical(summary(signature)$gene, signature$genes)
    expect_draws(plot(signature))
  })
})

test_that("predicted survival is that of the cohort, and no outcome is stored", {
  tcga <- read_study("hcc_tcga")
  x <- log2(tcga$x + 1)
  y <- survival::Surv(tcga$time, tcga$event)
  signature <- quietly(select_signature(x, y, seed = 1))
  expect_message(curves <- predict(signature, x, "survival", times = c(0, 12, 36)), "used in training")
  expect_close(colMeans(curves), c(1, summary(survival::survfit(y ~ 1), c(12, 36))$surv), 0.05)
  expect_refused(predict(signature, x, "survival", times = 500), "follow-up of training")
  numbers <- rapply(signature, identity, "numeric", how = "unlist")
  expect_false(any(tcga$time[tcga$time != round(tcga$time, 1L)] %in% numbers))
  expect_false(any(rapply(signature, length) == ncol(x)))
  for (model in list(signature, import_model(export_model(signature)))) {
    risk <- quietly(predict(model, x))
    score <- quietly(predict(model, standardize_genes(x), "score"))
    expect_refused(logrank(y, risk), "these very samples")
    expect_refused(logrank(tcga$time, tcga$event, risk), "these very samples")
    expect_refused(cox_fit(y ~ score), "these very samples")
    expect_refused(concordance_index(y, score), "these very samples")
    expect_refused(find_subtypes(x, y, model), "these very samples")
  }
})

test_that("repeats are named, and patients can be given", {
  set.seed(1)
  x <- matrix(stats::rnorm(500 * 30), 500)[, rep(1:30, each = 2L)] + stats::rnorm(500 * 60)
  colnames(x) <- paste0("s", 1:60)
  y <- rep(c("a", "b"), each = 30L)
  expect_message(noticed <- select_signature(x, y, seed = 1), "s1 and s2.*`patient`")
  given <- select_signature(x, y, seed = 1, patient = paste0("p", rep(1:30, each = 2L)))
  expect_identical(given$performance, noticed$performance)
  expect_lt(given$performance, 0.72)
  expect_refused(select_signature(x, y, patient = rep(1:3, 20L)), "are of 3 patients")
})

test_that("exported models predict the same bits, whichever release made them", {
  cohort <- simulate_cohort(200, 60, subtypes = 3, seed = 1)
  new <- simulate_cohort(samples = 20, model = cohort$model, seed = 2)$x[200:1, ]
  y <- c("\u00e9 \"%s", "b", "c")[cohort$subtype]
  signature <- select_signature(cohort$x, y, seed = 1)
  for (model in list(signature, train_classifier(cohort$x, y, "naive_bayes"))) {
    text <- export_model(model)
    expect_identical(predict(import_model(text), new), predict(model, new))
    expect_identical(export_model(import_model(text)), text)
    expect_refused(import_model(substr(text, 1L, 500L)), "no whole markerstat model")
  }
  copy <- import_model(export_model(signature))
  expect_identical(predict(copy, new, "probability"), predict(signature, new, "probability"))
  expect_output(print(copy), "Signature of")
  expect_draws(plot(copy))
  for (case in attr(readRDS(test_path("stored", "0.2.0.rds")), "signatures")) {
    text <- export_model(case$signature)
    expect_false(grepl("\"time\"", text))
    expect_identical(predict(import_model(text), case$x, scale = "training"), case$class)
  }
})
