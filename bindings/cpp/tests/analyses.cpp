// Each analysis through the C++ header, and so through its C export, on a case with a known answer.

#include <array>
#include <markerstat.hpp>
#include <set>

#include "../../../tests/c/check.h"

namespace ms = markerstat;
using Doubles = std::vector<double>;
using Ints = std::vector<int32_t>;

static void ranking(ms::Context &context) {
  const std::array<int32_t, 12> counts{2, 4, 3, 1, 2, 3, 1, 2, 3, 4, 5, 6};
  const Ints classes{0, 0, 0, 1, 1, 1};
  const auto x = ms::Matrix::row_major(counts, 2, 6);
  ms::RankOptions options;
  options.method = ms::Ranker::t;
  const ms::Ranking ranking = ms::rank_genes(context, x, ms::Labels(classes), options);
  CHECK_NEAR(ranking.statistic[1], 3.674235);
  CHECK(std::vector<size_t>(ranking.order.begin(), ranking.order.end()) ==
        (std::vector<size_t>{1, 0}));
  CHECK(ms::adjust_p(context, ranking.p_value)[1] == ranking.p_adjusted[1]);

  const ms::Permutations permuted = ms::permute_genes(context, x, ms::Labels(classes));
  CHECK(permuted.exact && permuted.p_value[1] == 0.1);
  const auto predicted =
      ms::classify(context, ms::train_classifier(context, x, ms::Labels(classes)), x);
  CHECK(Ints(predicted.begin(), predicted.end()) == classes);

  const Doubles relevances{3, 1, 0, 1, 3, 0};
  const auto rankings = ms::Matrix::column_major(relevances, 3, 2);
  const std::vector<size_t> top{2};
  CHECK(ms::compare_rankings(context, rankings, top).l1[0] == 1);
  CHECK_NEAR(ms::ranking_stability(context, rankings, top).spearman, 0.5);
  CHECK(ms::aggregate_rankings(context, rankings).mean_rank[1] == 1.5);

  const std::vector<std::set<size_t>> sets{{0, 1}, {1, 2}};
  CHECK_NEAR(ms::stability(context, sets, 10).estimate, 0.375);
}

static void clustering(ms::Context &context) {
  const Doubles points{0, 1, 4, 8.2};
  Doubles distances(6);
  ms::DistanceOptions euclidean;
  euclidean.metric = ms::Metric::euclidean;
  ms::distance_matrix(context, ms::Matrix::row_major(points, 1, 4), distances, euclidean);
  ms::TreeOptions ward;
  ward.linkage = ms::Linkage::ward_d2;
  const ms::Tree tree = ms::cluster_distances(context, distances, ward);
  CHECK_NEAR(tree.height[2], 8.001666);
  const auto cluster = ms::cut_tree(context, tree);
  CHECK(Ints(cluster.begin(), cluster.end()) == (Ints{1, 1, 1, 2}));
}

static void graphs_and_support(ms::Context &context) {
  Doubles values(200 * 70);
  const std::vector<size_t> sizes{30, 40};
  const ms::Fingerprints clones = ms::simulate_fingerprints(context, sizes, 200, values);
  const auto x = ms::Matrix::column_major(values, 200, 70);
  const ms::GraphClusters found = ms::cluster_graph(context, x);
  CHECK(ms::compare_clusterings(context, clones.gene, found.cluster).adjusted_rand > 0.9);
  CHECK(ms::cluster_quality(context, x, ms::Labels(found.cluster)).silhouette > 0.1);
  const ms::SimilarityGraph graph = ms::similarity_graph(context, x);
  const ms::GraphClusters own = ms::highly_connected_edges(context, 70, graph.from, graph.to);
  CHECK(ms::compare_clusterings(context, clones.gene, own.cluster).adjusted_rand > 0.9);
  const Ints triangle(9, 1);
  CHECK(ms::highly_connected(context, ms::Matrix::row_major(triangle, 3, 3)).cluster[2] == 1);

  ms::SupportOptions few;
  few.replicates = 10;
  const ms::Support support = ms::cluster_support(context, x, few);
  CHECK(ms::fit_support(context, support.counts, support.valid, support.scales).bp[68] == 1);
  ms::ConsensusOptions quick;
  quick.resamples = 30;
  CHECK(ms::consensus_clusters(context, x, quick).k == 2);
}

