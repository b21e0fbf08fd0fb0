# The jobs of the sweep. `ours` and `rival` are evaluated among a shape's `x`, `class`, `pair` and `y`.
# A rival runs on at most `values` of the matrix's first rows, and is scaled up; Inf means the whole job.
jobs <- list()
job <- function(name, ours, rival = NULL, theirs = NULL, values = 2e5, samples = Inf, setup = NULL) {
  jobs[[name]] <<- list(
    ours = substitute(ours), rival = rival, theirs = substitute(theirs), values = values, samples = samples,
    setup = substitute(setup)
  )
}

# Kruskal-Wallis for every gene, without the correction for ties.
rank_sum_tests <- function(x, class) {
  sums <- (matrixStats::rowRanks(x, ties.method = "average") - (ncol(x) + 1) / 2) %*% model.matrix(~ class - 1)
  statistic <- 12 / (ncol(x) * (ncol(x) + 1)) * drop(sums^2 %*% (1 / tabulate(class)))
  p.adjust(pchisq(statistic, nlevels(class) - 1, lower.tail = FALSE), "BH")
}

some_sets <- function(x) {
  setNames(replicate(200L, sample(rownames(x), 50L), FALSE), 1:200)
}

job("rank, moderated", rank_genes(x, class), "limma", limma::eBayes(limma::lmFit(x, model.matrix(~class))))
job(
  "rank, welch", rank_genes(x, pair, "welch"), "multtest",
  p.adjust(2 * pt(-abs(multtest::mt.teststat(x, as.integer(pair) - 1L)), ncol(x) - 2), "BH"), Inf, 500
)
job("rank, f", rank_genes(x, class, "f"), "genefilter", genefilter::rowFtests(x + 0, class), 1e6)
job("rank, golub", rank_genes(x, pair, "golub"))
job("rank, sam", rank_genes(x, class, "sam"))
job(
  "rank, wilcoxon", rank_genes(x, class, "wilcoxon"), "matrixStats ranks",
  rank_sum_tests(x, class)
)
job("rank, gs2", rank_genes(x, class, "gs2"))
job("rank, mrmr", rank_genes(x, class, "mrmr"))
job("rank, svm_rfe", rank_genes(x, class, "svm_rfe", step = 0.1), samples = 500)
job("rank, svm_rfe_mr", rank_genes(x, class, "svm_rfe_mr", step = 0.1), samples = 100)
job(
  "rank, cox", rank_genes(x, y), "coxph.fit",
  apply(x + 0, 1L, function(gene) {
    survival::coxph.fit(cbind(gene[!is.na(gene)]), y[!is.na(gene)], NULL, NULL, 0, control, NULL, "efron", NULL, FALSE)
  }),
  1e4, setup = control <- survival::coxph.control()
)
job(
  "rank, covariates", rank_genes(x, class, covariates = z), "limma",
  limma::eBayes(limma::lmFit(x, model.matrix(~ class + z))), setup = z <- cbind(age = rnorm(ncol(x)))
)
job(
  "rank, trend", rank_genes(x, dose), "limma", limma::eBayes(limma::lmFit(x, cbind(1, dose))),
  setup = dose <- rnorm(ncol(x))
)
job("rank_markers", rank_markers(x, class), "matrixStats ranks", rank_sum_tests(x, class))
job("rank_markers, welch", rank_markers(x, class, "welch"))
job(
  "normalize_counts", normalize_counts(x), "edgeR",
  edgeR::cpm(edgeR::calcNormFactors(edgeR::DGEList(x)), log = TRUE), Inf, 500, x <- if (is.integer(x)) x else round(2^x)
)
job(
  "penalized_path", penalized_path(x, pair), "glmnet", glmnet::glmnet(t(x), pair, "binomial", alpha = 0.5), Inf, 500
)
job("stable_genes", stable_genes(x, class))
job("rank, logrank", rank_genes(x, y, "logrank"))
job("rank, cutpoint", rank_genes(x, y, "cutpoint"))
job(
  "permute_genes, 200", permute_genes(x, class, "f", 200), "multtest",
  capture.output(multtest::mt.maxT(x, as.integer(class) - 1L, "f", B = 200)), 5e4, 500
)
job("resample_selection", resample_selection(x, class))
job("select_signature", select_signature(x, class), samples = 500)
job("compare_selectors", compare_selectors(x, class, c("f", "sam")), samples = 500)
job(
  "train_classifier", train_classifier(x, class), "e1071", e1071::svm(t(x), class, kernel = "linear", fitted = FALSE),
  samples = 500
)
job("predict", predict(model, x), samples = 500, setup = model <- train_classifier(x, class))
job("standardize_genes", standardize_genes(x), "scale", t(scale(t(x))))
job(
  "filter_genes", filter_genes(x, most_variable = 50), "matrixStats",
  x[head(order(-matrixStats::rowVars(x, na.rm = TRUE)), 50L), ], Inf
)
job("smooth_expression", smooth_expression(x), "stats::filter", t(stats::filter(t(x), c(1, 2, 1) / 4)))
job(
  "merge_species", merge_species(list(x, x), c("a", "a")), "scale", cbind(t(scale(t(x))), t(scale(t(x)))), samples = 500
)
job(
  "distance, pearson", distance_matrix(x), "cor", as.dist(1 - cor(x, use = use)), samples = 500,
  setup = use <- if (anyNA(x)) "pair" else "all"
)
job(
  "distance, spearman", distance_matrix(x, "spearman"), "cor", cor(x, method = "spearman", use = use), 2e4, 500,
  use <- if (anyNA(x)) "pair" else "all"
)
job("distance, manhattan", distance_matrix(x, "manhattan"), "dist", dist(t(x), "manhattan"), samples = 500)
job("cluster_tree", cluster_tree(x, "euclidean"), "dist, fastcluster", fastcluster::hclust(dist(t(x))), samples = 500)
job("cut_tree", cut_tree(tree, 3), "cutree", cutree(tree, 3), Inf, 500, tree <- cluster_tree(x))
job("cluster_support, 10 x 10", cluster_support(x, replicates = 10), samples = 500)
job("consensus, no references", consensus_clusters(x, resamples = 100, references = 0), samples = 500)
job("consensus", consensus_clusters(x), samples = 500)
job("cluster_kmeans", cluster_kmeans(x, 4, "euclidean"), "kmeans", kmeans(t(x), 4L, 100L, 10L), samples = 500)
job("cluster_graph", cluster_graph(x), samples = 500)
job(
  "cluster_quality", cluster_quality(x, class, "euclidean"), "cluster",
  cluster::silhouette(as.integer(class), dist(t(x))), samples = 500
)
job("compare_clusterings", compare_clusterings(class, pair), "mclust", mclust::adjustedRandIndex(class, pair), Inf)
job("kaplan_meier", kaplan_meier(y, group = class), "survfit", survival::survfit(y ~ class), Inf)
job("logrank", logrank(y, group = class), "survdiff", survival::survdiff(y ~ class), Inf)
job(
  "logrank, 9,999 permutations", logrank(y, group = class, p_method = "permutation"), "coin",
  coin::logrank_test(y ~ class, distribution = coin::approximate(9999)), Inf, 500
)
job(
  "logrank, asymptotic", logrank(y, group = class, p_method = "asymptotic"), "survdiff", survival::survdiff(y ~ class),
  Inf
)
job("pairwise_logrank", pairwise_logrank(y, group = class))
job("cox_fit", cox_fit(y, covariates = z), "coxph", survival::coxph(y ~ z), Inf, setup = z <- t(as.matrix(x[1:2, ])))
job(
  "concordance_index", concordance_index(y, risk = z), "concordance", survival::concordance(y ~ z), Inf,
  setup = z <- x[1L, ]
)
job("find_subtypes", find_subtypes(x, y, 1:50))
job("find_subtypes, no survival", find_subtypes(x))
job("find_subtypes, 99 permutations", find_subtypes(x, y, permutations = 99), samples = 500)
job("adjust_p", adjust_p(p), "p.adjust", p.adjust(p, "BH"), Inf, setup = p <- runif(nrow(x)))
job("stability", stability(sets, nrow(x)), setup = sets <- replicate(50L, sample(nrow(x), 50L), FALSE))
job("compare_rankings", compare_rankings(lists, 50), setup = lists <- replicate(5L, runif(nrow(x)), FALSE))
job(
  "enrich", enrich(sets[[1L]], sets, rownames(x)), "phyper",
  phyper(
    vapply(sets, function(set) sum(intersect(set, rownames(x)) %in% sets[[1L]]), 0) - 1, 50, nrow(x) - 50, 50, FALSE
  ), Inf,
  setup = sets <- some_sets(x)
)
job("enrich, with the matrix", enrich(sets[[1L]], sets, x), samples = 500, setup = sets <- some_sets(x))
job("score_sets", score_sets(x, sets), setup = sets <- some_sets(x))
job("simulate_cohort", simulate_cohort(nrow(x), ncol(x)), "rnorm", rnorm(length(x)))
job("simulate_expression", simulate_expression(nrow(x), table(pair)), "rnorm", rnorm(length(x)))
job("simulate_like", simulate_like(x, pair, simulations = 0))
job("simulate_fingerprints", simulate_fingerprints(rep(ncol(x) / 2, 2L), nrow(x)), samples = 500)
job("evaluate_profiles", evaluate_profiles(model, x), setup = model <- simulate_expression(nrow(x)))
job("assess_fit", assess_fit(model, x, pair), samples = 100, setup = model <- simulate_expression(nrow(x)))
job(
  "assess_rankers, 2 x 5", assess_rankers(model, c("golub", "sam"), 5), samples = 500,
  setup = model <- simulate_expression(nrow(x), table(pair))
)
job("assess_realism, 2 x 5", assess_realism(x, pair, c("golub", "sam")), samples = 100)
job("predict, signature", predict(model, x), samples = 500, setup = model <- select_signature(x, pair))
job("similarity_graph", similarity_graph(x), samples = 500)
job("ranking_stability", ranking_stability(lists), setup = lists <- replicate(5L, runif(nrow(x)), FALSE))
job(
  "aggregate_rankings", aggregate_rankings(lists), "rank", rank(rowMeans(sapply(lists, rank))), Inf,
  setup = lists <- replicate(5L, runif(nrow(x)), FALSE)
)
