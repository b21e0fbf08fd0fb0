// Subtypes in one cohort, the genes that stably separate them, and survival in another cohort.
// Usage: subtypes DISCOVERY VALIDATION FOLLOW_UP    (plain tab-separated; expression as TPM)

#include <markerstat.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *text;
  const char **row_names, **column_names;
  double *values;
  size_t rows, columns;
} table;

static void require(int condition, const char *subject, const char *cause) {
  if (condition) return;
  fprintf(stderr, "%s: %s\n", subject, cause);
  exit(1);
}

static void *allocate(size_t count, size_t size) {
  void *memory = calloc(count + 1, size);
  require(memory != NULL, "subtypes", "out of memory");
  return memory;
}

static int has_row(const table *t, const char *name) {
  size_t row = 0;
  while (row < t->rows && strcmp(t->row_names[row], name) != 0) row++;
  return row < t->rows;
}

// Reads the rows that `keep` has too, or all if it is null.
static table read_table(const char *path, int take_log2, const table *keep) {
  FILE *file = fopen(path, "rb");
  require(file && fseek(file, 0, SEEK_END) == 0 && ftell(file) > 0, path, "cannot be read");
  size_t size = (size_t)ftell(file), lines = 1;
  table t = {.text = allocate(size, 1)};
  rewind(file);
  require(fread(t.text, 1, size, file) == size && fclose(file) == 0, path, "cannot be read");
  for (const char *c = t.text; *c; c++) {
    t.columns += lines == 1 && *c == '\t';
    lines += *c == '\n';
  }
  t.row_names = allocate(lines, sizeof(char *));
  t.column_names = allocate(t.columns, sizeof(char *));
  t.values = allocate(lines * t.columns, sizeof(double));
  const char *separators = "\t\r\n", *name = strtok(t.text, separators);
  for (size_t column = 0; column < t.columns; column++)
    t.column_names[column] = strtok(NULL, separators);
  while (t.rows < lines && (name = strtok(NULL, separators))) {
    for (size_t column = 0; column < t.columns; column++) {
      char *cell = strtok(NULL, separators), *end = cell;
      double value = cell ? strtod(cell, &end) : 0;
      require(end != cell && !*end, path, "has a row without one number a column");
      t.values[t.rows * t.columns + column] = take_log2 ? log2(value + 1) : value;
    }
    if (!keep || has_row(keep, name)) t.row_names[t.rows++] = name;
  }
  return t;
}

static mstat_matrix matrix_of(const table *t, const double *values) {
  return (mstat_matrix){.values = values,
                        .rows = t->rows,
                        .columns = t->columns,
                        .row_stride = t->columns,
                        .column_stride = 1,
                        .gene_names = {t->row_names, t->rows},
                        .sample_names = {t->column_names, t->columns}};
}

static void check(const mstat_context *ctx, mstat_status status) {
  require(status == MSTAT_STATUS_OK, "markerstat", mstat_context_error(ctx));
}

// Clusters the discovery cohort, and selects the genes that separate its clusters in most folds.
static const mstat_signature *discover(mstat_context *ctx, const table *cohort) {
  mstat_buffer scores = {allocate(cohort->rows * cohort->columns, sizeof(double)),
                         cohort->rows * cohort->columns};
  const mstat_standardized *standardized;
  check(ctx,
        mstat_standardize_genes(ctx, matrix_of(cohort, cohort->values), scores, &standardized));
  mstat_matrix x = matrix_of(cohort, scores.data);
  const mstat_tree *tree;
  check(ctx, mstat_cluster_tree(ctx, x, NULL, &tree));
  const mstat_ints *cluster;
  check(ctx, mstat_cut_tree(ctx, tree, NULL, &cluster));

  const mstat_signature *selection;
  check(ctx, mstat_select_signature(ctx, x, (mstat_outcome){.classes.codes = *cluster}, NULL,
                                    &selection));

  mstat_free(cluster);
  mstat_free(tree);
  mstat_free(standardized);
  free(scores.data);
  return selection;
}

static void validate(mstat_context *ctx, const table *cohort, const table *follow_up,
                     mstat_names signature) {
  size_t n = follow_up->rows;
  double *time = allocate(n, sizeof *time);
  int32_t *event = allocate(n, sizeof *event);
  for (size_t row = 0; row < n; row++) {
    time[row] = follow_up->values[2 * row];
    event[row] = (int32_t)follow_up->values[2 * row + 1];
  }
  mstat_survival y = {.time = {time, n}, .event = {event, n}, .samples = {follow_up->row_names, n}};
  const mstat_subtypes *found;
  check(ctx, mstat_find_subtypes(ctx, matrix_of(cohort, cohort->values), y,
                                 (mstat_genes){.names = signature}, NULL, &found));

  const mstat_medians *groups = found->curves->medians;
  for (size_t row = 0; row < groups->n.len; row++) {
    printf("subtype %d: %zu samples, %zu events\n", (int)groups->group.data[row],
           groups->n.data[row], groups->events.data[row]);
  }
  printf("log-rank p = %.3e\n", found->test->p_value);
  mstat_free(found);
  free(event);
  free(time);
}

int main(int argc, char **argv) {
  require(argc == 4, "usage", "subtypes DISCOVERY VALIDATION FOLLOW_UP");
  table validation = read_table(argv[2], 1, NULL), discovery = read_table(argv[1], 1, &validation);
  table follow_up = read_table(argv[3], 0, NULL);
  require(follow_up.columns == 2, argv[3], "needs the columns sample, time and event");
  mstat_context *ctx = mstat_context_new();

  const mstat_signature *selection = discover(ctx, &discovery);
  const char **signature = allocate(selection->genes.len, sizeof *signature);
  printf("signature:");
  for (size_t i = 0; i < selection->genes.len; i++) {
    printf(" %s", signature[i] = discovery.row_names[selection->genes.data[i]]);
  }
  printf("\nouter-loop accuracy: %.3f", selection->performance);
  printf("\nstability: %.3f\n", selection->stability->estimate);
  validate(ctx, &validation, &follow_up, (mstat_names){signature, selection->genes.len});

  free(signature);
  mstat_free(selection);
  mstat_context_free(ctx);
  table *tables[] = {&discovery, &validation, &follow_up};
  for (size_t i = 0; i < 3; i++) {
    free(tables[i]->text);
    free(tables[i]->row_names);
    free(tables[i]->column_names);
    free(tables[i]->values);
  }
  return 0;
}