static void survival(ms::Context &context) {
  const Doubles time{3, 4, 6, 5, 8, 9};
  const Ints event(6, 1), group{0, 0, 0, 1, 1, 1};
  CHECK(ms::kaplan_meier(context, {time, event}, group).medians->median[1] == 8);
  const ms::Logrank test = ms::logrank(context, {time, event}, group);
  CHECK(test.p_method == ms::PMethod::exact);
  CHECK_NEAR(test.p_value, 0.2);
  CHECK_NEAR(ms::pairwise_logrank(context, {time, event}, group).p_adjusted[0], 0.2);

  const Doubles marker{1, 1, 1, 0, 0, 0};
  const auto x = ms::Matrix::row_major(marker, 1, 6);
  const ms::CoxFit fit = ms::cox_fit(context, {time, event}, x);
  CHECK_NEAR(fit.score->statistic, test.statistic);
  CHECK_NEAR(ms::concordance_index(context, {time, event}, marker).estimate, 11.0 / 15);
  ms::RankOptions cox;
  cox.method = ms::Ranker::cox;
  const ms::Ranking screen = ms::rank_genes(context, x, ms::Survival(time, event), cox);
  CHECK_NEAR(screen.statistic[0], fit.likelihood_ratio->statistic);
}

static void simulated_study(ms::Context &context) {
  const ms::CohortModel model = ms::simulate_truth(context, 300);
  Doubles values(300 * 150);
  const ms::Cohort cohort = ms::simulate_cohort(context, model, 150, values);
  const auto x = ms::Matrix::column_major(values, 300, 150);
  const ms::Selection selection = ms::resample_selection(context, x, ms::Labels(cohort.subtype));
  CHECK(ms::stability(context, selection.sets, 300).estimate == 1);
  const ms::Subtypes found =
      ms::find_subtypes(context, x, {cohort.time, cohort.event}, selection.genes);
  CHECK(found.test->p_value < 1e-3);
}

static void errors_are_exceptions(ms::Context &context) {
  const Doubles time{1, -2};
  const Ints event{1, 1};
  try {
    ms::kaplan_meier(context, {time, event}, {});
    CHECK(false);
  } catch (const ms::Error &error) {
    CHECK(error.status() == MSTAT_STATUS_INVALID_INPUT);
    CHECK(std::string(error.what()) == "time: is negative (-2) for subject 1");
  }
  context.progress([](double) -> bool { throw 7; });
  try {
    ms::kaplan_meier(context, {time, event}, {});
    CHECK(false);
  } catch (int thrown) {
    CHECK(thrown == 7);
  }
}

static void boolean_model(ms::Context &context) {
  const ms::ExpressionModel model = ms::simulate_profiles(context, 100);
  Doubles values(100 * 62);
  const auto drawn = ms::simulate_expression(context, model, values);
  const auto x = ms::Matrix::column_major(values, 100, 62);
  const ms::Labels y(drawn.label);
  CHECK(ms::evaluate_profiles(context, model, x).label[61] == 2);
  const auto fitted = ms::simulate_like(context, x, y);
  CHECK(ms::assess_fit(context, fitted, x, y).p_value[0] > 0.05);
  const std::vector<mstat_ranker> methods{ms::Ranker::golub, ms::Ranker::sam};
  ms::RecoveryOptions options;
  options.methods = ms::Rankers(methods);
  options.repeats = 3;
  const ms::Recovery study = ms::assess_rankers(context, model, options);
  CHECK(study.methods[1] == ms::Ranker::sam && study.mean[0] > 0.8);
  ms::RealismOptions pair;
  pair.methods = options.methods;
  CHECK(ms::assess_realism(context, x, y, pair).real.size() == 10);
}

static void signatures(ms::Context &context) {
  Doubles values(200 * 80);
  const auto cohort = ms::simulate_cohort(context, ms::simulate_truth(context, 200), 80, values);
  const auto x = ms::Matrix::column_major(values, 200, 80);
  const ms::Labels y(cohort.subtype);
  // valgrind runs this, and would take minutes over the default rule, which assess.cpp covers.
  ms::SignatureOptions ensemble;
  ensemble.rule = ms::Rule::ensemble;
  const ms::Signature signature = ms::select_signature(context, x, y, ensemble);
  CHECK(signature.performance == 1 && signature.genes.size() == 25);
  CHECK(ms::predict_signature(context, *signature.model, {}, x).label[7] == cohort.subtype[7]);
  CHECK(ms::compare_selectors(context, x, y).performance.size() == 35);
  CHECK(ms::discover_subtypes(context, x, {cohort.time, cohort.event}).test->arrangements == 999);
}

int main() {
  ms::Context context;
  context.threads(2);
  ranking(context);
  clustering(context);
  graphs_and_support(context);
  survival(context);
  simulated_study(context);
  boolean_model(context);
  signatures(context);
  errors_are_exceptions(context);
}
