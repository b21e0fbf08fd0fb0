// A user's program as of this release: counts, sparse floats and designs, through descriptions.

#include <markerstat.h>
#include <string.h>

#include "check.h"

enum { GENES = 200, SAMPLES = 8 };

static const int32_t classes[SAMPLES] = {0, 0, 0, 0, 1, 1, 1, 1};
static const int32_t donors[SAMPLES] = {0, 1, 2, 3, 0, 1, 2, 3};

static size_t count_calls(mstat_matrix x, mstat_values expected) {
  const mstat_outcome y = {.classes.codes = {classes, SAMPLES}};
  const mstat_ranking *ranking;
  size_t calls = 0;
  CHECK(mstat_rank_genes(NULL, x, y, NULL, &ranking) == MSTAT_STATUS_OK);
  CHECK(ranking->values == expected);
  for (size_t gene = 0; gene < GENES; gene++) calls += ranking->p_adjusted.data[gene] < 0.05;
  mstat_free(ranking);
  return calls;
}

static void depth_counts_only_when_values_are_kept(void) {
  static int32_t reads[GENES * SAMPLES];
  uint32_t random = 1;
  for (size_t i = 0; i < GENES * SAMPLES; i++) {
    const int32_t mean = 50 + (int32_t)(i / SAMPLES * (i / SAMPLES));
    random = random * 1664525 + 1013904223;
    reads[i] = mean * (1 + classes[i % SAMPLES]) * (int32_t)(90 + (random >> 16) % 21) / 100;
  }
  const mstat_matrix x = {.integers = reads,
                          .rows = GENES,
                          .columns = SAMPLES,
                          .row_stride = SAMPLES,
                          .column_stride = 1};
  CHECK(count_calls(x, MSTAT_VALUES_COUNTS) == 0);
  mstat_matrix_description description;
  mstat_matrix_description_init(&description, sizeof description);
  description.matrix = x;
  description.values = MSTAT_VALUES_AS_IS;
  CHECK(count_calls(mstat_described_matrix(&description), MSTAT_VALUES_AS_IS) > GENES / 2);
}

static void blocks_give_the_paired_t(void) {
  // The differences 1, 2, 3 and 2 have the mean 2 and the variance 2/3.
  const double values[SAMPLES] = {10, 20, 30, 40, 11, 22, 33, 42};
  const mstat_matrix x = {.values = values, .rows = 1, .columns = SAMPLES, .column_stride = 1};
  mstat_design design;
  mstat_design_init(&design, sizeof design);
  design.classes.codes = (mstat_ints){classes, SAMPLES};
  design.strata.codes = (mstat_ints){donors, SAMPLES};
  const mstat_ranking *ranking;
  mstat_context *ctx = mstat_context_new();
  CHECK(mstat_rank_genes(ctx, x, mstat_design_outcome(&design), NULL, &ranking) == MSTAT_STATUS_OK);
  CHECK_NEAR(ranking->statistic.data[0], sqrt(24));
  mstat_free(ranking);

  design.strata = design.classes;
  CHECK(mstat_rank_genes(ctx, x, mstat_design_outcome(&design), NULL, &ranking) ==
        MSTAT_STATUS_INVALID_INPUT);
  CHECK(strstr(mstat_context_error(ctx), "confounded"));
  CHECK(mstat_rank_genes(ctx, x, mstat_design_outcome(NULL), NULL, &ranking) ==
        MSTAT_STATUS_INVALID_INPUT);
  CHECK(mstat_rank_genes(ctx, mstat_described_matrix(NULL), mstat_design_outcome(&design), NULL,
                         &ranking) == MSTAT_STATUS_INVALID_INPUT);
  mstat_context_free(ctx);
}

static void sparse_floats_have_markers(void) {
  // Only the second class has the first gene.
  const float values[] = {5, 1, 2, 4, 3, 4};
  const int32_t genes[] = {1, 0, 0, 1, 0, 0}, starts[] = {0, 0, 1, 1, 1, 2, 4, 5, 6};
  mstat_matrix_description x;
  mstat_matrix_description_init(&x, sizeof x);
  x.matrix.rows = 2;
  x.matrix.columns = SAMPLES;
  x.floats = values;
  x.storage = MSTAT_STORAGE_SPARSE_COLUMNS;
  x.starts = (mstat_ints){starts, SAMPLES + 1};
  x.indices = (mstat_ints){genes, 6};
  const mstat_outcome y = {.classes.codes = {classes, SAMPLES}};
  const mstat_markers *markers;
  CHECK(mstat_rank_markers(NULL, mstat_described_matrix(&x), y, NULL, &markers) == MSTAT_STATUS_OK);
  CHECK(markers->group.data[2] == 1 && markers->rank.data[2] == 1 && markers->auc.data[2] == 1);
  CHECK(markers->difference.data[2] == 2.5 && markers->detected.data[3] == 0.25);
  mstat_free(markers);
}

int main(void) {
  sparse_floats_have_markers();
  depth_counts_only_when_values_are_kept();
  blocks_give_the_paired_t();
  return 0;
}
