// Conversion between the C interface's types and R values.

#ifndef MARKERSTAT_TYPES_H
#define MARKERSTAT_TYPES_H

#define R_NO_REMAP
#include <Rinternals.h>

#include "descriptions.h"

// Raises a markerstat_error. No Rust frame may be on the stack.
void fail(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));
// Calls a function of the package with one argument.
SEXP call_package(const char *function, SEXP argument);

// The element of a named list, or NULL.
SEXP element(SEXP list, const char *name);
// Zeroed memory that lasts until the call returns to R.
void *scratch(size_t size);
// Converts into `out`, which borrows from `value`. NULL leaves the default.
void from_r(SEXP value, const type *type, const char *name, void *out);
SEXP to_r(const type *type, const void *value);

#endif
