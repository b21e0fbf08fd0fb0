test_that("t, Welch and F match stats on real data, with and without missing values", {
  set.seed(1)
  colon <- read_study("colon")
  y <- factor(colon$class)
  for (x in list(colon$x[1:400, ], with_holes(colon$x[1:400, ]))) {
    for (method in c("t", "welch")) {
      tests <- apply(x, 1L, function(gene) unlist(t.test(gene ~ y, var.equal = method == "t")[c(1L, 3L)]))
      ranking <- rank_genes(x, y, method)
      expect_close(ranking$statistic, -tests[1L, ])
      expect_close(ranking$p_asymptotic, tests[2L, ])
      expect_close(ranking$p_adjusted, p.adjust(ranking$p_value, "BH"))
    }
  }
  srbct <- read_study("srbct")
  x <- with_holes(srbct$x[1:400, ])
  tests <- apply(x, 1L, function(gene) unlist(oneway.test(gene ~ srbct$class, var.equal = TRUE)[c(1L, 3L)]))
  expect_close(rank_genes(x, srbct$class, "f")[c("statistic", "p_asymptotic")], t(tests))
})

test_that("moderated t and F match limma", {
  skip_if_not_installed("limma")
  set.seed(1)
  for (name in c("colon", "leukemia", "dlbcl_fl", "srbct")) {
    study <- read_study(name)
    design <- model.matrix(~ factor(study$class))
    for (x in list(study$x, if (ncol(design) == 2L) with_holes(study$x[1:1500, ]) else study$x[1:9, ])) {
      fit <- limma::eBayes(limma::lmFit(x, design)[, -1L])
      expected <- if (ncol(design) == 2L) list(fit$t, fit$p.value) else list(fit$F, fit$F.p.value)
      expect_close(rank_genes(x, study$class)[c("statistic", "p_asymptotic")], expected, floor = 1e-200)
    }
  }
})

test_that("tails are accurate from p near 1 to far beyond underflow", {
  set.seed(1)
  for (n in c(4, 9, 32, 33, 80, 500, 20000)) {
    for (classes in c(2L, 3L, 20L)[c(2L, 3L, 20L) < n]) {
      y <- rep_len(seq_len(classes), n)
      noise <- rnorm(n)
      x <- outer(10^seq(-8, 7, by = 0.1), y) + rep(noise - ave(noise, y), each = 151L)
      ranking <- rank_genes(x, y, if (classes == 2L) "t" else "f")
      f <- ranking$statistic^(if (classes == 2L) 2 else 1)
      expected <- suppressWarnings(pf(f, classes - 1, n - classes, lower.tail = FALSE, log.p = TRUE))
      expect_close(ranking$p_asymptotic[expected > -690], exp(expected[expected > -690]))
      expect_true(all(diff(ranking$p_asymptotic) <= 1e-14))
    }
    # Between mirrored classes Welch's t has the same law, and needs no correction.
    y <- rep(1:2, each = n %/% 2)
    noise <- rnorm(n %/% 2)
    ranking <- rank_genes(outer(10^seq(-8, 7, by = 0.1), y) + rep(c(noise, rev(noise)), each = 151L), y, "welch")
    expected <- pf(ranking$statistic^2, 1, length(y) - 2, lower.tail = FALSE, log.p = TRUE)
    expect_close(ranking$log_p, expected, 1e-12, floor = 500)
  }
})

test_that("adjusted p-values match p.adjust", {
  p <- c(a = 0.01, b = NA, c = 0.04, d = 0.04, e = 1, f = 0)
  expect_equal(adjust_p(p), p.adjust(p, "BH"))
  expect_equal(adjust_p(p, "holm"), p.adjust(p, "holm"))
  expect_equal(adjust_p(p, "by"), p.adjust(p, "BY"))
  expect_equal(adjust_p(p, "storey"), 0.4 * p.adjust(p, "BH"))
  expect_refused(adjust_p(c(0.1, 2)), "entry 2 is 2")
})

test_that("Wilcoxon and Kruskal-Wallis match stats", {
  set.seed(1)
  for (name in c("colon", "leukemia", "srbct")) {
    study <- read_study(name)
    x <- with_holes(rbind(study$x[1:150, ], signif(study$x[151:300, ], 1L)))
    y <- factor(study$class)
    ranking <- rank_genes(x, y, "wilcoxon")
    if (nlevels(y) == 2L) {
      tests <- apply(x, 1L, function(gene) {
        test <- wilcox.test(gene ~ y, exact = FALSE)
        c(1 - test$statistic / prod(table(y[!is.na(gene)])), test$p.value)
      })
      expect_close(ranking[c("auc", "p_asymptotic")], t(tests))
    } else {
      expect_close(
        ranking[c("statistic", "p_asymptotic")],
        t(apply(x, 1L, function(gene) unlist(kruskal.test(gene, y)[c(1L, 3L)])))
      )
    }
  }
})

