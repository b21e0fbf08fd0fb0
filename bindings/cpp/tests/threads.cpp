// Several host threads, each with a context of its own, get the results of one.

#include <future>
#include <markerstat.hpp>

#include "../../../tests/c/check.h"

namespace ms = markerstat;

static std::vector<double> p_values(const ms::Matrix &x, const ms::Labels &y) {
  ms::Context context;
  ms::PermuteOptions options;
  options.permutations = 200;
  const auto found = ms::permute_genes(context.threads(2), x, y, options);
  return {found.p_fwer.begin(), found.p_fwer.end()};
}

int main() {
  ms::Context context;
  std::vector<double> values(500 * 30);
  const auto cohort = ms::simulate_cohort(context, ms::simulate_truth(context, 500), 30, values);
  const auto x = ms::Matrix::column_major(ms::Doubles(values.data(), values.size()), 500, 30);
  const ms::Labels y(cohort.subtype);
  std::vector<std::future<std::vector<double>>> runs;
  for (int thread = 0; thread < 4; thread++)
    runs.push_back(std::async(std::launch::async, p_values, x, y));
  const auto expected = p_values(x, y);
  for (auto &run : runs) CHECK(run.get() == expected);

  ms::PermuteOptions options;
  options.permutations = 200;
  const auto part = [&](size_t number) {
    return ms::permute_genes_part(context, x, y, number, 2, options);
  };
  const auto counted = ms::merge_parts(context, part(0), part(1));
  options.counted = &counted;
  CHECK(ms::permute_genes(context, x, y, options).p_fwer[9] == expected[9]);
}
