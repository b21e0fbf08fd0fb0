test_that("indices match mclust, fpc and cluster", {
  skip_if_not_installed("fpc")
  study <- read_study("srbct")
  truth <- as.integer(factor(study$class))
  distances <- dist(t(study$x))
  for (k in c(3L, 25L)) {
    found <- cutree(hclust(distances, "average"), k)
    theirs <- fpc::cluster.stats(distances, found, truth)
    entropies <- vapply(
      list(truth, found), function(labels) -sum(proportions(table(labels)) * log(proportions(table(labels)))), 0
    )
    expected <- c(mclust::adjustedRandIndex(truth, found), 1 - theirs$vi / sum(entropies))
    expect_close(compare_clusterings(study$class, found)[c("adjusted_rand", "nmi")], expected)
    quality <- cluster_quality(study$x, found, "euclidean")
    expect_close(
      quality[-3L],
      c(theirs$dunn, mean(cluster::silhouette(found, distances)[, 3L]), theirs$average.within, theirs$average.between)
    )
    expect_close(
      quality[["fom"]], mean(apply(study$x, 1L, function(gene) sqrt(sum((gene - ave(gene, found))^2) / (83 - k))))
    )
  }
})

test_that("Dunn's index and the figure of merit match clValid", {
  # From clValid 0.7: dunn(), and the mean over columns of the FOM of stability().
  found <- as.integer(iris$Species)
  expect_close(
    cluster_quality(t(iris[1:4]), found, "euclidean")[c("dunn", "fom")], c(0.05848053214719, 0.3723654153211)
  )
})

test_that("bootstrap counts, AU and BP agree with pvclust on its lung data", {
  skip_if_not_installed("pvclust")
  sets <- new.env()
  data("lung", package = "pvclust", envir = sets)
  for (x in list(sets$lung[, 1:14], na.omit(sets$lung[, 21:36]))) {
    set.seed(1)
    theirs <- pvclust::pvclust(x, nboot = 250L, quiet = TRUE)
    ours <- cluster_support(x, linkage = "average", seed = 1)
    expect_identical(ours$tree$merge, theirs$hclust$merge)
    expect_lt(max(abs(rowMeans(ours$counts) / 1000 - rowMeans(theirs$count) / 250)), 0.04)
    expect_lt(max(abs(ours$edges$bp - theirs$edges$bp)), 0.05)
    error <- sqrt(theirs$edges$se.au^2 + ours$edges$au_std_error^2)
    expect_lt(max((abs(ours$edges$au - theirs$edges$au) - 0.01) / error, na.rm = TRUE), 3.5)
  }
})

test_that("a graph may be a matrix or a list of edges", {
  edges <- data.frame(from = c(1, 1, 2, 4, 4, 5, 3), to = c(2, 3, 3, 5, 6, 6, 7))
  expected <- c(1L, 1L, 1L, 2L, 2L, 2L, NA)
  adjacency <- matrix(FALSE, 7L, 7L)
  adjacency[as.matrix(edges)] <- TRUE
  expect_refused(highly_connected(adjacency), "must be symmetric")
  for (graph in list(edges, as.matrix(edges), adjacency | t(adjacency))) {
    expect_identical(highly_connected(graph)$cluster, expected)
  }
  named <- data.frame(from = letters[edges$from], to = factor(letters[edges$to]))
  expect_identical(highly_connected(named, vertices = letters[1:8])$cluster, setNames(c(expected, NA), letters[1:8]))
})

test_that("results print briefly and draw", {
  clones <- simulate_fingerprints(c(20, 30, 40), seed = 1)
  expect_output(print(cluster_graph(clones$x)), "3 clusters (40, 30, 20)", fixed = TRUE)
  cohort <- simulate_cohort(200, 24, seed = 1)
  consensus <- consensus_clusters(cohort$x, resamples = 50, seed = 1)
  expect_equal(consensus$consensus[["2"]], outer(cohort$subtype, cohort$subtype, `==`) + 0, ignore_attr = TRUE)
  for (result in list(clones, consensus, cluster_support(cohort$x, replicates = 20, seed = 1))) {
    expect_lt(length(capture.output(result)), 15L)
    expect_draws(plot(result))
  }
  expect_draws(plot_heatmap(cohort$x, groups = cohort$subtype))
  expect_draws(plot_heatmap(cohort$x[1:5, ]))
})

test_that("a similarity graph keeps its isolated items, and clusterings are matched by name", {
  x <- simulate_fingerprints(c(30, 1, 1), seed = 1)$x
  expect_named(highly_connected(similarity_graph(x, threshold = 0.99)$edges)$cluster, colnames(x))
  expect_message(index <- compare_clusterings(c(a = 1, b = 1, c = 2, d = 2), c(c = 5, b = 7, a = 7)), "left out: 1")
  expect_identical(index[["minkowski"]], 0)
  expect_refused(compare_clusterings(c(a = 1, b = 1), c(c = 1, d = 1)), "no sample name in common")
})
