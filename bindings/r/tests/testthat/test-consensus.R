test_that("real tumours get their known subtypes, in about their number", {
  for (name in c("leukemia", "hcc_lee", "tissues")) {
    study <- read_variable(name)
    k <- length(unique(study$class))
    found <- consensus_clusters(study$x, seed = 1)
    expect_lte(abs(found$k - k), as.integer(name == "leukemia"), label = name)
    expect_gt(min(tabulate(found$cluster)), 5L)
    expect_named(found$clusters, as.character(2:6))
    expect_gt(adjusted_rand(study$class, found$clusters[[k - 1L]]), 0.7)
    expect_gt(adjusted_rand(study$class, find_subtypes(study$x, k = k)$cluster), 0.7)
    centred <- study$x - rowMeans(study$x)
    widths <- cluster::silhouette(found$cluster, stats::as.dist(1 - stats::cor(centred)))
    expect_close(found$scores$silhouette[found$k - 1L], mean(widths[, 3L]), 0.02)
  }
})

test_that("noise has no clusters, with an outlier, uneven quality or correlated genes", {
  set.seed(1)
  noise <- function() matrix(stats::rnorm(500 * 40, sd = 0.7), 500)
  uneven <- function(x) x * rep(exp(stats::rnorm(40, sd = 0.4)), each = 500L)
  factors <- function() matrix(stats::rnorm(1500, sd = 0.4), 500) %*% matrix(stats::rnorm(120), 3L)
  kinds <- list(
    outlier = function() noise() + c(stats::rnorm(500), numeric(500 * 39)), uneven = function() uneven(noise()),
    correlated = function() noise() + factors(), both = function() uneven(noise() + factors())
  )
  for (kind in names(kinds)) {
    runs <- replicate(20L, consensus_clusters(kinds[[kind]]() + stats::rnorm(500, 8, 1.5), resamples = 10), FALSE)
    expect_lte(sum(sapply(runs, `[[`, "k") > 1L), 3L, label = kind)
    if (kind == "outlier") expect_identical(unique(lapply(runs, `[[`, "outliers")), list(1L))
  }
  expect_refused(predict(runs[[which.min(sapply(runs, `[[`, "k"))]], noise()), "no clusters were found")
})

test_that("an outlier is reported and makes no subtype, by any metric", {
  cohort <- simulate_cohort(300, 40, relevant = 100, seed = 1)
  set.seed(1)
  cohort$x[, 7L] <- cohort$x[, 7L] + stats::rnorm(300, sd = 6)
  for (metric in c("pearson", "euclidean")) {
    both <- list(find_subtypes(cohort$x, metric = metric), consensus_clusters(cohort$x, metric = metric, seed = 1))
    for (found in both) {
      expect_identical(found$outliers, colnames(cohort$x)[7L])
      expect_identical(adjusted_rand(cohort$subtype[-7L], found$cluster[-7L]), 1)
      expect_output(print(found), "Outliers")
      expect_draws(plot(found))
    }
  }
})

test_that("half of a cohort assigns the other half as clustering all of it does", {
  for (name in c("tissues", "leukemia")) {
    study <- read_variable(name)
    k <- length(unique(study$class))
    set.seed(1)
    halves <- replicate(10L, sample(seq_along(study$class) %% 2L == 0L), FALSE)
    for (cluster in list(function(x) find_subtypes(x, k = k), function(x) consensus_clusters(x, k, 100, 0, seed = 1))) {
      whole <- cluster(study$x)$cluster
      agreement <- function(half) {
        sum(apply(table(predict(cluster(study$x[, half]), study$x[, !half]), whole[!half]), 1L, max)) / sum(!half)
      }
      expect_gte(mean(sapply(halves, agreement)), 0.9, label = name)
      half <- halves[[1L]]
      model <- cluster(study$x[, half])
      new <- study$x[, !half]
      assigned <- predict(model, new)
      expect_identical(unname(predict(model, new[, 1L])), unname(assigned[1L]))
      expect_identical(predict(model, new[, assigned == 1L]), assigned[assigned == 1L])
      expect_identical(max.col(predict(model, new, "probability"), "first"), unname(assigned))
      expect_gte(mean(quietly(predict(model, new + seq_len(nrow(new)) %% 7L)) == assigned), 0.9)
      expect_identical(predict(import_model(export_model(model)), new), assigned)
    }
  }
})

