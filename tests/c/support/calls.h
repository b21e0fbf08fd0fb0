// Builds a valid call of any export from the generated tables, and lists the values in it.

#ifndef CALLS_H
#define CALLS_H

#include <string.h>

#include "../../../bindings/r/src/interface.h"
#include "../check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MAX_BLOCKS 65536

// A value in a call that a fault can be put into.
typedef struct {
  const type *type;
  const char *name;
  void *place;
} slot;

typedef struct {
  const analysis *analysis;
  size_t genes, samples;
  uint64_t random;
  void *arguments[12];
  slot slots[512];
  void *blocks[MAX_BLOCKS];
  size_t slot_count, block_count;
} call;

// The latest result of each type, from which the calls that need a model or a tree copy theirs.
static struct {
  const type *type;
  const void *result;
} kept[128];

static uint64_t next_random(call *call) {
  call->random = call->random * 6364136223846793005u + 1442695040888963407u;
  return call->random >> 33;
}

// Each array has a block of its own, so that valgrind sees a read past its end.
static void *block(call *call, size_t size) {
  CHECK(call->block_count < MAX_BLOCKS);
  return call->blocks[call->block_count++] = calloc(size ? size : 1, 1);
}

// Whether `name` is one of the words in `list`, which has a space at each end.
static int is(const char *name, const char *list) {
  char word[64];
  snprintf(word, sizeof word, " %s ", name);
  return strstr(list, word) != NULL;
}

static view ordinary_view(call *call, const type *element, const char *name, size_t len);

static void ordinary_matrix(call *call, const char *name, mstat_matrix *x) {
  static const type text = {.size = sizeof(char *), .kind = KIND_TEXT};
  const int is_graph = is(name, " adjacency "), is_covariates = is(name, " covariates ");
  const size_t columns = call->samples, rows = is_graph ? columns : is_covariates ? 2 : call->genes;
  double *values = block(call, rows * columns * sizeof *values);
  for (size_t i = 0; i < rows * columns; i++) {
    const size_t row = i / columns, column = i % columns;
    values[i] = is_graph ? row != column && row % 2 == column % 2
                         : (double)(next_random(call) % 4000) / 1000 +
                               (row % 5 == 0) * (double)(column % 2);
  }
  const view names = ordinary_view(call, &text, "gene_names", rows);
  *x = (mstat_matrix){values, NULL, rows, columns, columns, 1, {names.data, rows}, {NULL, 0}};
}

static void ordinary_element(call *call, const type *type, const char *name, size_t i, void *out) {
  if (type->kind == KIND_DOUBLE) {
    *(double *)out = (double)(1 + next_random(call) % 999) / 1000;
  } else if (type->kind == KIND_INTEGER) {
    *(int32_t *)out = is(name, " event ") ? i % 3 > 0 : (int32_t)(i % 2);
  } else if (type->kind == KIND_TEXT) {
    char *text = block(call, 24);
    snprintf(text, 24, "g%zu", is(name, " species ") ? 0 : is(call->analysis->name, " match_names ") ? i % 3 : i);
    *(char **)out = text;
  } else if (type->kind == KIND_MATRIX) {
    ordinary_matrix(call, name, out);
  } else if (type->kind == KIND_CHOICE) {
    *(int32_t *)out = (int32_t)i % 2;
  } else {
    *(size_t *)out = is(name, " valid ")        ? 9
                     : is(name, " to ")         ? i + 1
                     : type->kind == KIND_INDEX ? i
                                                : 3;
  }
}

static view ordinary_view(call *call, const type *element, const char *name, size_t len) {
  char *data = block(call, len * element->size);
  for (size_t i = 0; i < len; i++)
    ordinary_element(call, element, name, i, data + i * element->size);
  return (view){data, len};
}

static size_t ordinary_length(const call *call, const char *name) {
  if (is(name, " time event codes group truth found risk p ")) return call->samples;
  if (is(name, " members rows distances universe ")) return 6;
  return is(name, " sizes top counts valid scales from to datasets species ") ? 2 : 0;
}

static size_t buffer_length(const call *call) {
  const char *name = call->analysis->name;
  if (is(name, " distance_matrix ")) return call->samples * (call->samples - 1) / 2;
  return call->genes * (is(name, " simulate_fingerprints ") ? 6 : call->samples);
}

// Makes options and models small, and gives each array a copy of its own.
static void adopt(call *call, const type *type, const char *name, char *value) {
  if (type->kind == KIND_STRUCT) {
    for (const field *field = type->fields; field->name; field++) {
      adopt(call, field->type, field->name, value + field->offset);
    }
    return;
  }
  CHECK(call->slot_count < COUNT(call->slots));
  call->slots[call->slot_count++] = (slot){type, name, value};
  if (type->kind == KIND_POINTER) {
    void *given = *(void **)value, *copy = *(void **)value = block(call, type->target->size);
    given ? (void)memcpy(copy, given, type->target->size) : type->target->init(copy);
    adopt(call, type->target, name, copy);
  } else if (type->kind == KIND_VIEW) {
    view *own = (view *)value;
    const size_t bytes = own->len * type->target->size;
    if (bytes > 0) own->data = memcpy(block(call, bytes), own->data, bytes);
    if (is(name, " samples ") && type->target->kind == KIND_COUNT) {
      size_t *sizes = block(call, 2 * sizeof *sizes);
      sizes[1] = call->samples - (sizes[0] = call->samples / 2);
      *own = (view){sizes, 2};
    }
  } else if (type->kind == KIND_COUNT &&
             is(name, " permutations replicates resamples repeats simulations folds top pairs ")) {
    *(size_t *)value = 3;
  }
}

