// Penalised paths and stability selection through the C++ header, on cases with known answers.

#include <markerstat.hpp>

#include "../../../tests/c/check.h"

namespace ms = markerstat;
using Doubles = std::vector<double>;

// With one gene, the lasso takes the penalty off the slope per standard deviation.
static void lasso_shrinks(ms::Context &context) {
  const Doubles values{0, 4, 0, 4}, dose{1, 7, 1, 7};
  const auto x = ms::Matrix::row_major(values, 1, 4);
  ms::PathOptions options;
  options.alpha = 1;
  options.penalties = 2;
  options.min_ratio = 1.0 / 3;
  const auto path = ms::penalized_path(context, x, ms::Trend(dose), options);
  CHECK_NEAR(path.model->lambda[0], 3);
  CHECK_NEAR(path.model->coefficients[1], 1);
  const auto fitted = ms::predict_path(context, *path.model, path.best, x, {});
  CHECK_NEAR(fitted.score[1], 6);
}

static void marker_is_stable(ms::Context &context) {
  Doubles values(20 * 24);
  std::vector<int32_t> codes(24);
  for (size_t i = 0; i < values.size(); i++) values[i] = std::sin(double(i * i));
  for (size_t i = 12; i < 24; i++) codes[i] = 1, values[7 * 24 + i] += 10;
  const auto stable =
      ms::stable_genes(context, ms::Matrix::row_major(values, 20, 24), ms::Labels(codes));
  CHECK(stable.genes[0] == 7);
  CHECK_NEAR(stable.frequency[7], 1);
}

int main() {
  ms::Context context;
  lasso_shrinks(context);
  marker_is_stable(context);
}