test_that("SAM's statistic and false discovery rate match samr", {
  skip_if_not_installed("samr")
  for (name in c("colon", "leukemia", "srbct")) {
    study <- read_study(name)
    y <- as.integer(factor(study$class))
    type <- if (max(y) == 2L) "Two class unpaired" else "Multiclass"
    capture.output(fit <- samr::samr(list(x = study$x, y = y, logged2 = TRUE), type, nperms = 100L, random.seed = 1L))
    expect_close(rank_genes(study$x, y, "sam")$statistic, fit$tt, floor = 1e-6)
    tests <- permute_genes(study$x, y, "sam", 1000, seed = 1)
    called <- order(-abs(fit$tt))[c(300L, 600L, 900L)]
    false <- vapply(called, function(gene) sum(abs(fit$ttstar0) >= abs(fit$tt[gene])) / 100, 0)
    expect_lt(max(abs(tests$fdr[called] - attr(tests, "null_share") * false / c(300, 600, 900))), 0.04)
    if (max(y) == 2L) expect_lt(abs(attr(tests, "null_share") - fit$pi0), 0.06)
  }
})

test_that("max-T matches multtest: exactly when enumerated, else within sampling error", {
  skip_if_not_installed("multtest")
  max_t <- function(x, y, test, permutations) {
    capture.output(result <- multtest::mt.maxT(x, as.integer(factor(y)) - 1L, test, B = permutations))
    result[order(result$index), c("rawp", "adjp")]
  }
  for (name in c("colon", "leukemia", "srbct")) {
    study <- read_study(name)
    two <- length(unique(study$class)) == 2L
    few <- unlist(lapply(split(seq_along(study$class), study$class), head, if (two) 6L else 2L))
    x <- study$x[101:400, ]
    ours <- permute_genes(x[, few], study$class[few], if (two) "welch" else "f")
    expect_true(attr(ours, "exact"))
    expect_close(ours[c("p_value", "p_fwer")], max_t(x[, few], study$class[few], if (two) "t" else "f", 0L), 1e-8)
    ours <- permute_genes(x, study$class, if (two) "t" else "f", seed = 1)
    theirs <- max_t(x, study$class, if (two) "t.equalvar" else "f", 10000L)
    expect_lt(max(abs(unlist(ours[c("p_value", "p_fwer")]) - unlist(theirs))), 0.035)
  }
})

test_that("Golub's score finds zyxin and CD33 in leukemia", {
  study <- read_study("leukemia")
  ranking <- rank_genes(study$x, study$class, "golub")
  expect_true(all(c("X95735_at", "M23197_at") %in% ranking$gene[ranking$rank <= 10L]))
})

test_that("mRMR on bins matches praznik", {
  # From MRMR() of praznik 11.0.0, given each gene as a factor of ten equally wide bins.
  expected <- list(
    colon = list(selection = c(249, 1559, 1772, 1485, 493, 1042, 260, 765, 1411, 1895), last_score = -0.0655267773704),
    leukemia = list(
      selection = c(1834, 6855, 1771, 2288, 5765, 4377, 2354, 7066, 6041, 2642), last_score = -0.004608899114307
    ),
    srbct = list(selection = c(1389, 742, 129, 153, 1606, 246, 1, 1955, 1708, 107), last_score = 0.01169069944697)
  )
  for (name in names(expected)) {
    study <- read_study(name)
    ranking <- rank_genes(study$x, study$class, "mrmr", bins = 10, select = 10)
    expect_equal(order(ranking$rank)[1:10], expected[[name]]$selection)
    expect_close(ranking$statistic[ranking$rank == 10L], expected[[name]]$last_score)
  }
})

test_that("rankings are compared, combined and drawn", {
  cohort <- simulate_cohort(500, 30, effect = 1, seed = 1)
  rownames(cohort$x)[2L] <- "gene1"
  rankings <- lapply(c(a = "t", b = "wilcoxon", c = "svm_rfe"), rank_genes, x = cohort$x, y = cohort$subtype)
  pairs <- compare_rankings(rankings, c(20, 50))
  expect_identical(pairs$second, c("b", "b", "c", "c", "c", "c"))
  expect_equal(pairs$overlap[4L], 2 * sum(rankings$a$rank <= 50L & rankings$c$rank <= 50L))
  expect_equal(pairs$l1[1L], sum(abs(proportions(rankings$a$relevance) - proportions(rankings$b$relevance))))
  expect_identical(compare_rankings(lapply(rankings, function(table) table[order(table$rank), ]), c(20, 50)), pairs)
  relevance <- sapply(rankings, `[[`, "relevance")
  expect_equal(aggregate_rankings(rankings)$mean_rank, rowMeans(apply(-relevance, 2L, rank)))
  expect_equal(ranking_stability(rankings)$spearman[1L], mean(as.dist(cor(relevance, method = "spearman"))))
  expect_refused(compare_rankings(rankings, 501), "top: holds 501")
  expect_lt(length(capture.output(rankings$a)), 50L)
  for (result in list(rankings$a, rankings$c, pairs, ranking_stability(rankings))) {
    expect_draws(plot(result))
  }
})
