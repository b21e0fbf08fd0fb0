// Prints an analysis's seconds through C, through C++, and through C++ on row-major doubles, on floats
// and on compressed columns that store every value.
// Usage: sweep ANALYSIS GENES SAMPLES    interfaces.R has the same calls through R

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <markerstat.hpp>

namespace ms = markerstat;

// Times as `quickest` in harness.R does.
template <class Job>
static double quickest(Job job) {
  double least = 1e300, total = 0;
  for (int run = 0, calls = 1; run < 30 && total < (run < 2 ? 1 : 0.2); run++) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; call++) job();
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    least = std::min(least, time.count() / calls);
    total += time.count();
    calls = std::max(1, static_cast<int>(5e-4 / least));
  }
  return least;
}

// C takes a model by pointer where C++ takes it by reference.
template <class Value>
static const Value &for_c(const Value &value) {
  return value;
}
template <class C>
static const C *for_c(const ms::Result<C> &model) {
  return &model;
}

// Calls an export as a C program does.
template <class Out, class Export, class... Arguments>
static void in_c(Export analysis, const Arguments &...arguments) {
  const Out *out = nullptr;
  if constexpr (std::is_void_v<Out>) {
    if (analysis(nullptr, for_c(arguments)...)) std::abort();
  } else {
    if (analysis(nullptr, for_c(arguments)..., &out)) std::abort();
  }
  mstat_free(out);
}

#define TIME(name, c_call, cpp_call)                                                    \
  if (wanted == #name) {                                                                \
    const auto in_cpp = [&]([[maybe_unused]] const ms::Matrix &x) { cpp_call; };        \
    const double c = quickest([&] { c_call; }), cpp = quickest([&] { in_cpp(x); });     \
    std::printf("%g %g", c, cpp);                                                       \
    for (const auto &kind : kinds) std::printf(" %g", quickest([&] { in_cpp(kind); })); \
    return 0;                                                                           \
  }
