// Assessing signatures through the C++ header.

#include <markerstat.hpp>

#include "../../../tests/c/check.h"

namespace ms = markerstat;

int main() {
  ms::Context context;
  const auto truth = ms::simulate_truth(context, 200);
  std::vector<double> old_values(200 * 80), new_values(200 * 120);
  const auto training = ms::simulate_cohort(context, truth, 80, old_values);
  ms::CohortOptions other;
  other.seed = 7;
  const auto test = ms::simulate_cohort(context, truth, 120, new_values, other);
  const auto old_x = ms::Matrix::column_major(old_values, 200, 80);
  const auto new_x = ms::Matrix::column_major(new_values, 200, 120);

  const auto by_class = ms::select_signature(context, old_x, ms::Labels(training.subtype));
  const ms::Assessment classes =
      ms::assess_signature(context, *by_class.model, new_x, ms::Labels(test.subtype));
  CHECK(classes.metrics->measure[0] == ms::PredictionMeasure::auc);
  CHECK(classes.metrics->estimate[0] > 0.95 && classes.added->p_value < 1e-10);
  CHECK(classes.recall->n[0] + classes.recall->n[1] == 120 && classes.curves == nullptr);

  const ms::Survival follow_up{test.time, test.event};
  const auto by_risk =
      ms::select_signature(context, old_x, ms::Survival{training.time, training.event});
  const ms::Assessment risks = ms::assess_signature(context, *by_risk.model, new_x, follow_up);
  const ms::Prediction predicted = ms::predict_signature(context, *by_risk.model, {}, new_x);
  CHECK(risks.metrics->measure.size() == 7 && risks.curves->medians->n.size() == 2);
  CHECK_NEAR(risks.metrics->estimate[0],
             ms::concordance_index(context, follow_up, predicted.score).estimate);
}
