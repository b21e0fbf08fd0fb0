library(markerclient)

# This comes first, so that only the import can have loaded markerstat.
version <- library_version()
stopifnot(version == packageVersion("markerstat"))

cohort <- markerstat::simulate_cohort(300, 60, seed = 1)
test <- markerstat::logrank(cohort$time, cohort$event, cohort$subtype)
tree <- markerstat::cluster_tree(cohort$x, linkage = "average")
stopifnot(
  identical(logrank_p(cohort$time, cohort$event, cohort$subtype), test$p.value),
  identical(sample_clusters(cohort$x), unname(markerstat::cut_tree(tree))),
  grepl("event", tryCatch(logrank_p(1:4, 1, 1:4), error = conditionMessage)),
  grepl("^x: ", tryCatch(sample_clusters(matrix(Inf, 3L, 3L)), error = conditionMessage))
)
