// Inputs, options, results and choices are safe as ordinary C++ values. valgrind runs this too.

#include <deque>
#include <list>
#include <optional>

#include "support.hpp"

static Codes codes() { return {0, 0, 0, 1, 1, 1}; }
static Doubles load() { return {2, 1, 4, 2, 3, 3, 1, 4, 2, 5, 3, 6}; }
static ms::Matrix matrix() { return ms::Matrix::column_major(load(), 2, 6); }
static Strings samples() { return {"s1", "s2", "s3", "s4", "s5", "s6"}; }

static ms::Ranking rank(const ms::Matrix &x, const ms::Outcome &y) {
  ms::Context context;
  ms::RankOptions options;
  options.method = ms::Ranker::t;
  return ms::rank_genes(context, x, y, options);
}

static const double t = 3.674235;

static void temporaries_are_kept(ms::Context &context) {
  const ms::Labels y(codes());
  const auto x = ms::Matrix::column_major(load(), 2, 6).named(Strings{"flat", "rising"});
  const auto p = rank(x, y).p_value;
  const auto dropped = rank(x, ms::Labels({0, 0, ms::missing, 1, 1, 1})).dropped.samples;
  const ms::Genes genes = x.names_of(rank(x, y).order);
  const ms::Genes rows = rank(x, y).order;
  const ms::Labels cut(ms::cut_tree(context, ms::cluster_distances(context, {1, 4, 3})));
  const ms::Survival follow_up(Doubles{3, 4, 6, 5, 8, 9}, Codes(6, 1));
  const auto medians = ms::kaplan_meier(context, follow_up, codes()).medians;
  const auto median = ms::kaplan_meier(context, follow_up, codes()).medians->median;
  const auto &curves = *ms::kaplan_meier(context, follow_up, codes()).curves;
  const ms::Matrices several = std::vector<ms::Matrix>{matrix(), x};
  const ms::NameSets sets({{"a", "b"}, {"c"}}, {"first", "second"});
  const auto weighted = matrix().with_weights(ms::Matrix::row_major(Doubles(12, 1), 2, 6));

  CHECK_NEAR(rank(x, y).statistic[1], t);
  CHECK_NEAR(rank(weighted, y).statistic[1], t);
  CHECK_NEAR(rank(several[0], y).statistic[1], t);
  CHECK(same(p, rank(x, y).p_value) && same(dropped, Sizes{2}));
  CHECK(same(genes.names, Strings{"rising", "flat"}) && same(rows.rows, Sizes{1, 0}));
  CHECK(same(cut.codes, Codes{1, 1, 2}));
  CHECK(medians->median[1] == 8 && median[1] == 8 && curves.time[0] == 3);
  CHECK(same(sets.members, Strings{"a", "b", "c"}) && same(sets.sizes, Sizes{2, 1}));
}

static void variables_are_borrowed() {
  Doubles values = load();
  Codes classes = codes();
  const auto x = ms::Matrix::column_major(values, 2, 6);
  const ms::Outcome y = ms::Labels(classes);
  std::reverse(classes.begin(), classes.end());
  CHECK(x.values == values.data());
  CHECK_NEAR(rank(x, y).statistic[1], -t);
}

static void names_outlive_their_views() {
  const Codes classes = codes();
  const Strings backwards{"s6", "s5", "s4", "s3", "s2", "s1"}, levels{"control", "case"};
  ms::Outcome y = ms::Labels(classes, backwards);
  CHECK_NEAR(rank(matrix().named({}, samples()), y).statistic[1], -t);
  y.classes.samples = ms::Names(samples());
  CHECK_NEAR(rank(matrix().named({}, samples()), y).statistic[1], t);

  ms::Labels labels(classes);
  labels.names = ms::Names(levels);
  labels.codes = Codes(6, 1);
  CHECK(refused("class \"case\"", [&] { rank(matrix(), labels); }));
  CHECK(same(static_cast<const mstat_labels &>(labels).names, levels));
}

