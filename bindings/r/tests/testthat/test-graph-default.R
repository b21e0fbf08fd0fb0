rand <- function(truth, found) compare_clusterings(truth, found$cluster)[["adjusted_rand"]]
noise <- function(genes, samples) matrix(rnorm(genes * samples), genes)

test_that("noise stays unassigned, whatever its tails and baselines", {
  set.seed(1)
  baseline <- rnorm(200, 8, 1.5)
  z <- noise(200, 200)
  for (x in list(exp(z), -exp(z), exp(z + baseline), z + baseline, matrix(rt(40000, 2), 200) + 10 * baseline)) {
    expect_lt(mean(!is.na(cluster_graph(x)$cluster)), 0.1)
  }
  expect_output(print(cluster_graph(exp(z))), "values ranked")
})

test_that("subtypes are found under genes' baselines, also with gaps or a failed sample", {
  cohort <- simulate_cohort(500, 60, seed = 1)
  set.seed(1)
  gaps <- replace(cohort$x, sample(30000, 1000), NA)
  failed <- replace(cohort$x, 1:500, rnorm(500, 8))
  for (x in list(cohort$x, gaps, failed, 2^cohort$x)) {
    expect_gt(rand(cohort$subtype, cluster_graph(x, values = "as_is")), 0.9)
  }
  expect_output(print(cluster_graph(cohort$x)), "features centred")
})

test_that("a dominant cluster is found, with or without baselines", {
  set.seed(1)
  for (sizes in list(c(99, 1), c(97, 1, 1, 1), c(90, 10))) {
    group <- rep(seq_along(sizes), sizes)
    x <- noise(200, length(sizes))[, group] + noise(200, 100)
    clones <- simulate_fingerprints(sizes, seed = 1)
    for (x in list(x, x + rnorm(200, 8, 1.5), clones$x[, order(clones$gene)])) {
      cluster <- cluster_graph(x)$cluster
      expect_gte(mean(cluster[group == 1] %in% 1), 0.97)
      expect_false(1 %in% cluster[group != 1])
    }
  }
})

test_that("both functions use one graph, and a given threshold leaves the data alone", {
  x <- simulate_cohort(500, 60, seed = 1)$x
  graph <- similarity_graph(x)
  found <- cluster_graph(x, refine = FALSE)
  expect_identical(graph[-1], unclass(found)[names(graph)[-1]])
  expect_identical(highly_connected(graph$edges, refine = FALSE)$cluster, found$cluster)
  expect_identical(nrow(graph$edges), sum(as.dist(cor(x - rowMeans(x))) > graph$threshold))
  plain <- similarity_graph(x, adapt = FALSE)
  expect_identical(nrow(plain$edges), sum(as.dist(cor(x)) > plain$threshold))
  expect_identical(similarity_graph(x, threshold = plain$threshold), plain)
})
