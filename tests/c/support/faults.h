// The faults that can be put into a call. A pointer stays valid for whatever size can be believed.

#ifndef FAULTS_H
#define FAULTS_H

#include "calls.h"

static const double bad_doubles[] = {NAN, INFINITY, -INFINITY, 0,      -1,
                                     1,   1e308,    -1e155,    5e-324, 1 - 1e-16};
static const size_t bad_sizes[] = {
    0, 1, 2, 19, 1001, INT32_MAX, (size_t)1 << 40, SIZE_MAX / 8 + 1, SIZE_MAX};
static const int32_t bad_integers[] = {MSTAT_MISSING, INT32_MAX, -INT32_MAX, -1, 0, 1, 2};
static const char *const bad_texts[] = {NULL, "", "g1", "\xff%s%n"};

enum { VIEW_FAULTS = 7, MATRIX_FAULTS = 10, KINDS = 24, POINTER_FAULTS = 4 };

static size_t fault_count(const type *type) {
  size_t choices = 0;
  switch (type->kind) {
    case KIND_DOUBLE:
      return COUNT(bad_doubles);
    case KIND_INTEGER:
    case KIND_FLAG:
      return COUNT(bad_integers);
    case KIND_TEXT:
      return COUNT(bad_texts);
    case KIND_CHOICE:
      while (type->choices[choices]) choices++;
      return choices + 2;
    case KIND_VIEW:
      return VIEW_FAULTS + 2 * fault_count(type->target);
    case KIND_BUFFER:
      return 4;
    case KIND_MATRIX:
      return MATRIX_FAULTS + KINDS + 4 * COUNT(bad_doubles);
    case KIND_POINTER:
      return POINTER_FAULTS;
    default:
      return COUNT(bad_sizes);
  }
}

static void spoil(call *call, slot slot, size_t fault);

// The first four faults also suit a buffer. After its own come the elements': in one, or in all.
static void spoil_view(call *call, slot slot, size_t fault) {
  view *own = slot.place;
  const type *element = slot.type->target;
  if (fault < 4) {
    const view faults[] = {
        {NULL, 3}, {NULL, 0}, {own->data, own->len - (own->len > 0)}, {own, SIZE_MAX}};
    *own = faults[fault];
  } else if (fault < VIEW_FAULTS) {
    const size_t lengths[] = {1, own->len + 1, call->samples};
    *own = ordinary_view(call, element, slot.name, lengths[fault - 4]);
  } else {
    if (own->len == 0)
      *own = ordinary_view(call, element, slot.name,
                           is(slot.name, " entry strata ") ? call->samples : 2);
    const size_t one = next_random(call) % own->len;
    fault -= VIEW_FAULTS;
    for (size_t i = 0; i < own->len; i++) {
      slot.type = element;
      slot.place = (char *)own->data + i * element->size;
      if (fault % 2 == 1 || i == one) spoil(call, slot, fault / 2);
    }
  }
}