static void labels_come_from_text(ms::Context &context) {
  const Strings strings{"b", "b", "b", "a", "a", "a"};
  const std::string_view line = "bbbaaa";
  std::vector<std::string_view> views;
  for (size_t at = 0; at < 6; at++) views.push_back(line.substr(at, 1));
  const char *const pointers[] = {"b", "b", "b", "a", "a", "a"};
  for (const ms::Labels &y : {ms::Labels(strings), ms::Labels(views), ms::Labels(pointers),
                              ms::Labels({"b", "b", "b", "a", "a", "a"})}) {
    CHECK(same(y.codes, Codes{1, 1, 1, 0, 0, 0}) && same(y.names, Strings{"a", "b"}));
    CHECK_NEAR(rank(matrix(), y).statistic[1], -t);
  }
  const ms::Labels lopsided({"a", "a", "a", "a", "a", "b"});
  ms::RankOptions welch;
  welch.method = ms::Ranker::welch;
  for (const bool from_one : {true, false}) {
    context.count_from_one(from_one);
    CHECK(
        refused("class \"b\" has 1", [&] { ms::rank_genes(context, matrix(), lopsided, welch); }));
  }
  CHECK(same(ms::Labels::with_levels(strings, {"b", "a"}).codes, codes()));
  CHECK(refused("lack \"a\"", [&] { ms::Labels::with_levels(strings, {"b"}); }));
  const std::vector<const char *> gaps{"a", nullptr, ""};
  CHECK(same(ms::Labels(gaps).codes, Codes{0, ms::missing, ms::missing}));
  CHECK_NEAR(ms::logrank(context, {{3, 4, 6, 5, 8, 9}, Codes(6, 1)}, ms::Labels(views)).p_value,
             0.2);
}

static void other_numbers_are_converted() {
  CHECK(same(ms::Labels(std::deque<int64_t>{4, -5}).codes, Codes{4, -5}));
  CHECK(same(ms::Ints(std::vector<bool>{true, false}), Codes{1, 0}));
  CHECK(isnan(ms::Doubles(Codes{ms::missing})[0]));
  CHECK(refused("out of range", [] { ms::Sizes(Codes{-1}).size(); }));
  CHECK(refused("out of range", [] { ms::Ints(Sizes{size_t{1} << 32}).size(); }));
}

static ms::SignatureOptions local_options() {
  const Sizes sizes{10, 20};
  ms::RankOptions ranking;
  ranking.bins = 7;
  ms::SignatureOptions options;
  options.sizes = sizes;
  options.rankers = std::vector<ms::Ranker>{ms::Ranker::golub};
  options.ranking = ranking;
  return options;
}

static void options_own_their_parts(ms::Context &context) {
  std::optional<ms::SignatureOptions> original = local_options();
  ms::SignatureOptions options = *original;
  original->sizes = {1};
  original.reset();
  const mstat_signature_options &in_c = options;
  CHECK(same(in_c.sizes, Sizes{10, 20}) && in_c.rankers[0] == ms::Ranker::golub);
  CHECK(in_c.ranking->bins == 7);

  options.sizes = ms::Sizes(Sizes{10});
  CHECK(same(in_c.sizes, Sizes{10}));
  options.sizes = {10, 20};
  CHECK(same(in_c.sizes, Sizes{10, 20}));
  options.sizes = {};
  options.ranking = nullptr;
  CHECK(in_c.sizes.len == 0 && !in_c.ranking && !options.ranking);

  const Sizes two{3, 4};
  options.sizes = {two.data(), 2};
  options.sizes.len = 1;
  ms::RankOptions ranking;
  options.ranking = &ranking;
  ranking.bins = 3;
  CHECK(same(in_c.sizes, Sizes{3}) && in_c.ranking->bins == 3 && options.ranking->bins == 3);

  ms::KaplanMeierOptions km;
  km.times = {0, 60};
  const auto fit = ms::kaplan_meier(context, {{30, 90}, {1, 1}}, {}, km);
  CHECK(same(fit.at_times->survival, Doubles{1, 0.5}));
}

static void results_are_values(ms::Context &context) {
  std::vector<ms::Ranking> rankings(2);
  CHECK(rankings[0].p_value.empty() && rankings[0].test.empty());
  rankings[1] = rank(matrix(), ms::Labels(codes()));
  rankings.resize(100);
  std::swap(rankings[0], rankings[1]);
  CHECK_NEAR(rankings[0].statistic[1], t);
  CHECK(rankings[1].statistic.empty());

  const ms::Subtypes none;
  CHECK(none.test == nullptr && refused("null", [&] { return none.test->p_value; }));

  ms::CohortModel model = ms::simulate_truth(context, 100);
  model.proportions = {0, 1};
  const ms::CohortModel copy = model;
  model = {};
  CHECK(same(static_cast<const mstat_cohort_model &>(copy).proportions, Doubles{0, 1}));
}