#define PLAIN(name, out, ...) \
  TIME(name, in_c<out>(mstat_##name, __VA_ARGS__), ms::name(context, __VA_ARGS__))
#define DEFAULTS(name, out, ...) \
  TIME(name, in_c<out>(mstat_##name, __VA_ARGS__, nullptr), ms::name(context, __VA_ARGS__))
#define WITH(options, name, out, ...)                          \
  TIME(name, in_c<out>(mstat_##name, __VA_ARGS__, &(options)), \
       ms::name(context, __VA_ARGS__, options))

int main(int argc, char **argv) {
  if (argc != 4) return 2;
  const std::string wanted = argv[1];
  const size_t genes = std::stoul(argv[2]), samples = std::stoul(argv[3]);
  ms::Context context;

  std::vector<double> values(genes * samples), spare(values.size());
  const ms::CohortModel truth = ms::simulate_truth(context, genes);
  const ms::Cohort cohort = ms::simulate_cohort(context, truth, samples, values);
  std::vector<double> by_row(values.size());
  for (size_t at = 0; at < by_row.size(); at++) {
    by_row[at] = values[at % samples * genes + at / samples];
  }
  const auto x = ms::Matrix::column_major(values, genes, samples);
  const std::vector<float> floats(values.begin(), values.end());
  std::vector<size_t> starts;
  std::vector<uint32_t> indices;
  for (size_t at = 0; at <= samples; at++) starts.push_back(at * genes);
  for (size_t at = 0; at < values.size(); at++) indices.push_back(static_cast<uint32_t>(at % genes));
  const ms::Matrix kinds[] = {ms::Matrix::row_major(by_row, genes, samples),
                              ms::Matrix::column_major(floats, genes, samples),
                              ms::Matrix::sparse_columns(values, indices, starts, genes, samples)};
  const ms::Labels labels(cohort.subtype);
  const ms::Outcome y(labels);
  const ms::Survival survival(cohort.time, cohort.event);
  const ms::Buffer buffer(spare), pairs(spare.data(), samples * (samples - 1) / 2);
  const ms::Doubles first_gene(by_row.data(), samples);
  const auto two_genes = ms::Matrix::row_major(ms::Doubles(by_row.data(), 2 * samples), 2, samples);
  std::vector<double> squares(5 * genes);
  for (size_t at = 0; at < squares.size(); at++) squares[at] = values[at] * values[at];
  const auto five_lists = ms::Matrix::column_major(squares, genes, 5);
  const std::vector<size_t> top{50}, ten_rows{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  const std::vector<mstat_ranker> two_rankers{ms::Ranker::golub, ms::Ranker::sam};

  ms::PermuteOptions permute;
  permute.permutations = 200;
  ms::SupportOptions support;
  support.replicates = 2;
  ms::ConsensusOptions consensus;
  consensus.resamples = 100;
  consensus.references = 0;
  ms::FilterOptions filter;
  filter.fold = 1;
  filter.most_variable = 50;
  ms::SubtypeOptions subtypes;
  subtypes.permutations = 99;
  ms::SignatureOptions selectors;
  selectors.rankers = ms::Rankers(two_rankers);
  ms::RecoveryOptions recovery;
  recovery.methods = ms::Rankers(two_rankers);
  recovery.repeats = 5;

  DEFAULTS(rank_genes, mstat_ranking, x, y)
  DEFAULTS(rank_markers, mstat_markers, x, y)
  DEFAULTS(penalized_path, mstat_path, x, y)
  DEFAULTS(cluster_kmeans, mstat_kmeans, x)
  WITH(permute, permute_genes, mstat_permutations, x, y)
  DEFAULTS(resample_selection, mstat_selection, x, y)
  DEFAULTS(select_signature, mstat_signature, x, y)
  WITH(selectors, compare_selectors, mstat_selector_table, x, y)
  DEFAULTS(train_classifier, mstat_classifier, x, labels)
  PLAIN(standardize_genes_by_sample, mstat_standardized, x, buffer)
  WITH(filter, filter_genes, mstat_indices, x)
  DEFAULTS(smooth_expression, void, x, buffer)
  DEFAULTS(distance_matrix, void, x, pairs)
  DEFAULTS(cluster_tree, mstat_tree, x)
  WITH(support, cluster_support, mstat_support, x)
  WITH(consensus, consensus_clusters, mstat_consensus, x)
  DEFAULTS(similarity_graph, mstat_similarity_graph_result, x)
  DEFAULTS(cluster_graph, mstat_graph_clusters, x)
  DEFAULTS(cluster_quality, mstat_quality, x, labels)
  PLAIN(compare_clusterings, mstat_agreement, cohort.subtype, cohort.event)
  DEFAULTS(kaplan_meier, mstat_kaplan_meier_result, survival, cohort.subtype)
  DEFAULTS(logrank, mstat_logrank_result, survival, cohort.subtype)
  DEFAULTS(pairwise_logrank, mstat_pairwise_result, survival, cohort.subtype)
  DEFAULTS(cox_fit, mstat_cox_result, survival, two_genes)
  PLAIN(concordance_index, mstat_concordance_result, survival, first_gene)
  DEFAULTS(find_subtypes, mstat_subtypes, x, survival, ms::Genes(ten_rows))
  WITH(subtypes, discover_subtypes, mstat_subtypes, x, survival)
  PLAIN(compare_rankings, mstat_ranking_agreement, five_lists, ms::Sizes(top))
  PLAIN(ranking_stability, mstat_ranking_stability_result, five_lists, ms::Sizes(top))
  PLAIN(aggregate_rankings, mstat_aggregate_ranking, five_lists)
  DEFAULTS(simulate_cohort, mstat_cohort, truth, samples, buffer)

  const ms::Ranking ranking = ms::rank_genes(context, x, y);
  DEFAULTS(adjust_p, mstat_doubles, ranking.p_value)
  const ms::Selection selection = ms::resample_selection(context, x, y);
  DEFAULTS(stability, mstat_stability_result, selection.sets, genes)
  const ms::Tree tree = ms::cluster_tree(context, x);
  DEFAULTS(cut_tree, mstat_ints, tree)
  const ms::Classifier classifier = ms::train_classifier(context, x, labels);
  PLAIN(classify, mstat_ints, classifier, x)

  ms::DesignOptions design;
  const std::vector<size_t> halves{samples / 2, samples / 2};
  design.samples = ms::Sizes(halves);
  const ms::ExpressionModel model = ms::simulate_profiles(context, genes, design);
  DEFAULTS(simulate_expression, mstat_expression_samples, model, buffer)
  PLAIN(evaluate_profiles, mstat_evaluation, model, x)
  WITH(recovery, assess_rankers, mstat_recovery, model)
  DEFAULTS(simulate_like, mstat_expression_model, x, labels)
  DEFAULTS(simulate_fingerprints, mstat_fingerprints, ms::Sizes(halves), genes, buffer)
  return 2;
}