// Stores the values as floats or 16-bit counts: densely, or sparsely by columns or by rows, with
// the lesser half left out. The later kinds are sparse with a fault in their positions.
static void change_kind(call *call, mstat_matrix *x, size_t kind) {
  mstat_matrix_description *own = block(call, sizeof *own);
  mstat_matrix_description_init(own, sizeof *own);
  own->matrix = *x;
  own->matrix.values = NULL;
  own->storage = (mstat_storage)(kind < 12 ? kind % 3 : 1 + kind % 2);
  own->values = kind / 6 == 1 ? MSTAT_VALUES_COUNTS : MSTAT_VALUES_AUTO;
  const int is_dense = own->storage == MSTAT_STORAGE_DENSE,
            by_columns = own->storage == MSTAT_STORAGE_SPARSE_COLUMNS;
  const size_t lines = by_columns ? x->columns : x->rows, width = by_columns ? x->rows : x->columns;
  float *floats = block(call, lines * width * sizeof *floats);
  uint16_t *shorts = block(call, lines * width * sizeof *shorts);
  int32_t *starts = block(call, (lines + 1) * sizeof *starts), len = 0;
  int64_t *indices = block(call, lines * width * sizeof *indices);
  for (size_t line = 0; line < lines; starts[++line] = len) {
    for (size_t at = 0; at < width; at++) {
      const double value = x->values[by_columns ? at * x->columns + line : line * x->columns + at];
      if (!is_dense && value >= 0 && value < 2) continue;
      floats[len] = (float)value;
      shorts[len] = (uint16_t)(fabs(value) * 40);
      indices[len++] = (int64_t)at;
    }
  }
  if (kind / 3 % 2) {
    own->shorts = shorts;
  } else {
    own->floats = floats;
  }
  if (!is_dense) {
    own->starts = (mstat_ints){starts, lines + 1};
    own->long_indices = (mstat_longs){indices, (size_t)len};
  }
  const size_t line = next_random(call) % (lines + 1),
               entry = len ? next_random(call) % (size_t)len : 0;
  if (kind / 2 == 6) starts[line] = -1;
  if (kind / 2 == 7) starts[line] = len + 1;
  if (kind / 2 == 8) own->starts.len--;
  if (kind / 2 == 9) indices[entry] = -1;
  if (kind / 2 == 10) indices[entry] = (int64_t)width;
  if (kind / 2 == 11) indices[entry] = (int64_t)(next_random(call) % width);
  *x = mstat_described_matrix(own);
}

// After its own faults and the other kinds come the values': in one, in a row, in a column, or in a
// third of them.
static void spoil_matrix(call *call, mstat_matrix *x, size_t fault) {
  if (x->rows == 0) ordinary_matrix(call, "covariates", x);
  const size_t len = x->rows * x->columns, one = next_random(call) % len;
  int32_t *integers = block(call, len * sizeof *integers);
  for (size_t i = 0; i < len; i++) integers[i] = i == one ? MSTAT_MISSING : (int32_t)x->values[i];
  switch (fault) {
    case 0:
      x->values = NULL;
      return;
    case 1:
      x->rows = x->gene_names.len = 0;
      return;
    case 2:
      x->columns = 0;
      return;
    case 3:
      x->rows = x->gene_names.len = 1;
      return;
    case 4:
      x->columns = 1;
      return;
    case 5:
      x->rows--;
      return;
    case 6:
      x->rows = SIZE_MAX / 2;
      return;
    case 7:
      x->row_stride = 0;
      return;
    case 8:
      x->column_stride = SIZE_MAX;
      return;
    case 9:
      x->values = NULL;
      x->integers = integers;
      return;
  }
  fault -= MATRIX_FAULTS;
  if (fault < KINDS) {
    change_kind(call, x, fault);
    return;
  }
  fault -= KINDS;
  for (size_t i = 0; i < len; i++) {
    const int hit[] = {i == one, i / x->columns == one / x->columns,
                       i % x->columns == one % x->columns, next_random(call) % 3 == 0};
    if (hit[fault % 4]) ((double *)x->values)[i] = bad_doubles[fault / 4];
  }
}

// A slot takes one fault, since it may not be readable afterwards.
static void spoil(call *call, slot slot, size_t fault) {
  switch (slot.type->kind) {
    case KIND_DOUBLE:
      *(double *)slot.place = bad_doubles[fault];
      break;
    case KIND_INTEGER:
    case KIND_FLAG:
      *(int32_t *)slot.place = bad_integers[fault];
      break;
    case KIND_TEXT:
      *(const char **)slot.place = bad_texts[fault];
      break;
    case KIND_CHOICE:
      *(int32_t *)slot.place = (int32_t)fault - 1;
      break;
    case KIND_VIEW:
    case KIND_BUFFER:
      spoil_view(call, slot, fault);
      break;
    case KIND_MATRIX:
      spoil_matrix(call, slot.place, fault);
      break;
    case KIND_POINTER:
      if (fault == 0) {
        *(void **)slot.place = NULL;
      } else {
        **(size_t **)slot.place = (size_t[]){0, sizeof(size_t), SIZE_MAX}[fault - 1];
      }
      break;
    default:
      *(size_t *)slot.place = bad_sizes[fault];
  }
}

#endif
