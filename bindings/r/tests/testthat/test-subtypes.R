skip_if_not_installed("survival")

test_that("subtypes match the same steps in plain R", {
  study <- read_study("hcc_icgc")
  x <- log2(study$x + 1)
  genes <- rownames(x)[seq(1L, 400L, by = 8L)]
  y <- survival::Surv(study$time, study$event)
  found <- find_subtypes(x, y, c(genes, "absent"), k = 3, linkage = "complete")
  cluster <- cutree(hclust(as.dist(1 - cor(t(scale(t(x[genes, ])))))), 3)
  expect_identical(found$cluster, cluster)
  expect_close(found$test$statistic, survival::survdiff(y ~ cluster)$chisq)
  expect_identical(found$absent, "absent")
})

test_that("a clinical table as downloaded is matched by name", {
  x <- read_table("hcc_tcga", "expression.tsv.gz")
  clinical <- read_table("hcc_tcga", "cbioportal_clinical.tsv")
  y <- survival::Surv(clinical$`Overall Survival (Months)`, clinical$`Overall Survival Status` == "1:DECEASED")
  rownames(y) <- clinical$`Sample ID`
  found <- suppressMessages(find_subtypes(x, y, 1:40))
  followed <- intersect(names(x), rownames(y)[!is.na(y)])
  expect_length(found$cluster, 370L)
  expect_setequal(found$dropped$samples, setdiff(names(x)[-1L], followed))
  expected <- survival::survdiff(y[match(followed, rownames(y))] ~ found$cluster[followed])
  expect_close(found$test$statistic, expected$chisq)
})

test_that("two cohorts share a truth, which survives saveRDS()", {
  discovery <- simulate_cohort(500, 90, subtypes = 3, relevant = 60, effect = 3, seed = 1)
  file <- tempfile()
  saveRDS(discovery$model, file)
  validation <- simulate_cohort(samples = 300, model = readRDS(file), seed = 2)
  expect_identical(validation$relevant, discovery$relevant)
  selection <- resample_selection(discovery$x, discovery$subtype, top = 60, seed = 1)
  found <- find_subtypes(validation$x, survival::Surv(validation$time, validation$event), selection, k = 3)
  expect_identical(sum(table(found$cluster, validation$subtype) > 0L), 3L)
  expect_lt(found$test$p.value, 1e-4)
  expect_output(print(found), "3 subtypes of 300 samples, on 60 genes")
  expect_draws(plot(found))
  expect_refused(simulate_cohort(samples = 9, effect = 1, model = discovery$model), "effect: is fixed by the model")
})

test_that("indices go by their names only if all have one", {
  cohort <- simulate_cohort(50, 30, seed = 1)
  x <- cohort$x
  y <- survival::Surv(cohort$time, cohort$event)
  genes <- rownames(x) <- as.character(101:150)
  found <- find_subtypes(x, y, c(setNames(41:45, genes[41:45]), 1:10))
  expect_setequal(found$genes, genes[c(41:45, 1:10)])
  expect_setequal(find_subtypes(x, y, setNames(1:5, genes[41:45]))$genes, genes[41:45])
  expect_refused(find_subtypes(x, y, 101:110), "as.character()")
  expect_identical(enrich(found, list(genes[1:9]), genes), enrich(found$genes, list(genes[1:9]), genes))
  expect_message(enrich(c(`101` = 1, 2, 3), list(genes), genes), "2 row indices have no gene name") |>
    suppressMessages()
})

test_that("rows without a name match nothing", {
  cohort <- simulate_cohort(60, 30, seed = 1)
  x <- cohort$x
  rownames(x)[1:3] <- NA
  found <- find_subtypes(x, survival::Surv(cohort$time, cohort$event), c(NA, paste0("gene", 4:7)))
  expect_identical(found[c("genes", "absent")], list(genes = paste0("gene", 4:7), absent = NA_character_))
  expect_identical(rownames(merge_species(list(x, x), c("human", "human"))$x), paste0("gene", 4:60))
})

test_that("genes that survival chose are not tested on the same patients again", {
  cohort <- simulate_cohort(300, 80, seed = 1)
  other <- simulate_cohort(samples = 60, model = cohort$model, seed = 2)
  y <- survival::Surv(cohort$time, cohort$event)
  found <- find_subtypes(cohort$x, y, permutations = 9, seed = 1)
  expect_error(find_subtypes(cohort$x, y, found), "survival of these very samples")
  again <- suppressMessages(predict(found, cohort$x))
  expect_error(logrank(y, group = again), "training patients")
  expect_setequal(find_subtypes(other$x, survival::Surv(other$time, other$event), found)$genes, found$genes)
})

test_that("a patient whose panel is low is logged as the cohort was", {
  set.seed(1)
  level <- c(rep(2, 20L), runif(280L, 0, 12))
  x <- 2^(level + matrix(rnorm(300L * 40L, sd = 0.2), 300L) + outer(c(rep(c(-1, 1), 10L), numeric(280L)), 0:39 %% 2))
  found <- find_subtypes(x, genes = 1:20)
  expect_identical(found$model$log_offset, 1)
  expect_lt(max(x[1:20, ]), 25)
  expect_equal(predict(found, x[, 1:2], "score"), predict(found, log2(x[, 1:2] + 1), "score"))
})
