// R values to the library's inputs. Vectors of the right type are borrowed, not copied.

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "types.h"

// The largest count up to which doubles hold every whole number.
#define MAX_WHOLE 9007199254740992.0
#define MAX_RANGE 10000000

SEXP element(SEXP list, const char *name) {
  SEXP names = Rf_getAttrib(list, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(names); i++) {
    if (strcmp(CHAR(STRING_ELT(names, i)), name) == 0) return VECTOR_ELT(list, i);
  }
  return R_NilValue;
}

void *scratch(size_t size) { return memset(R_alloc(size, 1), 0, size); }

// Factors, dates and 64-bit integers are stored as numbers that are not their values.
static void require_numbers(SEXP value, const char *name) {
  if (!Rf_isNumeric(value) || Rf_inherits(value, "integer64") || Rf_inherits(value, "Date") ||
      Rf_inherits(value, "POSIXct")) {
    SEXP cause = PROTECT(call_package("why_not_numeric", PROTECT(Rf_lang2(R_QuoteSymbol, value))));
    fail("%s: must be numeric, not %.500s", name, Rf_translateCharUTF8(Rf_asChar(cause)));
  }
}

static void require_whole(double number, double least, double most, const char *name, R_xlen_t i,
                          R_xlen_t len) {
  if (number >= least && number <= most && number == (double)(int64_t)number) return;
  char place[40] = "", shown[40] = "missing";
  if (len > 1) snprintf(place, sizeof place, "entry %.0f ", (double)i + 1);
  if (!ISNAN(number)) snprintf(shown, sizeof shown, "%.15g", number);
  fail("%s: %sis %s, but must be a whole number%s", name, place, shown,
       number > most ? " within range"
       : least == 1  ? " from 1 on"
       : least == 0  ? " from 0 on"
                     : "");
}

static int32_t choice(SEXP text, const type *type, const char *name) {
  char known[512] = "";
  for (int32_t code = 0; type->choices[code]; code++) {
    if (strcmp(CHAR(text), type->choices[code]) == 0) return code;
    size_t used = strlen(known);
    snprintf(known + used, sizeof known - used, "%s\"%s\"", code ? ", " : "", type->choices[code]);
  }
  fail("%s: is \"%.100s\", but must be one of %s", name, Rf_translateCharUTF8(text), known);
}

static void convert_texts(SEXP value, const type *type, const char *name, void *out) {
  if (!Rf_isString(value)) fail("%s: must be text, not %s", name, Rf_type2char(TYPEOF(value)));
  const SEXP *texts = STRING_PTR_RO(value);
  for (R_xlen_t i = 0, len = XLENGTH(value); i < len; i++) {
    if (type->kind == KIND_CHOICE) {
      ((int32_t *)out)[i] = choice(texts[i], type, name);
    } else {
      // R's strings lie scattered in memory.
      if (i + 16 < len) __builtin_prefetch(texts[i + 16]);
      // For the library, a missing name is an empty one. Unmarked text keeps its bytes, which
      // translation would turn into escapes in the C locale.
      ((const char **)out)[i] = texts[i] == NA_STRING                 ? ""
                                : Rf_getCharCE(texts[i]) == CE_LATIN1 ? Rf_translateCharUTF8(texts[i])
                                                                      : CHAR(texts[i]);
    }
  }
}

// Converts every element of a vector.
static void convert(SEXP value, const type *type, const char *name, void *out) {
  if (type->kind == KIND_TEXT || type->kind == KIND_CHOICE) {
    convert_texts(value, type, name, out);
    return;
  }
  require_numbers(value, name);
  const double *reals = Rf_isReal(value) ? REAL_RO(value) : NULL;
  const int *integers = reals ? NULL : INTEGER_RO(value);
  for (R_xlen_t i = 0, len = XLENGTH(value); i < len; i++) {
    double number = reals ? reals[i] : integers[i] == NA_INTEGER ? NA_REAL : integers[i];
    switch (type->kind) {
      case KIND_DOUBLE:
        ((double *)out)[i] = number;
        break;
      case KIND_INTEGER:
        if (!isnan(number)) require_whole(number, -INT32_MAX, INT32_MAX, name, i, len);
        ((int32_t *)out)[i] = isnan(number) ? MSTAT_MISSING : (int32_t)number;
        break;
      case KIND_FLAG:
        if (number != 0 && number != 1) fail("%s: must be TRUE or FALSE", name);
        ((int32_t *)out)[i] = number == 1;
        break;
      case KIND_SEED:
        require_whole(number, -MAX_WHOLE, MAX_WHOLE, name, i, len);
        ((uint64_t *)out)[i] = (uint64_t)(int64_t)number;
        break;
      default:
        require_whole(number, type->kind == KIND_INDEX, MAX_WHOLE, name, i, len);
        ((size_t *)out)[i] = (size_t)number - (type->kind == KIND_INDEX);
    }
  }
}

static view view_of(SEXP value, const type *target, const char *name) {
  view result = {NULL, (size_t)Rf_xlength(value)};
  if (result.len == 0) return result;
  if (target->kind == KIND_DOUBLE && Rf_isReal(value)) {
    require_numbers(value, name);
    result.data = REAL_RO(value);
  } else if (target->kind == KIND_INTEGER && (TYPEOF(value) == INTSXP || Rf_isLogical(value))) {
    result.data = INTEGER_RO(value);
  } else if (target->kind == KIND_MATRIX) {
    if (TYPEOF(value) != VECSXP) fail("%s: must be a list", name);
    mstat_matrix *matrices = scratch(result.len * sizeof *matrices);
    for (size_t i = 0; i < result.len; i++) {
      from_r(VECTOR_ELT(value, (R_xlen_t)i), target, name, matrices + i);
    }
    result.data = matrices;
  } else {
    // R holds a range such as 2:1e8 in a few bytes, and spelling it out would take gigabytes.
    if (target->kind == KIND_COUNT && result.len > MAX_RANGE && ALTREP(value)) {
      fail("%s: is a range of %.0f numbers, which are too many", name, (double)result.len);
    }
    void *converted = R_alloc(result.len, (int)target->size);
    convert(value, target, name, converted);
    result.data = converted;
  }
  return result;
}

