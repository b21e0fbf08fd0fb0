// Descriptions of the C interface's types and analyses. They need no R, so the ABI's tests use them
// too.

#ifndef MARKERSTAT_DESCRIPTIONS_H
#define MARKERSTAT_DESCRIPTIONS_H

#include <markerstat.h>

typedef enum {
  KIND_DOUBLE,
  KIND_INTEGER,
  KIND_FLAG,
  KIND_COUNT,
  KIND_INDEX,  // counts from 1 in R and from 0 in C
  KIND_SEED,
  KIND_TEXT,
  KIND_CHOICE,  // a string in R
  KIND_VIEW,
  KIND_STRUCT,  // a named list in R
  KIND_POINTER,
  KIND_MATRIX,
  KIND_BUFFER  // R gives its length and attributes, and gets it back among the results
} kind;

typedef struct type type;

// Lists of fields and of choices end with a null name.
typedef struct {
  const char *name;
  const type *type;
  size_t offset;
} field;

struct type {
  size_t size;
  kind kind;
  const type *target;
  const field *fields;
  struct SEXPREC **names;  // where the fields' names are kept once R has them
  const char *const *choices;
  void (*init)(void *value);
  const type *source;  // the description that `make` turns into this view, if there is one
  void (*make)(const void *source, void *out);
};

typedef struct {
  const char *name;
  const field *parameters;
  const type *result;
  mstat_status (*call)(mstat_context *ctx, void **arguments);
} analysis;

// The layout that all views share. It is copied in and out of them, never cast to.
typedef struct {
  const void *data;
  size_t len;
} view;

#endif
