// Imports any text as a model. One that is accepted must predict without a bug, and survive an
// export.

#include "fuzz.h"

enum { GENES = 12, SAMPLES = 24 };

static call current;
static mstat_context *ctx;
static mstat_matrix x;
static mstat_outcome outcomes[3];

// A model for each rule and kind of outcome.
static void write_seeds(void) {
  for (int i = 0; i < 3 * 4; i++) {
    mstat_signature_options options;
    mstat_signature_options_init(&options, sizeof options);
    options.rule = MSTAT_RULE_SPARSE + i / 3;
    options.folds = 3;
    const mstat_signature *signature;
    const mstat_model_text *text;
    CHECK(mstat_select_signature(ctx, x, outcomes[i % 3], &options, &signature) == MSTAT_STATUS_OK);
    CHECK(mstat_export_model(ctx, signature->model, &text) == MSTAT_STATUS_OK);
    write_seed((size_t)i, text->text, strlen(text->text));
    mstat_free(text);
    mstat_free(signature);
  }
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  static int32_t two[SAMPLES], three[SAMPLES], event[SAMPLES];
  static double time[SAMPLES];
  (void)argc, (void)argv;
  ctx = small_context();
  current = (call){.analysis = analyses, .genes = GENES, .samples = SAMPLES};
  ordinary_matrix(&current, "x", &x);
  for (int i = 0; i < SAMPLES; i++) {
    two[i] = i % 2, three[i] = i % 3, event[i] = i % 5 > 0, time[i] = 1 + i + 20 * (i % 2);
  }
  outcomes[0].classes.codes = (mstat_ints){two, SAMPLES};
  outcomes[1].classes.codes = (mstat_ints){three, SAMPLES};
  outcomes[2].survival.time = (mstat_doubles){time, SAMPLES};
  outcomes[2].survival.event = (mstat_ints){event, SAMPLES};
  write_seeds();
  return 0;
}

static void accept(mstat_status status, const void *const *result) {
  if (status == MSTAT_STATUS_INTERNAL) abort();
  mstat_free(*result);
}

static void use(const mstat_signature_model *model) {
  static const double times[] = {0, 10, 1e9};
  const mstat_prediction *prediction;
  for (int i = 0; i < 12; i++) {
    mstat_predict_options options;
    mstat_predict_options_init(&options, sizeof options);
    options.scale = i % 3;
    options.times = (mstat_doubles){times, i / 6 * COUNT(times)};
    mstat_matrix own = x;
    if (i / 3 % 2) own.columns = 1;
    accept(mstat_predict_signature(ctx, model, (mstat_names){NULL, 0}, own, &options, &prediction),
           (const void **)&prediction);
  }
  const mstat_model_text *text;
  const mstat_signature_model *again;
  const mstat_status status = mstat_export_model(ctx, model, &text);
  if (status == MSTAT_STATUS_OK) {
    if (mstat_import_model(ctx, text->text, &again) != MSTAT_STATUS_OK) abort();
    mstat_free(again);
  }
  accept(status, (const void **)&text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = memcpy(calloc(size + 1, 1), data, size);
  const mstat_signature_model *model;
  const mstat_status status = mstat_import_model(ctx, text, &model);
  if (status == MSTAT_STATUS_OK) use(model);
  accept(status, (const void **)&model);
  free(text);
  return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

// Changed bytes seldom leave the text JSON, so most changes replace, drop or repeat a whole value.
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  static const char *const values[] = {"0",           "1",
                                       "2",           "3",
                                       "-1",          "11",
                                       "12",          "0.5",
                                       "1e308",       "-1e308",
                                       "5e-324",      "2147483647",
                                       "-2147483648", "18446744073709551615",
                                       "4000000000",  "null",
                                       "[]",          "[0]",
                                       "[1,2]",       "\"\"",
                                       "\"g1\""};
  call *random = &current;
  random->random = seed;
  if (size < 2 || next_random(random) % 4 == 0) return LLVMFuzzerMutate(data, size, most);
  size_t start = 1 + next_random(random) % (size - 1), end, depth = 0;
  const char *before = next_random(random) % 2 ? ":" : ":[,";
  while (start < size && !strchr(before, data[start - 1])) start++;
  for (end = start; end < size && (depth > 0 || !strchr(",]}", data[end])); end++) {
    depth += (size_t)(data[end] == '[' || data[end] == '{') -
             (size_t)(data[end] == ']' || data[end] == '}');
  }
  char value[256];
  const uint64_t how = next_random(random) % 8;
  const int len = end - start < 100 ? (int)(end - start) : 0;
  if (how == 0) {
    end += end < size && data[end] == ',';
    value[0] = '\0';
  } else if (how == 1) {
    snprintf(value, sizeof value, "%.*s,%.*s", len, (char *)data + start, len,
             (char *)data + start);
  } else {
    strcpy(value, values[next_random(random) % COUNT(values)]);
  }
  const size_t added = strlen(value);
  if (size - (end - start) + added > most) return size;
  memmove(data + start + added, data + end, size - end);
  memcpy(data + start, value, added);
  return size - (end - start) + added;
}