test_that("subtypes of counts assign one patient, and their tree keeps each together", {
  mammary <- read_mammary()
  found <- quietly(find_subtypes(mammary$x))
  expect_identical(adjusted_rand(found$cluster, rep(1:2, each = 6L)), 1)
  expect_identical(stats::cutree(found$tree, 2L), found$cluster)
  expect_identical(quietly(predict(found, mammary$x[, 12L, drop = FALSE])), found$cluster[12L])
})

test_that("k-means reaches the sum of squares of R's, with its centres", {
  x <- read_variable("srbct")$x
  set.seed(1)
  expected <- stats::kmeans(t(x), 4L, 100L, 50L)
  found <- cluster_kmeans(x, 4, "euclidean", starts = 50, seed = 1)
  expect_lte(sum(found$within), expected$tot.withinss * (1 + 1e-9))
  expect_close(found$centers, sapply(1:4, function(own) rowMeans(x[, found$cluster == own])), 1e-9)
  expect_refused(cluster_kmeans(x, ncol(x) + 1L), "k: is")
})

test_that("two groups along one dominant axis are found, and a continuum along it is not", {
  set.seed(1)
  along <- function(position) stats::rnorm(500) %o% position + stats::rnorm(500 * 60) + stats::rnorm(500, 8, 1.5)
  expect_identical(consensus_clusters(along(rep(c(-1, 1), 30L) + stats::rnorm(60, sd = 0.2)), seed = 1)$k, 2L)
  expect_lte(sum(replicate(100L, consensus_clusters(along(stats::rnorm(60)), resamples = 10)$k) > 1L), 10L)
})

test_that("subtypes survive the flaws of a simulated cohort", {
  cohort <- simulate_cohort(500, 80, relevant = 100, uneven_quality = 1, outliers = 0.05, reads = 1e6, seed = 1)
  found <- quietly(consensus_clusters(cohort$x, seed = 1))
  usual <- !cohort$outlier
  expect_identical(found$k, 2L)
  expect_gt(adjusted_rand(cohort$subtype[usual], found$cluster[usual]), 0.9)
})

test_that("unlogged values give the subtypes of their logarithms, and so do new patients", {
  x <- read_study("hcc_tcga")$x[, 1:120]
  logs <- log2(x + 1)
  for (cluster in list(find_subtypes, function(x, ...) consensus_clusters(x, 2, 20, 0, seed = 1, ...))) {
    found <- cluster(x)
    expected <- cluster(logs)
    expect_identical(found$cluster, expected$cluster)
    expect_output(print(found), "log2(value + 1)", fixed = TRUE)
    for (new in list(x[, 1:3], logs[, 1:3])) {
      shares <- predict(import_model(export_model(found)), new, "probability")
      expect_equal(shares, predict(expected, logs[, 1:3], "probability"))
    }
    expect_identical(cluster(x, values = "as_is")$model$log_offset, 0)
  }
  # Trees take the values as they are, and so must the model that assigns patients to their clusters.
  by_tree <- function(...) consensus_clusters(x, 2, 20, 0, method = "tree", seed = 1, ...)$model
  expect_identical(by_tree(), by_tree(values = "as_is"))
  leukemia <- read_study("leukemia")
  expect_gt(adjusted_rand(leukemia$class, consensus_clusters(leukemia$x, 2, 50, 0, seed = 1)$cluster), 0.7)
})
