// Calls any export. The input chooses the export and a shape, and then lists changes to a valid
// call.

#include "fuzz.h"

static const size_t shapes[][2] = {{40, 14}, {41, 16}, {12, 8},  {13, 12}, {1, 7},  {2, 1},
                                   {3, 2},   {2, 3},   {5, 4},   {4, 5},   {8, 33}, {7, 41},
                                   {97, 6},  {64, 24}, {33, 40}, {1, 64}};
// The models of each shape.
static char inputs[COUNT(shapes)][sizeof kept];
static call current;
static mstat_context *ctx;

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  ctx = small_context();
  for (size_t i = 0; i < COUNT(shapes); i++) {
    memset(kept, 0, sizeof kept);
    make_inputs(&current, ctx, shapes[i][0], shapes[i][1]);
    memcpy(inputs[i], kept, sizeof kept);
  }
  for (size_t i = 0; analyses[i / 4].name; i++)
    write_seed(i, (uint8_t[7]){i / 4, i % 4}, 3 + i % 4 / 2 * 4);
  return 0;
}

// Sets a number, or one of those in a view or a matrix, to a small one.
static void set_number(slot slot, size_t at, int8_t number) {
  const type *type = slot.type;
  if (type->kind == KIND_MATRIX) {
    const mstat_matrix *x = slot.place;
    if (x->rows > 0) ((double *)x->values)[at % (x->rows * x->columns)] = number;
  } else if (type->kind == KIND_VIEW) {
    view *own = slot.place;
    const size_t lengths[] = {1, 2, current.samples, current.genes};
    if (own->len == 0) *own = ordinary_view(&current, type->target, slot.name, lengths[at % 4]);
    slot.type = type->target;
    slot.place = (char *)own->data + at % own->len * type->target->size;
    set_number(slot, at, number);
  } else if (type->kind == KIND_DOUBLE) {
    *(double *)slot.place = number / (at % 2 ? 128.0 : 1.0);
  } else if (type->kind == KIND_INTEGER || type->kind == KIND_FLAG || type->kind == KIND_CHOICE) {
    *(int32_t *)slot.place = type->kind == KIND_INTEGER ? number : number & 15;
  } else if (type->kind == KIND_COUNT || type->kind == KIND_INDEX || type->kind == KIND_SEED) {
    *(size_t *)slot.place = (uint8_t)number;
  }
}

// A change is four bytes: a slot, whether it gets a fault or a number, and which.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 3) return 0;
  const analysis *analysis = analyses + data[0] % (COUNT(analyses) - 1);
  const size_t shape = data[1] % COUNT(shapes);
  memcpy(kept, inputs[shape], sizeof kept);
  prepare(&current, analysis, shapes[shape][0], shapes[shape][1], data[2] % 4 + 1);
  char is_spoilt[COUNT(current.slots)] = {0};
  for (const uint8_t *change = data + 3; change + 4 <= data + size; change += 4) {
    const size_t at = change[0] % current.slot_count;
    const slot slot = current.slots[at];
    if (is_spoilt[at]) continue;
    if (getenv("FUZZ_EXPLAIN")) {
      fprintf(stderr, "%s, %zu x %zu: %s gets %s %d at %d\n", analysis->name, current.genes,
              current.samples, slot.name, change[1] % 2 ? "fault" : "number",
              change[1] % 2 ? (int)(change[3] % fault_count(slot.type)) : change[3], change[2]);
    }
    if (change[1] % 2) {
      is_spoilt[at] = 1;
      spoil(&current, slot, change[3] % fault_count(slot.type));
    } else {
      set_number(slot, change[2] + (size_t)change[1] * 128, (int8_t)change[3]);
    }
  }
  if (run(&current, ctx, POLLS, 0) == MSTAT_STATUS_INTERNAL) abort();
  return 0;
}