// A later library's structs are longer, and say so in their size.
static void grown_results_can_be_passed_back(ms::Context &context) {
  const mstat_tree *raw = nullptr;
  CHECK(!mstat_cluster_distances(nullptr, ms::Doubles{1, 4, 3}, nullptr, &raw));
  const_cast<mstat_tree *>(raw)->size += 64;
  const ms::Tree tree(raw);
  CHECK(tree.size == sizeof(mstat_tree) && same(ms::cut_tree(context, tree), Codes{1, 1, 2}));

  mstat_support support{};
  support.tree = raw;
  const ms::Tree inner = *ms::Support(support, nullptr).tree;
  CHECK(same(ms::cut_tree(context, inner), Codes{1, 1, 2}));
}

static void choices_are_types() {
  ms::Ranker stored = ms::Ranker::welch;
  ms::RankOptions options;
  options.method = stored;
  CHECK(options.method == stored && stored != ms::Ranker::t);
  stored = ms::Ranker::parse("golub");
  std::ostringstream text;
  text << stored << ' ' << options.method << ' ' << ms::Metric::euclidean;
  CHECK(text.str() == "golub welch euclidean" && ms::to_string(mstat_ranker(999)) == "999");
  CHECK(refused("welch", [] { ms::Ranker::parse("Welsh"); }));
  switch (stored) {
    case ms::Ranker::golub:
      return;
    default:
      CHECK(false);
  }
}

// Each mistake follows its correct form, which shows that only the mistake fails to compile.
static_assert(COMPILES(ms::RankOptions &, ms::Ranker, a.method = b));
static_assert(!COMPILES(ms::RankOptions &, ms::Metric, a.method = b));
static_assert(!COMPILES(ms::RankOptions &, int, a.method = b));
static_assert(COMPILES(ms::Ranker, mstat_ranker, a == b));
static_assert(!COMPILES(ms::Ranker, ms::Metric, a == b));
static_assert(!COMPILES(ms::Ranker, mstat_metric, a != b));
static_assert(!COMPILES(mstat_ranker, mstat_metric, a == b));
static_assert(!std::is_constructible_v<ms::Ranker, mstat_metric>);
static_assert(COMPILES(ms::SignatureOptions &, std::vector<ms::Ranker>, a.rankers = b));
static_assert(!COMPILES(ms::SignatureOptions &, std::vector<ms::Metric>, a.rankers = b));
static_assert(!COMPILES(ms::SignatureOptions &, std::vector<mstat_ranker>, a.sizes = b));
static_assert(!COMPILES(ms::SignatureOptions &, Doubles, a.sizes = b));
static_assert(COMPILES(ms::SignatureOptions &, ms::RankOptions, a.ranking = b));
static_assert(!COMPILES(ms::SignatureOptions &, ms::TreeOptions, a.ranking = b));
static_assert(std::is_constructible_v<ms::Survival, Doubles, Codes>);
static_assert(!std::is_constructible_v<ms::Survival, Codes, Doubles>);
static_assert(!std::is_constructible_v<ms::Labels, Doubles>);
static_assert(!std::is_constructible_v<ms::Labels, std::string>);
static_assert(!std::is_constructible_v<ms::Genes, std::string>);
static_assert(!std::is_constructible_v<ms::NameSets, Strings>);
static_assert(std::is_constructible_v<ms::Buffer, Doubles &>);
static_assert(!std::is_constructible_v<ms::Buffer, const Doubles &>);
static_assert(!std::is_constructible_v<ms::Buffer, std::deque<double> &>);
static_assert(COMPILES(Doubles, size_t, ms::Matrix::row_major(a, b, b)));
static_assert(!COMPILES(std::list<double>, size_t, ms::Matrix::row_major(a, b, b)));
static_assert(!COMPILES(Sizes, size_t, ms::Matrix::row_major(a, b, b)));

// A container with strides that the header cannot read is not taken for a contiguous one.
struct Tensor {
  double *data() const;
  size_t size() const;
  Sizes strides() const;
};
static_assert(!std::is_constructible_v<ms::Doubles, Tensor &>);
static_assert(!std::is_constructible_v<ms::Buffer, Tensor &>);

#if !MSTAT_VERSION_AT_LEAST(0, 2, 0) || MSTAT_VERSION_AT_LEAST(MSTAT_VERSION_MAJOR + 1, 0, 0)
#error "The version macros are out of order."
#endif

int main() {
  CHECK(std::string(mstat_version()) == MSTAT_VERSION);
  ms::Context context;
  temporaries_are_kept(context);
  variables_are_borrowed();
  names_outlive_their_views();
  labels_come_from_text(context);
  other_numbers_are_converted();
  options_own_their_parts(context);
  results_are_values(context);
  grown_results_can_be_passed_back(context);
  choices_are_types();
}
