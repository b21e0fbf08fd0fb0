// The library's results to R values.

#include <limits.h>
#include <math.h>
#include <string.h>

#include "types.h"

static SEXP doubles(const double *values, R_xlen_t len) {
  SEXP result = Rf_allocVector(REALSXP, len);
  double *out = REAL(result);
  mstat_prefer_huge_pages(out, (size_t)len * sizeof *out);
  const double missing = NA_REAL;
  for (R_xlen_t i = 0; i < len; i++) out[i] = isnan(values[i]) ? missing : values[i];
  return result;
}

static SEXP integers(SEXPTYPE r_type, const int32_t *values, R_xlen_t len) {
  SEXP result = Rf_allocVector(r_type, len);
  mstat_prefer_huge_pages(INTEGER(result), (size_t)len * sizeof *values);
  if (len > 0) memcpy(INTEGER(result), values, (size_t)len * sizeof *values);
  return result;
}

// Integers if they all fit, else doubles, as R's own lengths are.
static SEXP counts(const size_t *values, R_xlen_t len, size_t shift) {
  size_t bits = 0;
  for (R_xlen_t i = 0; i < len; i++) bits |= values[i] + shift;
  SEXP result = Rf_allocVector(bits <= INT_MAX ? INTSXP : REALSXP, len);
  if (bits <= INT_MAX) {
    int *out = INTEGER(result);
    for (R_xlen_t i = 0; i < len; i++) out[i] = (int)(values[i] + shift);
  } else {
    for (R_xlen_t i = 0; i < len; i++) REAL(result)[i] = (double)(values[i] + shift);
  }
  return result;
}

static SEXP choices(const type *type, const int32_t *codes, R_xlen_t len) {
  SEXP result = PROTECT(Rf_allocVector(STRSXP, len)), text = R_NilValue;
  for (R_xlen_t i = 0; i < len; i++) {
    if (i == 0 || codes[i] != codes[i - 1]) text = Rf_mkChar(type->choices[codes[i]]);
    SET_STRING_ELT(result, i, text);
  }
  UNPROTECT(1);
  return result;
}

static SEXP texts(const char *const *values, R_xlen_t len) {
  SEXP result = PROTECT(Rf_allocVector(STRSXP, len));
  for (R_xlen_t i = 0; i < len; i++) {
    SET_STRING_ELT(result, i, Rf_mkCharCE(values[i] ? values[i] : "", CE_UTF8));
  }
  UNPROTECT(1);
  return result;
}

static SEXP vector(const type *type, const void *values, R_xlen_t len) {
  switch (type->kind) {
    case KIND_DOUBLE:
      return doubles(values, len);
    case KIND_INTEGER:
      return integers(INTSXP, values, len);
    case KIND_FLAG:
      return integers(LGLSXP, values, len);
    case KIND_CHOICE:
      return choices(type, values, len);
    case KIND_TEXT:
      return texts(values, len);
    case KIND_SEED:
      return Rf_ScalarReal((double)*(const uint64_t *)values);
    default:
      return counts(values, len, type->kind == KIND_INDEX);
  }
}

// Made once per struct, since making them would take as long as a small analysis.
static SEXP field_names(const type *type) {
  if (!*type->names) {
    R_xlen_t len = 0;
    while (type->fields[len].name) len++;
    SEXP names = PROTECT(Rf_allocVector(STRSXP, len));
    for (R_xlen_t i = 0; i < len; i++) SET_STRING_ELT(names, i, Rf_mkChar(type->fields[i].name));
    MARK_NOT_MUTABLE(names);
    R_PreserveObject(names);
    *type->names = names;
    UNPROTECT(1);
  }
  return *type->names;
}

static SEXP list(const type *type, const char *value) {
  const field *fields = type->fields;
  SEXP names = field_names(type), result = PROTECT(Rf_allocVector(VECSXP, XLENGTH(names)));
  for (R_xlen_t i = 0; fields[i].name; i++) {
    SET_VECTOR_ELT(result, i, to_r(fields[i].type, value + fields[i].offset));
  }
  Rf_setAttrib(result, R_NamesSymbol, names);
  UNPROTECT(1);
  return result;
}

SEXP to_r(const type *type, const void *value) {
  switch (type->kind) {
    case KIND_STRUCT:
      return list(type, value);
    case KIND_POINTER: {
      const void *target;
      memcpy(&target, value, sizeof target);
      return target ? to_r(type->target, target) : R_NilValue;
    }
    case KIND_VIEW: {
      view borrowed;
      memcpy(&borrowed, value, sizeof borrowed);
      return vector(type->target, borrowed.data, (R_xlen_t)borrowed.len);
    }
    default:
      return vector(type, value, 1);
  }
}
