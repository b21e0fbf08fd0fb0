# Sharing a resampling run among the workers of a cluster.

call_shared <- function(.analysis, .cl, ..., options) {
  if (!is.null(.cl)) {
    if (!inherits(.cl, "cluster") || length(.cl) == 0L) {
      fail("cl: must be a cluster from parallel::makeCluster(), not ", class(.cl)[1L])
    }
    arguments <- list(paste0(.analysis, "_part"), ..., parts = length(.cl), options = options)
    parts <- parallel::clusterApply(.cl, seq_along(.cl), count_part, arguments)
    lapply(Filter(function(part) inherits(part, "markerstat_error"), parts), stop)
    options$counted <- Reduce(
      function(first, second) call_library("merge_parts", first = first, second = second), parts
    )
  }
  call_library(.analysis, ..., options = options)
}

# Runs on a worker. An error comes back as a value, so that it keeps its class.
count_part <- function(part, arguments) {
  tryCatch(do.call(call_library, c(arguments, part = part)), markerstat_error = identity)
}
