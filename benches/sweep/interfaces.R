# Times each analysis through C, C++ and R on the same data. Run it with benches/run.sh sweep.
library(markerstat)
source("benches/harness.R")

# The calls of native.cpp, by the name of their export.
calls <- alist(
  rank_genes = rank_genes(x, y),
  rank_markers = rank_markers(x, y),
  penalized_path = penalized_path(x, y),
  cluster_kmeans = cluster_kmeans(x, 2),
  permute_genes = permute_genes(x, y, permutations = 200),
  resample_selection = resample_selection(x, y),
  select_signature = select_signature(x, y, seed = 1),
  compare_selectors = compare_selectors(x, y, c("golub", "sam"), seed = 1),
  train_classifier = train_classifier(x, y),
  classify = predict(classifier, x),
  standardize_genes_by_sample = standardize_genes(x),
  filter_genes = filter_genes(x, most_variable = 50),
  smooth_expression = smooth_expression(x),
  distance_matrix = distance_matrix(x),
  cluster_tree = cluster_tree(x),
  cut_tree = cut_tree(tree),
  cluster_support = cluster_support(x, replicates = 2),
  consensus_clusters = consensus_clusters(x, resamples = 100, references = 0),
  similarity_graph = similarity_graph(x),
  cluster_graph = cluster_graph(x),
  cluster_quality = cluster_quality(x, y),
  compare_clusterings = compare_clusterings(y, event),
  kaplan_meier = kaplan_meier(time, event, y),
  logrank = logrank(time, event, y),
  pairwise_logrank = pairwise_logrank(time, event, y),
  cox_fit = cox_fit(time, event, two_genes),
  concordance_index = concordance_index(time, event, first_gene),
  find_subtypes = find_subtypes(x, follow_up, 1:10),
  discover_subtypes = find_subtypes(x, follow_up, permutations = 99),
  adjust_p = adjust_p(p),
  stability = stability(sets, nrow(x)),
  compare_rankings = compare_rankings(five_lists, 50),
  ranking_stability = ranking_stability(five_lists, 50),
  aggregate_rankings = aggregate_rankings(five_lists),
  simulate_cohort = simulate_cohort(samples = ncol(x), model = truth),
  simulate_expression = simulate_expression(model = model),
  evaluate_profiles = evaluate_profiles(model, x),
  assess_rankers = assess_rankers(model, c("golub", "sam"), 5),
  simulate_like = simulate_like(x, y, simulations = 0),
  simulate_fingerprints = simulate_fingerprints(rep(ncol(x) / 2, 2L), nrow(x))
)
calls <- calls[grepl(c(commandArgs(TRUE), "")[1L], names(calls))]

make_inputs <- function(genes, samples) {
  cohort <- markerstat::simulate_cohort(genes, samples, seed = 1)
  x <- cohort$x
  y <- cohort$subtype
  list2env(list(
    x = x, y = y, time = cohort$time, event = cohort$event, follow_up = survival::Surv(cohort$time, cohort$event),
    two_genes = t(x[1:2, ]), first_gene = unname(x[1L, ]), five_lists = lapply(1:5, function(j) unname(x[, j])^2),
    p = markerstat::rank_genes(x, y)$p_value, sets = markerstat::resample_selection(x, y)$sets,
    tree = markerstat::cluster_tree(x), classifier = markerstat::train_classifier(x, y), truth = cohort$model,
    model = markerstat::simulate_expression(genes, rep(samples / 2, 2L), seed = 1)$model
  ))
}

cat("The time through C; then as multiples of it C++, R, and C++ on rows, on floats and on compressed columns.\n")
cat("| Analysis | 100 x 20 | 10,000 x 100 | 20,000 x 500 |\n|---|---|---|---|\n")
cells <- lapply(list(c(100L, 20L), c(10000L, 100L), c(20000L, 500L)), function(size) {
  unlist(Map(interface_cell, names(calls), calls, list(make_inputs(size[1L], size[2L]))))
})
writeLines(paste("|", do.call(paste, c(list(names(calls)), cells, sep = " | ")), "|"))
