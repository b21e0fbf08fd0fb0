library_version <- function() {
  .Call(C_library_version)
}

logrank_p <- function(time, event, group) {
  .Call(C_logrank_p, as.double(time), as.integer(event), as.integer(group))
}

# Two clusters of the columns of x, by average linkage.
sample_clusters <- function(x) {
  stopifnot(is.matrix(x), is.double(x))
  .Call(C_sample_clusters, x)
}
