// The conventions that every export shares: layouts, options, errors, cancelling and ownership.

#include <markerstat.h>
#include <string.h>

#include "check.h"

static const int32_t classes[] = {0, 0, 0, 1, 1, 1};
static const mstat_outcome y = {.classes.codes = {classes, 6}};
static const double by_row[] = {1, 2, 3, 4, 5, 6, 2, 4, 3, 1, 2, 3};
static const mstat_matrix x = {
    .values = by_row, .rows = 2, .columns = 6, .row_stride = 6, .column_stride = 1};

static double first_statistic(mstat_matrix matrix, const mstat_rank_options *options) {
  const mstat_ranking *ranking;
  CHECK(mstat_rank_genes(NULL, matrix, y, options, &ranking) == MSTAT_STATUS_OK);
  double statistic = ranking->statistic.data[0];
  mstat_free(ranking);
  return statistic;
}

static void check_refused(mstat_context *ctx, mstat_matrix matrix,
                          const mstat_rank_options *options, const char *words) {
  const mstat_ranking stale = {0}, *ranking = &stale;
  CHECK(mstat_rank_genes(ctx, matrix, y, options, &ranking) == MSTAT_STATUS_INVALID_INPUT);
  CHECK(ranking == NULL && strstr(mstat_context_error(ctx), words));
}

static void any_layout_and_element_type(void) {
  static const int32_t padded_columns[] = {1, 2, -1, 2, 4, -1, 3, 3, -1, 4, 1, -1, 5, 2, -1, 6, 3};
  mstat_matrix counts = {
      .integers = padded_columns, .rows = 2, .columns = 6, .row_stride = 1, .column_stride = 3};
  CHECK(first_statistic(counts, NULL) == first_statistic(x, NULL));
}

static void options_from_an_older_header_get_defaults(void) {
  mstat_rank_options options;
  mstat_rank_options_init(&options, sizeof options);
  options.method = MSTAT_RANKER_GOLUB;
  CHECK_NEAR(first_statistic(x, &options), 1.5);
  mstat_rank_options_init(&options, sizeof options.size);
  CHECK(options.method == MSTAT_RANKER_GOLUB);
  CHECK(first_statistic(x, &options) == first_statistic(x, NULL));
}

static void errors_name_the_cause(mstat_context *ctx) {
  mstat_rank_options options = {0};
  check_refused(ctx, x, &options, "init function");
  mstat_rank_options_init(&options, sizeof options);
  options.method = 99;
  check_refused(ctx, x, &options, "method: is 99");
  mstat_matrix bad = x;
  bad.values = NULL;
  check_refused(ctx, bad, NULL, "null pointer");
  bad = x;
  bad.rows = SIZE_MAX / 2;
  check_refused(ctx, bad, NULL, "overflows");
  check_refused(ctx, (mstat_matrix){0}, NULL, "is empty");
  CHECK(mstat_rank_genes(ctx, x, y, NULL, NULL) == MSTAT_STATUS_INVALID_INPUT);

  const double values[] = {1, 2, 3, 4, INFINITY, 6};
  const char *names[] = {"TP53"};
  bad = (mstat_matrix){
      .values = values, .rows = 1, .columns = 6, .column_stride = 1, .gene_names = {names, 1}};
  check_refused(ctx, bad, NULL, "gene 0 (\"TP53\") in sample 4");
  mstat_context_count_from_one(ctx, 1);
  check_refused(ctx, bad, NULL, "gene 1 (\"TP53\") in sample 5");
}

static mstat_flag refuse(double done, void *calls) {
  CHECK(done >= 0 && done <= 1);
  ++*(int *)calls;
  return 0;
}