static void names_from_r(SEXP names, const char *name, mstat_matrix *out) {
  static const type text = {.size = sizeof(char *), .kind = KIND_TEXT};
  if (TYPEOF(names) != VECSXP || XLENGTH(names) != 2) return;
  view genes = view_of(VECTOR_ELT(names, 0), &text, name);
  view samples = view_of(VECTOR_ELT(names, 1), &text, name);
  out->gene_names = (mstat_names){genes.data, genes.len};
  out->sample_names = (mstat_names){samples.data, samples.len};
}

static SEXP slot(SEXP value, const char *name) { return Rf_getAttrib(value, Rf_install(name)); }

// A dgCMatrix. Its slots can be set to anything, so their types are checked here and their
// contents by the library.
static void sparse_from_r(SEXP value, const char *name, mstat_matrix_description *out) {
  SEXP shape = slot(value, "Dim"), starts = slot(value, "p"), indices = slot(value, "i");
  SEXP values = slot(value, "x");
  if (TYPEOF(shape) != INTSXP || XLENGTH(shape) != 2 || TYPEOF(starts) != INTSXP ||
      TYPEOF(indices) != INTSXP || TYPEOF(values) != REALSXP || XLENGTH(values) != XLENGTH(indices)) {
    fail("%s: is not a valid dgCMatrix", name);
  }
  out->storage = MSTAT_STORAGE_SPARSE_COLUMNS;
  out->starts = (mstat_ints){INTEGER_RO(starts), (size_t)XLENGTH(starts)};
  out->indices = (mstat_ints){INTEGER_RO(indices), (size_t)XLENGTH(indices)};
  out->matrix.values = REAL_RO(values);
  out->matrix.rows = (size_t)INTEGER_RO(shape)[0];
  out->matrix.columns = (size_t)INTEGER_RO(shape)[1];
  names_from_r(slot(value, "Dimnames"), name, &out->matrix);
}

static void dense_from_r(SEXP value, const char *name, mstat_matrix *out) {
  if (!Rf_isMatrix(value)) fail("%s: must be a matrix", name);
  require_numbers(value, name);
  if (Rf_isReal(value)) {
    out->values = REAL_RO(value);
  } else {
    out->integers = INTEGER_RO(value);
  }
  out->rows = out->column_stride = (size_t)Rf_nrows(value);
  out->columns = (size_t)Rf_ncols(value);
  out->row_stride = 1;
  names_from_r(Rf_getAttrib(value, R_DimNamesSymbol), name, out);
}

static void struct_from_r(SEXP value, const type *type, const char *name, char *out) {
  if (TYPEOF(value) != VECSXP) fail("%s: must be a list", name);
  if (type->init) type->init(out);
  SEXP names = Rf_getAttrib(value, R_NamesSymbol);
  for (R_xlen_t i = 0; i < XLENGTH(value); i++) {
    const char *given = Rf_isNull(names) ? "" : CHAR(STRING_ELT(names, i));
    if (!*given) fail("%s: each of them needs a name", name);
    const field *field = type->fields;
    while (field->name && strcmp(field->name, given) != 0) field++;
    if (!field->name) fail("%.100s: is not one of the options", given);
    // These fields are no arguments of their own, so messages name the whole.
    int is_part = !strcmp(given, "members") || !strcmp(given, "rows");
    from_r(VECTOR_ELT(value, i), field->type, is_part ? name : field->name, out + field->offset);
  }
}

static void *description_from_r(SEXP value, const type *view, const char *name) {
  void *description = scratch(view->source->size);
  if (Rf_isNull(value)) {
    view->source->init(description);
  } else {
    struct_from_r(value, view->source, name, description);
  }
  return description;
}

static void matrix_from_r(SEXP value, const type *type, const char *name, mstat_matrix *out) {
  SEXP known = slot(value, "markerstat_description");
  int is_sparse = Rf_isS4(value) && Rf_inherits(value, "dgCMatrix");
  if (!is_sparse && Rf_isNull(known)) {
    dense_from_r(value, name, out);
    return;
  }
  mstat_matrix_description *description = description_from_r(known, type, name);
  if (is_sparse) {
    sparse_from_r(value, name, description);
  } else {
    dense_from_r(value, name, &description->matrix);
  }
  type->make(description, out);
}

void from_r(SEXP value, const type *type, const char *name, void *out) {
  if (Rf_isNull(value)) return;
  switch (type->kind) {
    case KIND_VIEW: {
      view borrowed = view_of(value, type->target, name);
      memcpy(out, &borrowed, sizeof borrowed);
      break;
    }
    case KIND_POINTER: {
      void *target = scratch(type->target->size);
      from_r(value, type->target, name, target);
      memcpy(out, &target, sizeof target);
      break;
    }
    case KIND_STRUCT:
      if (type->source) {
        type->make(description_from_r(value, type, name), out);
      } else {
        struct_from_r(value, type, name, out);
      }
      break;
    case KIND_MATRIX:
      matrix_from_r(value, type, name, out);
      break;
    default:
      if (Rf_xlength(value) != 1) {
        fail("%s: must be a single value, not %.0f", name, (double)Rf_xlength(value));
      }
      convert(value, type, name, out);
  }
}
