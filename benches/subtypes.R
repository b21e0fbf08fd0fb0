# How well the default subtypes match known classes on real data, beside other methods.
# Usage: Rscript benches/subtypes.R
library(markerstat)
source("benches/data.R")

# Each method gives the clusters for 2 to 6, and the number that it would choose.
by_silhouette <- function(cluster) {
  function(x) {
    centred <- x - rowMeans(x)
    distances <- stats::as.dist(1 - stats::cor(centred))
    clusters <- cluster(centred, distances)
    widths <- sapply(clusters, function(own) mean(cluster::silhouette(own, distances)[, 3L]))
    list(clusters = clusters, cluster = clusters[[which.max(widths)]])
  }
}
methods <- list(
  consensus_clusters = function(x) consensus_clusters(x, seed = 1),
  find_subtypes = function(x) list(clusters = lapply(2:6, function(k) find_subtypes(x, k = k)$cluster)),
  cluster_graph = function(x) {
    cluster <- cluster_graph(x)$cluster
    list(cluster = ifelse(is.na(cluster), -seq_along(cluster), cluster))
  },
  ConsensusClusterPlus = by_silhouette(function(x, distances) {
    fit <- suppressMessages(
      ConsensusClusterPlus::ConsensusClusterPlus(x, 6, 500, title = tempfile(), plot = "pdf", seed = 1)
    )
    lapply(fit[2:6], `[[`, "consensusClass")
  }),
  kmeans = by_silhouette(function(x, distances) lapply(2:6, function(k) stats::kmeans(t(x), k, 50L, 10L)$cluster)),
  pam = by_silhouette(function(x, distances) lapply(2:6, function(k) cluster::pam(distances, k)$clustering))
)

set.seed(1)
scores <- sapply(panels$subtypes, simplify = "array", function(name) {
  study <- read_logged(name)
  x <- study$x[utils::head(order(-apply(study$x, 1L, stats::var)), 1000L), ]
  agreement <- function(cluster) if (is.null(cluster)) NA else mclust::adjustedRandIndex(study$class, cluster)
  sapply(methods, function(method) {
    found <- method(x)
    chosen <- found[["cluster"]]
    given <- found$clusters[[length(unique(study$class)) - 1L]]
    c(given = agreement(given), chosen = agreement(chosen), k = max(0, chosen))
  })
})
for (row in rownames(scores)) {
  cat(row, "\n")
  print(round(cbind(scores[row, , ], mean = rowMeans(scores[row, , ])), 3L))
}
