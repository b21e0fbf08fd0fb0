delayedAssign("x", matrix(rnorm(20000 * 500), 20000))
compare(
  "correlation of samples", "20,000 x 500", "Rfast `cora`", 3,
  seconds(function() distance_matrix(x)),
  checking(in_other_r(function(x) Rfast::cora(x), x), function(r) 1 - r[lower.tri(r)])
)
compare(
  "correlation of samples", "20,000 x 500", "numpy `corrcoef`", 1.6,
  checking(seconds(function() distance_matrix(x)), function(distances) 1 - distances[1:499]),
  in_python("correlation", x)
)

delayedAssign("items", matrix(rnorm(200 * 10000), 200))
delayedAssign("distances", distance_matrix(items, "euclidean"))
delayedAssign("linkage", seconds(function() cluster_tree(distances, linkage = "average")$height))
compare(
  "average linkage on a `dist`", "10,000 items", "fastcluster", 2.4,
  linkage, seconds(function() fastcluster::hclust(distances, "average")$height)
)
compare(
  "average linkage on a `dist`", "10,000 items", "kodama", 2,
  linkage, in_program(Sys.getenv("RIVAL_KODAMA"), 10000, distances)
)
compare(
  "matrix to tree", "10,000 items x 200", "numpy with fastcluster", 4,
  seconds(function() cluster_tree(items, linkage = "average")$height), in_python("tree", items)
)

# Each search ends in its own local optimum, so the sums of squares are only close.
six_subtypes <- function(effect) {
  simulate_cohort(1000, 5000, 6, relevant = 300, effect = effect, modules = 0, seed = 1)$x
}
time_kmeans <- function(job, cohort) {
  compare(
    job, "1,000 x 5,000", "scikit-learn", 3,
    seconds(function() sum(cluster_kmeans(cohort, 6, "euclidean", seed = 1)$within)), in_python("kmeans", cohort),
    tolerance = 0.002
  )
}
time_kmeans("k-means, k = 6, ten starts", six_subtypes(2))
time_kmeans("k-means, k = 6, ten starts, weak clusters", six_subtypes(0.3))

delayedAssign("tissue", simulate_cohort(2000, 62, effect = 1, seed = 1)$x)
delayedAssign("support", checking(
  seconds(function() cluster_support(tissue, linkage = "average")$counts), function(counts) rowMeans(counts) / 1000
))
compare(
  "multiscale bootstrap, 10 x 1,000", "2,000 x 62", "pvclust, scaled from 10 x 50", 500, support,
  scaled(20, seconds(function() rowMeans(pvclust::pvclust(tissue, nboot = 50, quiet = TRUE)$count) / 50)),
  tolerance = 0.1
)
compare(
  "multiscale bootstrap, 10 x 1,000", "2,000 x 62", "an R script on BLAS, scaled from 10 x 100", 8, support,
  scaled(10, seconds(function() bootstrap_script(tissue, 100L))),
  tolerance = 0.1
)
compare(
  "multiscale bootstrap, 10 x 1,000", "2,000 x 62", "a script on numpy and fastcluster", 5, support,
  in_python("bootstrap", tissue), tolerance = 0.1
)

delayedAssign("patients", simulate_cohort(2000, 200, subtypes = 3, relevant = 300, seed = 1)$x)
compare(
  "consensus of trees, 500 resamples, no references", "2,000 x 200", "ConsensusClusterPlus", 20,
  seconds(function() consensus_clusters(patients, references = 0, method = "tree")$consensus[["3"]]),
  seconds(function() {
    folder <- tempfile()
    fit <- suppressMessages(ConsensusClusterPlus::ConsensusClusterPlus(patients, 6, 500, title = folder, plot = "pdf"))
    fit[[3L]]$consensusMatrix
  }),
  tolerance = 0.01
)

delayedAssign("edges", similarity_graph(simulate_fingerprints(seed = 1)$x, threshold = 0.167)$edges)
# RBGL's test for high connectivity is looser, so only the number of vertices is compared. Both refine.
compare(
  "HCS", paste("780 vertices,", format(nrow(edges), big.mark = ","), "edges"), "RBGL", 300,
  seconds(function() length(highly_connected(edges)$cluster)),
  seconds(function() {
    graph <- graph::ftM2graphNEL(sapply(edges, as.character), V = as.character(1:780), edgemode = "undirected")
    length(unlist(RBGL::highlyConnSG(graph)$clusters))
  })
)
