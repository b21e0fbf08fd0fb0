printed <- function(result) gsub("\\s+", " ", paste(utils::capture.output(print(result)), collapse = " "))
cohort <- simulate_cohort(100, 40, effect = 3, seed = 1)

test_that("a long table prints its best rows, or its first if it was sorted", {
  ranking <- rank_genes(cohort$x, cohort$subtype)
  first_row <- function(table) strsplit(utils::capture.output(print(table))[3L], " +")[[1L]][2L]
  expect_match(printed(ranking), "^The best 20 of 100 genes")
  expect_identical(first_row(ranking), ranking$gene[ranking$rank == 1L])
  expect_identical(first_row(ranking[c("gene", "p_value")]), ranking$gene[which.min(ranking$p_value)])
  expect_identical(first_row(ranking[100:1, ]), "gene100")
  expect_match(printed(ranking["gene"]), "^The first 20")
  expect_match(printed(permute_genes(cohort$x, cohort$subtype, permutations = 19, seed = 1)), "^The best 20")
  found <- enrich(ranking$gene[99:100], split(ranking$gene, rep(1:50, each = 2L)), ranking$gene)
  expect_length(utils::capture.output(found), 12L)
  expect_identical(first_row(found), "50")
})

test_that("a permuted log-rank test names the groups that made it so", {
  test <- logrank(1:90, rep(1, 90L), rep(c("%s", "b", "c"), c(4L, 43L, 43L)))
  expect_s3_class(test, "htest")
  expect_match(printed(test), "group n observed expected %s 4 4 0.11 .* law in: \"%s\"\\. Such a group costs")
  for (size in 17:22) {
    for (group in list(rep(1:2, c(size, 80L - size)), replace(rep(2L, 80L), 3L * seq_len(size), 1L))) {
      test <- logrank(1:80, rep(1, 80L), group, permutations = 9)
      expect_identical(any(test$few_events), test$p_method != "asymptotic")
    }
  }
})

test_that("a sampled p-value at its floor is a bound", {
  sampled <- logrank(1:40, rep(1, 40L), rep(1:2, c(10L, 30L)), p_method = "permutation")
  expect_match(printed(sampled), "p-value <= 1e-04")
  expect_match(printed(logrank(1:6, rep(1, 6L), rep(1:2, each = 3L))), "p-value = 0.1 ")
  expect_match(printed(logrank(1:40, rep(1, 40L), rep(c(1, 2, 2, 2), 10L))), "p-value = 0.")
  skip_if_not_installed("survival")
  y <- survival::Surv(cohort$subtype + 1:40 / 100, rep(1, 40L))
  expect_match(printed(find_subtypes(cohort$x, y, top = 5, permutations = 19, seed = 1)), "times: p <= 0.05")
})

test_that("the restricted mean prints if a horizon was given", {
  expect_match(printed(kaplan_meier(1:4, rep(1, 4L), horizon = 2)), "horizon mean .* all 2 1.75")
  expect_no_match(printed(kaplan_meier(1:4, rep(1, 4L))), "horizon")
})

test_that("errors name the argument that would help", {
  expect_refused(merge_species(list(tcga = cohort$x, icgc = cohort$x)), "names were taken as species")
  expect_error(merge_species(list(cohort$x, cohort$x), c("a", "b")), "species differ$")
  expect_refused(consensus_clusters(replace(cohort$x, 1L, NA), method = "tree"), "references = 0")
})
