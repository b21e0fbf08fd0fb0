// Counts, designs and the scores of gene sets through the C++ header, on cases with known answers.

#include <markerstat.hpp>

#include "../../../tests/c/check.h"

namespace ms = markerstat;
using Codes = std::vector<int32_t>;
using Doubles = std::vector<double>;
using Strings = std::vector<std::string>;

static void depth_cancels(ms::Context &context) {
  const Codes reads{100, 300, 300, 900, 600, 1800};
  Doubles logs(6);
  const auto x = ms::Matrix::row_major(reads, 3, 2);
  const ms::Normalized normalized = ms::normalize_counts(context, x, logs);
  CHECK_NEAR(normalized.factors[0], 1);
  CHECK_NEAR(logs[0], logs[3]);
  CHECK(ms::judge_values(context, x.with_values(MSTAT_VALUES_COUNTS)).values ==
        MSTAT_VALUES_COUNTS);
}

static void designs(ms::Context &context) {
  const Doubles values{10, 20, 30, 40, 11, 22, 33, 42}, dose{1, 2, 3, 4, 1, 2, 3, 4};
  const Codes treated{0, 0, 0, 0, 1, 1, 1, 1}, donors{0, 1, 2, 3, 0, 1, 2, 3};
  const auto x = ms::Matrix::row_major(values, 1, 8);
  const ms::Outcome y = ms::Labels(treated);
  const auto paired = ms::rank_genes(context, x, y.within(ms::Labels(donors)));
  CHECK_NEAR(paired.statistic[0], std::sqrt(24));
  const auto adjusted =
      ms::rank_genes(context, x, y.adjusted_for(ms::Matrix::row_major(dose, 1, 8)));
  CHECK_NEAR(adjusted.effect[0], 2);
  const auto trend = ms::rank_genes(context, x, ms::Trend(dose));
  const auto stages = ms::rank_genes(context, x, ms::Outcome(ms::Labels(donors)).ordered());
  CHECK_NEAR(trend.effect[0], 10.2);
  CHECK_NEAR(stages.statistic[0], trend.statistic[0]);
}

static void sets(ms::Context &context) {
  const Doubles values{1, 2, 3, 10, 20, 30, 7, 6, 5};
  const Strings genes{"a", "b", "c"};
  const std::vector<Strings> sets{{"a", "b"}};
  const auto scores =
      ms::score_sets(context, ms::Matrix::row_major(values, 3, 3).named(genes), sets);
  CHECK(scores.scores[0] < 0);
  CHECK_NEAR(scores.scores[0], -scores.scores[2]);
}

int main() {
  ms::Context context;
  depth_cancels(context);
  designs(context);
  sets(context);
}
