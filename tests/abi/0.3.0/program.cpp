// A user's program as of this release: subtypes without survival, and the assignment of new patients.

#include <markerstat.hpp>

#include "check.h"

namespace ms = markerstat;

int main() {
  ms::Context context;
  const auto truth = ms::simulate_truth(context, 300);
  std::vector<double> values(300 * 60), other(300 * 40);
  const auto first = ms::simulate_cohort(context, truth, 60, values);
  ms::CohortOptions drawing;
  drawing.seed = 2;
  drawing.uneven_quality = 0.3;
  const auto second = ms::simulate_cohort(context, truth, 40, other, drawing);
  const auto x = ms::Matrix::column_major(values, 300, 60);
  const auto agreement = [&](const auto &a, const auto &b) {
    return ms::compare_clusterings(context, a, b).adjusted_rand;
  };

  const auto means = ms::cluster_kmeans(context, x);
  CHECK(means.centers.size() == 600 && agreement(first.subtype, means.cluster) == 1);
  const auto found = ms::find_subtypes(context, x, {}, {});
  const auto assigned =
      ms::predict_signature(context, *found.model, {}, ms::Matrix::column_major(other, 300, 40));
  CHECK(agreement(second.subtype, assigned.label) > 0.85);

  const auto consensus = ms::consensus_clusters(context, x);
  const auto model = ms::subtype_model(context, x, ms::Labels(consensus.cluster), {});
  const auto again = ms::predict_signature(context, model, {}, x);
  CHECK(consensus.k == 2 && agreement(consensus.cluster, again.label) == 1);
  return 0;
}
