set.seed(1)
donor <- rep(paste0("d", 1:8), 2L)
treatment <- rep(c("control", "drug"), each = 8L)
age <- round(runif(16L, 30, 80))
noise <- matrix(rnorm(8000L) * sqrt(6 / rchisq(500L, 6)), 500L, dimnames = list(paste0("g", 1:500), paste0("s", 1:16)))
x <- noise + 5 * matrix(rnorm(4000L), 500L)[, factor(donor)] + (1:500 <= 25L) %o% (3 * (treatment == "drug"))

test_that("covariates, blocks and trends match limma", {
  skip_if_not_installed("limma")
  stage <- ordered(rep(c("I", "II", "IV", "II"), 4L), c("I", "II", "III", "IV"))
  for (values in list(x, with_holes(x, 0.01))) {
    expect_like_limma(rank_genes(values, treatment, strata = donor), values, model.matrix(~ donor + treatment))
    expect_like_limma(
      rank_genes(values, treatment, covariates = data.frame(donor, age, twice = 2 * age)), values,
      model.matrix(~ donor + age + treatment)
    )
    expect_like_limma(rank_genes(values, age), values, model.matrix(~age))
    expect_like_limma(rank_genes(values, stage), values, model.matrix(~ as.integer(droplevels(stage))))
  }
  group <- factor(stage, ordered = FALSE)
  expect_like_limma(rank_genes(x, group, covariates = age), x, model.matrix(~ age + group), 3:4)
  expect_output(print(rank_genes(x, stage)), "Moderated t test of a trend")
  expect_identical(rank_genes(x, stage, "wilcoxon"), rank_genes(x, group, "wilcoxon"))
  expect_close(rank_genes(x, treatment, "t", strata = donor)$statistic[1L], t.test(x[1L, 9:16] - x[1L, 1:8])$statistic)
  expect_close(rank_genes(x, group, "f", age)$statistic[1L], anova(lm(x[1L, ] ~ age + group))$F[2L])
})

test_that("a design that cannot be tested names its cause", {
  batch <- rep(c("early", "late"), each = 8L)
  expect_refused(
    rank_genes(x, treatment, covariates = data.frame(age, batch, other = 16:1)), "(\"batchlate\") is confounded"
  )
  expect_refused(rank_genes(x, age, covariates = data.frame(months = 12 * age)), "(\"months\") is confounded")
  expect_refused(rank_genes(x, treatment, strata = batch), "strata: are confounded")
  expect_refused(rank_genes(x, treatment, "wilcoxon", strata = donor), "strata: \"wilcoxon\" cannot allow for them")
  expect_refused(rank_genes(x, age + 0.5, "golub"), "needs classes")
})

test_that("covariates and blocks pair by name", {
  expected <- rank_genes(x, treatment, covariates = age, strata = donor)
  table <- data.frame(age, row.names = colnames(x))[16:1, , drop = FALSE]
  blocks <- setNames(donor, colnames(x))[c(2:16, 1L)]
  expect_identical(rank_genes(x, treatment, covariates = table, strata = blocks), expected)
  expect_message(rank_genes(x, treatment, strata = blocks[-1L]), "without a complete outcome: 1 (s2)", fixed = TRUE)
})

test_that("permutations stay within blocks", {
  differences <- x[1:40, 9:16] - x[1:40, 1:8]
  sums <- abs(differences %*% t(as.matrix(expand.grid(rep(list(c(1, -1)), 8L)))))
  for (method in c("auto", "t", "sam")) {
    tests <- permute_genes(x, treatment, method, strata = donor)
    expect_identical(attributes(tests)[c("arrangements", "exact")], list(arrangements = 256L, exact = TRUE))
    expect_close(tests$p_value[1:40], rowMeans(sums >= sums[, 1L] - 1e-9))
  }
  expect_gt(sum(permute_genes(x, treatment, strata = donor)$p_fwer[1:25] <= 0.05), 15L)
  adjusted <- permute_genes(noise + 3 * age[col(x)], age + rnorm(16L, sd = 5), covariates = age, seed = 1)
  expect_true(abs(mean(adjusted$p_value <= 0.1) - 0.1) < 0.05)
})

test_that("resampling and signatures take designs, and keep a donor's samples together", {
  planted <- paste0("g", 1:25)
  for (scheme in c("folds", "subsample", "bootstrap")) {
    selection <- resample_selection(x, treatment, top = 20, scheme = scheme, strata = donor, seed = 1)
    expect_gt(mean(selection$genes %in% planted), 0.8)
  }
  expect_gt(mean(select_signature(x, treatment, sizes = 15, strata = donor, seed = 1)$genes %in% planted), 0.8)
  dose <- runif(60L)
  graded <- matrix(rnorm(30000L), 500L) + (1:500 <= 25L) %o% (3 * dose)
  signature <- select_signature(graded, dose, covariates = rnorm(60L), seed = 1)
  expect_gt(signature$performance, 0.8)
  expect_gt(cor(quietly(predict(signature, graded, "score")), dose), 0.9)
  expect_identical(
    levels(quietly(predict(select_signature(graded, cut(dose, 3L, 1:3, ordered_result = TRUE)), graded))),
    c("1", "2", "3")
  )
  expect_identical(compare_selectors(graded, dose, seed = 1)$criterion, "concordance")
})
