// A user's program as of this release: a signature, its prediction, subtypes, and a model passed back.

#include <markerstat.h>
#include <string.h>

#include "check.h"

enum { GENES = 200, SAMPLES = 80 };
#define OK(call) CHECK((call) == MSTAT_STATUS_OK)

static void ranking(mstat_context *ctx) {
  const int32_t counts[] = {2, 4, 3, 1, 2, 3, 1, 2, 3, 4, 5, 6}, classes[] = {0, 0, 0, 1, 1, 1};
  const mstat_matrix x = {
      .integers = counts, .rows = 2, .columns = 6, .row_stride = 6, .column_stride = 1};
  const mstat_outcome y = {.classes.codes = {classes, 6}};
  mstat_rank_options options;
  mstat_rank_options_init(&options, sizeof options);
  options.method = MSTAT_RANKER_T;
  const mstat_ranking *found;
  OK(mstat_rank_genes(ctx, x, y, &options, &found));
  CHECK_NEAR(found->statistic.data[1], 3.674235);
  CHECK(found->order.data[0] == 1 && found->effect_kind == MSTAT_EFFECT_DIFFERENCE);
  mstat_free(found);

  const mstat_permutations *permuted;
  OK(mstat_permute_genes(ctx, x, y, NULL, &permuted));
  CHECK(permuted->exact && permuted->p_value.data[1] == 0.1);
  mstat_free(permuted);

  options.method = 99;
  CHECK(mstat_rank_genes(ctx, x, y, &options, &found) == MSTAT_STATUS_INVALID_INPUT);
  CHECK(found == NULL && strncmp(mstat_context_error(ctx), "method:", 7) == 0);
}

static void survival(mstat_context *ctx) {
  const double time[] = {3, 4, 6, 5, 8, 9};
  const int32_t event[] = {1, 1, 1, 1, 1, 1}, group[] = {0, 0, 0, 1, 1, 1};
  const mstat_survival follow_up = {.time = {time, 6}, .event = {event, 6}};
  const mstat_logrank_result *test;
  OK(mstat_logrank(ctx, follow_up, (mstat_ints){group, 6}, NULL, &test));
  CHECK_NEAR(test->statistic, 2.556653);
  CHECK_NEAR(test->p_value, 0.2);
  CHECK(test->p_method == MSTAT_P_METHOD_EXACT);
  mstat_free(test);
}

static void study(mstat_context *ctx) {
  static double values[GENES * SAMPLES];
  const mstat_cohort_model *truth;
  const mstat_cohort *cohort;
  OK(mstat_simulate_truth(ctx, GENES, NULL, &truth));
  OK(mstat_simulate_cohort(ctx, truth, SAMPLES, (mstat_buffer){values, GENES * SAMPLES}, NULL,
                           &cohort));
  const mstat_matrix x = {
      .values = values, .rows = GENES, .columns = SAMPLES, .row_stride = 1, .column_stride = GENES};
  const mstat_outcome y = {.classes.codes = cohort->subtype};

  const mstat_signature *signature;
  const mstat_prediction *predicted;
  const mstat_classifier *classifier;
  const mstat_ints *classified;
  OK(mstat_select_signature(ctx, x, y, NULL, &signature));
  CHECK(signature->performance > 0.9);
  OK(mstat_predict_signature(ctx, signature->model, (mstat_names){NULL, 0}, x, NULL, &predicted));
  OK(mstat_train_classifier(ctx, x, y.classes, NULL, &classifier));
  OK(mstat_classify(ctx, classifier, x, &classified));
  for (size_t sample = 0; sample < SAMPLES; sample++) {
    CHECK(predicted->label.data[sample] == cohort->subtype.data[sample]);
    CHECK(classified->data[sample] == cohort->subtype.data[sample]);
  }

  mstat_subtype_options options;
  mstat_subtype_options_init(&options, sizeof options);
  options.trained_on = signature->trained_on;
  const mstat_survival follow_up = {.time = cohort->time, .event = cohort->event};
  const mstat_subtypes *subtypes;
  const mstat_agreement *agreement;
  OK(mstat_find_subtypes(ctx, x, follow_up, (mstat_genes){.rows = signature->genes}, &options,
                         &subtypes));
  OK(mstat_compare_clusterings(ctx, cohort->subtype, subtypes->cluster, &agreement));
  CHECK(agreement->adjusted_rand > 0.9 && subtypes->test->df == 1);
  CHECK(subtypes->tree->order.len == SAMPLES && subtypes->curves->medians->n.len == 2);

  const void *results[] = {truth,      cohort,     signature, predicted,
                           classifier, classified, subtypes,  agreement};
  for (size_t i = 0; i < sizeof results / sizeof *results; i++) mstat_free(results[i]);
}

int main(void) {
  mstat_context *ctx = mstat_context_new();
  ranking(ctx);
  survival(ctx);
  study(ctx);
  mstat_context_free(ctx);
  return 0;
}
