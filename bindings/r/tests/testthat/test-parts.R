test_that("two socket workers give the single process's result", {
  cl <- parallel::makeCluster(2L)
  on.exit(parallel::stopCluster(cl))
  parallel::clusterCall(cl, eval, call(".libPaths", .libPaths()))
  cohort <- simulate_cohort(200, 24, seed = 1)
  runs <- list(
    function(...) permute_genes(cohort$x, cohort$subtype, permutations = 501, ...),
    function(...) permute_genes(cohort$x[, 1:7], c(1, 1, 1, 2, 2, 2, 2), "gs1", ...),
    function(...) permute_genes(cohort$x, survival::Surv(cohort$time, cohort$event), permutations = 1, ...),
    function(...) cluster_support(cohort$x, replicates = 33, ...),
    function(...) consensus_clusters(cohort$x, resamples = 21, ...)
  )
  for (run in runs) {
    expect_identical(run(seed = 5, cl = cl), run(seed = 5))
  }
  expect_refused(cluster_support(cohort$x, replicates = 0, cl = cl), "replicates: is 0")
  expect_refused(cluster_support(cohort$x, cl = 2), "must be a cluster")
})
