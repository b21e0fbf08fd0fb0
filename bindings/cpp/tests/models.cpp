// Signatures: patients, probabilities, and models as text.
// With a model's text and a cohort's values on standard input, it prints the scores and the model
// instead.

#include <cstdio>
#include <iostream>
#include <markerstat.hpp>

#include "../../../tests/c/check.h"

namespace ms = markerstat;

static void predict_input(ms::Context &context) {
  std::string text;
  std::getline(std::cin, text);
  const auto model = ms::import_model(context, text);
  std::vector<double> values;
  for (std::string word; std::cin >> word;) values.push_back(std::strtod(word.c_str(), nullptr));
  const auto x = ms::Matrix::column_major(values, model.n_genes, values.size() / model.n_genes);
  const auto classes = ms::predict_signature(context, model, {}, x);
  for (const double score : classes.score) std::printf("%a\n", score);

  // The other way round: a model of its own, on classes that the first one gave.
  const auto own = ms::select_signature(context, x, ms::Labels(classes.label));
  const auto scores = ms::predict_signature(context, *own.model, {}, x);
  for (const double score : scores.score) std::printf("%a\n", score);
  std::printf("%s\n", ms::export_model(context, *own.model).text.c_str());
}

int main(int argc, char **) {
  ms::Context context;
  if (argc > 1) {
    predict_input(context);
    return 0;
  }
  std::vector<std::string> genes;
  for (int gene = 0; gene < 200; gene++) genes.push_back("g" + std::to_string(gene));
  std::vector<double> values(200 * 60);
  const auto cohort = ms::simulate_cohort(context, ms::simulate_truth(context, 200), 60, values);
  const auto x = ms::Matrix::column_major(values, 200, 60).named(genes);
  std::vector<int32_t> patient;
  for (int32_t sample = 0; sample < 60; sample++) patient.push_back(sample / 2);
  const ms::Outcome y = ms::Survival(cohort.time, cohort.event);
  const auto signature = ms::select_signature(context, x, y.by_patient(ms::Labels(patient)));
  const auto model = ms::import_model(context, ms::export_model(context, *signature.model).text);

  const std::vector<double> times{0, model.probabilities->horizon};
  ms::PredictOptions options;
  options.times = ms::Doubles(times);
  const auto risk = ms::predict_signature(context, model, {}, x, options);
  CHECK(risk.seen.size() == 60 && risk.survival[0] == 1 && risk.survival[1] < 0.9);

  const auto classifier = ms::train_classifier(context, x, ms::Labels(cohort.subtype));
  const auto named = ms::classifier_model(context, classifier, genes, {});
  const auto copy = ms::import_model(context, ms::export_model(context, named).text);
  CHECK(ms::predict_signature(context, copy, {}, x).label[7] == cohort.subtype[7]);
  return 0;
}