static void ordinary(call *call, const type *type, const char *name, char *out) {
  if (type->kind == KIND_STRUCT) {
    if (is(name, " orthologs ")) return;
    // An outcome is classes or survival; the fuzzer's shapes give it both kinds.
    const int is_outcome = is(type->fields->name, " classes ");
    for (const field *field = type->fields; field->name; field++) {
      if (is_outcome && is(field->name, " classes ") == (call->genes % 2 == 1)) continue;
      if (is_outcome && is(field->name, " covariates ")) continue;
      ordinary(call, field->type, field->name, out + field->offset);
    }
  } else if (type->kind == KIND_POINTER) {
    for (size_t i = 0; kept[i].type; i++) {
      if (kept[i].type == type->target) *(const void **)out = kept[i].result;
      if (kept[i].type == &type_mstat_signature && type->target == &type_mstat_signature_model) {
        *(const void **)out = ((const mstat_signature *)kept[i].result)->model;
      }
      if (kept[i].type == &type_mstat_path && type->target == &type_mstat_path_model) {
        *(const void **)out = ((const mstat_path *)kept[i].result)->model;
      }
    }
  } else if (type->kind == KIND_VIEW) {
    *(view *)out = ordinary_view(call, type->target, name, ordinary_length(call, name));
  } else if (type->kind == KIND_MATRIX) {
    if (is(name, " covariates ") && is(call->analysis->name, " predict_path ")) return;
    ordinary_matrix(call, name, (mstat_matrix *)out);
  } else if (type->kind == KIND_TEXT) {
    for (size_t i = 0; kept[i].type; i++) {
      if (kept[i].type != &type_mstat_model_text) continue;
      *(const char **)out = ((const mstat_model_text *)kept[i].result)->text;
    }
  } else if (type->kind == KIND_BUFFER) {
    *(view *)out = (view){block(call, buffer_length(call) * sizeof(double)), buffer_length(call)};
  } else {
    *(size_t *)out = is(name, " part step ") ? 0 : is(name, " samples ") ? call->samples : call->genes;
  }
}

static void prepare(call *call, const analysis *analysis, size_t genes, size_t samples,
                    uint64_t seed) {
  call->analysis = analysis;
  call->genes = genes;
  call->samples = samples;
  // A signature is not assessed on the samples that it was selected on.
  call->random = seed + (uint64_t)is(analysis->name, " assess_signature ");
  call->slot_count = call->block_count = 0;
  void **argument = call->arguments;
  for (const field *parameter = analysis->parameters; parameter->name; parameter++) {
    *argument = block(call, parameter->type->size);
    ordinary(call, parameter->type, parameter->name, *argument);
    adopt(call, parameter->type, parameter->name, *argument++);
  }
  *argument = block(call, sizeof(void *));
}

static void release_kept(void) {
  for (size_t i = 0; kept[i].type; i++) mstat_free(kept[i].result);
  memset(kept, 0, sizeof kept);
}

typedef struct {
  int polls;
  double done;
} progress;

// Cancels a call that a fault has made long.
static mstat_flag count_down(double done, void *data) {
  progress *so_far = data;
  CHECK(so_far->done < 1 && done >= so_far->done && done <= 1);
  so_far->done = done;
  return done == 1 || --so_far->polls > 0;
}

// Makes the call, checks what every export promises, and frees the arguments.
static mstat_status run(call *call, mstat_context *ctx, int polls, int keep) {
  size_t count = 0, at = 0;
  while (call->analysis->parameters[count].name) count++;
  progress progress = {polls, 0};
  mstat_context_set_progress(ctx, count_down, &progress);
  const mstat_status status = call->analysis->call(ctx, call->arguments);
  const void *result = *(const void **)call->arguments[count];
  CHECK((status == MSTAT_STATUS_OK) == (*mstat_context_error(ctx) == '\0'));
  CHECK((status == MSTAT_STATUS_OK) == (progress.done == 1));
  CHECK((result != NULL) == (status == MSTAT_STATUS_OK && call->analysis->result));
  if (keep && result) {
    while (kept[at].type && kept[at].type != call->analysis->result) at++;
    mstat_free(kept[at].result);
    kept[at].type = call->analysis->result;
    kept[at].result = result;
  } else {
    mstat_free(result);
  }
  while (call->block_count > 0) free(call->blocks[--call->block_count]);
  return status;
}

// Makes the models, trees and counts that other calls take.
static void make_inputs(call *call, mstat_context *ctx, size_t genes, size_t samples) {
  release_kept();
  for (const analysis *maker = analyses; maker->name; maker++) {
    const char *makers =
        " train_classifier cluster_tree simulate_truth simulate_profiles simulate_like "
        "penalized_path select_signature export_model cluster_support_part ";
    if (!is(maker->name, makers)) continue;
    prepare(call, maker, genes, samples, 1);
    run(call, ctx, 1 << 30, 1);
  }
}

#endif
