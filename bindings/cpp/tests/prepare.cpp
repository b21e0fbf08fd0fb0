// Filtering, smoothing, merging and enrichment through the C++ header, on cases with known answers.

#include <markerstat.hpp>

#include "../../../tests/c/check.h"

namespace ms = markerstat;
using Doubles = std::vector<double>;
using Indices = std::vector<size_t>;
using Strings = std::vector<std::string>;

static void filtering_and_smoothing(ms::Context &context) {
  const Doubles values{5, 5, 5.5, 0, 3, 6};
  const auto x = ms::Matrix::row_major(values, 2, 3);
  const auto kept = ms::filter_genes(context, x);
  CHECK(Indices(kept.begin(), kept.end()) == Indices{1});

  const Indices order{1, 0, 2};
  ms::SmoothOptions options;
  options.order = ms::Indices(order);
  Doubles smoothed(6);
  ms::smooth_expression(context, x, smoothed, options);
  CHECK(smoothed[1] == 2.25 && smoothed[3] == 2 && smoothed[5] == 4);
}

static void merging(ms::Context &context) {
  const Doubles human{1, 2, 3, 6, 4, 2}, mouse{9, 8, 7, 10, 20, 30};
  const Strings human_genes{"TP53", "MYC"}, mouse_genes{"Myc", "Trp53"}, species{"human", "mouse"};
  const std::vector<ms::Matrix> datasets{ms::Matrix::row_major(human, 2, 3).named(human_genes),
                                         ms::Matrix::row_major(mouse, 2, 3).named(mouse_genes)};
  const std::vector<Strings> table{{"MYC", "TP53"}, {"Myc", "Trp53"}};
  const ms::Merged merged = ms::merge_species(context, datasets, species, {table, species});
  CHECK(merged.genes == 2 && merged.source[3] == 1);
  CHECK(Indices(merged.rows.begin(), merged.rows.end()) == (Indices{0, 1, 1, 0}));
  CHECK_NEAR(merged.values[6], -1);
  CHECK_NEAR(merged.values[7], 1);
}

static void enrichment(ms::Context &context) {
  const Strings universe{"a", "b", "c", "d", "e"};
  const std::vector<Strings> signatures{{"a", "b", "z"}}, sets{{"a", "b", "b"}, {"c"}};
  const ms::Enrichment found = ms::enrich(context, signatures, sets, universe);
  CHECK(found.size[0] == 2 && found.overlap[0] == 2 && found.p_value[1] == 1);
  CHECK_NEAR(found.p_value[0], 0.1);
  CHECK_NEAR(found.p_adjusted[0], 0.2);
}

int main() {
  ms::Context context;
  filtering_and_smoothing(context);
  merging(context);
  enrichment(context);
}
