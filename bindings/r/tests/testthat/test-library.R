test_that("the defaults in R's signatures are the library's", {
  analyses <- list(
    rank_genes = "rank_genes", adjust_p = "adjust_p", stability = "stability",
    resample_selection = c("resample_selection", "rank_genes"), distance_matrix = "distance_matrix",
    cluster_tree = "cluster_tree", cut_tree = "cut_tree", kaplan_meier = "kaplan_meier", logrank = "logrank",
    select_signature = "select_signature", compare_selectors = "compare_selectors",
    simulate_cohort = c("simulate_truth", "simulate_cohort"), find_subtypes = "find_subtypes",
    filter_genes = "filter_genes", smooth_expression = "smooth_expression", merge_species = "merge_species",
    enrich = "enrich", cluster_kmeans = "cluster_kmeans",
    permute_genes = "permute_genes", train_classifier = "train_classifier",
    cluster_graph = "cluster_graph", similarity_graph = "similarity_graph", highly_connected = "highly_connected",
    cluster_quality = "cluster_quality", cluster_support = "cluster_support",
    consensus_clusters = "consensus_clusters", simulate_fingerprints = "simulate_fingerprints",
    assess_fit = "assess_fit", simulate_like = "assess_fit", assess_rankers = "assess_rankers",
    assess_realism = "assess_realism", simulate_expression = c("simulate_profiles", "simulate_expression"),
    cox_fit = "cox_fit", pairwise_logrank = "pairwise_logrank"
  )
  for (name in names(analyses)) {
    library <- do.call(c, lapply(analyses[[name]], function(analysis) .Call(C_library_defaults, analysis)))
    signature <- formals(name)
    # NULL in a signature leaves the library's default, or draws a seed.
    has_default <- !vapply(signature, is.null, NA) & nzchar(as.character(signature))
    shared <- intersect(names(signature)[has_default], names(Filter(length, library)))
    expect_gt(length(shared), 0L)
    expect_equal(lapply(signature[shared], eval), library[shared], info = name)
  }
})

test_that("a time limit stops a long call, which leaves R usable", {
  x <- matrix(rnorm(20000), 200L)
  on.exit(setTimeLimit())
  expect_error({
    setTimeLimit(elapsed = 0.2)
    resample_selection(x, rep(1:2, 50L), top = 1, scheme = "bootstrap", times = 5e6)
  }, "time limit")
  expect_identical(nrow(rank_genes(x, rep(1:2, 50L))), 200L)
})

test_that("a request beyond the memory ceiling names its size", {
  previous <- options(markerstat.memory_limit = 1e9)
  on.exit(options(previous))
  x <- matrix(as.double(1:65537), 1L)
  expect_refused(cluster_tree(x, "euclidean"), "65537 items would take 17.2 GB")
  expect_refused(distance_matrix(x, "euclidean"), "17.2 GB of memory, above the ceiling of 1 GB")
  options(markerstat.memory_limit = NULL)
  expect_refused(simulate_cohort(1e5, 1e9), "GB of memory")
})

test_that("set.seed() fixes random results, whatever the threads", {
  run <- function(threads) {
    previous <- options(markerstat.threads = threads)
    on.exit(options(previous))
    set.seed(3)
    cohort <- simulate_cohort(3000, 100)
    list(cohort, resample_selection(cohort$x, cohort$subtype), cluster_tree(cohort$x))
  }
  expect_identical(run(1), run(4))
  expect_false(identical(simulate_cohort(5, 5)$x, simulate_cohort(5, 5)$x))
})

test_that("sizes are checked before any work", {
  previous <- options(markerstat.memory_limit = 2e8)
  on.exit(options(previous))
  x <- matrix(rnorm(28000), 10L)
  too_large <- alist(
    simulate_cohort(100, 1e7), simulate_cohort(1e9, 100), simulate_expression(1e9), simulate_fingerprints(1e8),
    consensus_clusters(x)
  )
  for (call in too_large) {
    expect_identical(tryCatch(eval(call), markerstat_error = function(error) error$code), "out_of_memory")
  }
  expect_refused(consensus_clusters(x, k = 2:1e8), "k: is a range of 99999999 numbers")
  expect_refused(select_signature(x, rep(1:2, 1400L), sizes = 1:1e8), "sizes: is a range")
})

test_that("vertex numbers that lie far apart count as names", {
  ids <- c(7157, 1956, 100287102)
  found <- highly_connected(data.frame(from = ids, to = ids[c(2L, 3L, 1L)]))
  expect_identical(found$cluster, c(`1956` = 1L, `7157` = 1L, `100287102` = 1L))
})