static void a_context_outlasts_cancelling_and_its_ceiling(mstat_context *ctx) {
  const mstat_tree *tree;
  int calls = 0;
  mstat_context_set_progress(ctx, refuse, &calls);
  CHECK(mstat_cluster_tree(ctx, x, NULL, &tree) == MSTAT_STATUS_CANCELLED && calls == 1);
  mstat_context_set_progress(ctx, NULL, NULL);
  mstat_context_set_memory_limit(ctx, 16);
  CHECK(mstat_cluster_tree(ctx, x, NULL, &tree) == MSTAT_STATUS_OUT_OF_MEMORY);
  mstat_context_set_memory_limit(ctx, 0);
  const mstat_doubles *adjusted;
  CHECK(mstat_adjust_p(ctx, (mstat_doubles){NULL, 0}, NULL, &adjusted) == MSTAT_STATUS_OK);
  CHECK(adjusted->len == 0 && mstat_context_error(ctx)[0] == '\0');
  mstat_free(adjusted);
}

static void a_buffer_over_the_input_is_refused(mstat_context *ctx) {
  double memory[12] = {1, 2, 4, 9, 5, 7};
  const mstat_matrix input = {memory, NULL, 2, 3, 3, 1, {NULL, 0}, {NULL, 0}};
  const mstat_standardized *scaled;
  const mstat_normalized *normalized;
  for (size_t shift = 0; shift < 6; shift += 5) {
    const mstat_buffer over = {memory + shift, 6};
    CHECK(mstat_standardize_genes(ctx, input, over, &scaled) == MSTAT_STATUS_INVALID_INPUT);
    CHECK(strcmp(mstat_context_error(ctx), "scores: overlaps x; give it memory of its own") == 0);
    CHECK(mstat_standardize_genes_by_sample(ctx, input, over, &scaled) ==
          MSTAT_STATUS_INVALID_INPUT);
    CHECK(mstat_normalize_counts(ctx, input, over, &normalized) == MSTAT_STATUS_INVALID_INPUT);
    CHECK(strstr(mstat_context_error(ctx), "overlaps"));
    CHECK(mstat_smooth_expression(ctx, input, over, NULL) == MSTAT_STATUS_INVALID_INPUT);
    CHECK(strstr(mstat_context_error(ctx), "overlaps"));
    CHECK(mstat_distance_matrix(ctx, input, (mstat_buffer){memory + shift, 3}, NULL) ==
          MSTAT_STATUS_INVALID_INPUT);
    CHECK(strstr(mstat_context_error(ctx), "overlaps"));
  }
  CHECK(mstat_standardize_genes(ctx, input, (mstat_buffer){memory + 6, 6}, &scaled) ==
        MSTAT_STATUS_OK);
  CHECK_NEAR(memory[9], 1);
  mstat_free(scaled);
}

static void a_graph_costs_what_its_edges_do(mstat_context *ctx) {
  const size_t ids[] = {7157, 1956, 2000000, 7157};
  const mstat_graph_clusters *found;
  mstat_context_set_memory_limit(ctx, 8100000);
  CHECK(mstat_context_memory_limit(ctx) == 8100000 && mstat_context_memory_limit(NULL) > 8100000);
  const mstat_indices from = {ids, 3}, to = {ids + 1, 3};
  CHECK(mstat_highly_connected_edges(ctx, 2000001, from, to, NULL, &found) == MSTAT_STATUS_OK);
  for (size_t i = 0; i < 3; i++) CHECK(found->cluster.data[ids[i]] == 1);
  CHECK(found->cluster.data[0] == MSTAT_MISSING);
  mstat_free(found);
  mstat_context_set_memory_limit(ctx, 0);
}

int main(void) {
  mstat_context *ctx = mstat_context_new();
  any_layout_and_element_type();
  options_from_an_older_header_get_defaults();
  errors_name_the_cause(ctx);
  a_context_outlasts_cancelling_and_its_ceiling(ctx);
  a_buffer_over_the_input_is_refused(ctx);
  a_graph_costs_what_its_edges_do(ctx);
  mstat_context_free(ctx);
  mstat_free(NULL);
  return 0;
}
