// The one entry point from R: converts the arguments, runs an analysis, converts the result.
//
// R's errors and interrupts jump, and must not jump over Rust's frames. So errors are raised only
// before or after the library runs, and a jump from within the progress callback is held back.

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "callables.h"
#include "interface.h"
#include "types.h"

// After the tables, whose header keeps R's short names from being defined.
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

#define MAX_PARAMETERS 12
#define DEFAULT_THREADS 2
#define QUIET_SECONDS 2
#define SMALL_BYTES 1e8

SEXP call_package(const char *function, SEXP argument) {
  SEXP call = PROTECT(Rf_lang2(Rf_install(function), argument));
  SEXP package = PROTECT(R_FindNamespace(PROTECT(Rf_mkString("markerstat"))));
  SEXP result = Rf_eval(call, package);
  UNPROTECT(3);
  return result;
}

void fail(const char *format, ...) {
  char message[1024];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  call_package("fail", PROTECT(Rf_ScalarString(Rf_mkCharCE(message, CE_UTF8))));
  Rf_error("%s", message);
}

__attribute__((noreturn)) static void raise_error(const char *message, mstat_error_code code,
                                                  const char *argument) {
  const char *parts[] = {message, choices_of_mstat_error_code[code], argument};
  SEXP error = PROTECT(Rf_allocVector(STRSXP, 3));
  for (int i = 0; i < 3; i++) SET_STRING_ELT(error, i, Rf_mkCharCE(parts[i], CE_UTF8));
  call_package("raise", error);
  Rf_error("%s", message);
}

// A call in flight.
typedef struct {
  const analysis *analysis;
  void *arguments[MAX_PARAMETERS];
  size_t threads, memory_limit;
  mstat_context *context;
  const void *result;
  SEXP held_jump;
  int jumped, progress_shown;
  double done;
  time_t quiet_until;
  jmp_buf landing;
} job;

static SEXP poll_r(void *data) {
  job *job = data;
  R_CheckUserInterrupt();
  time_t now = time(NULL);
  if (now >= job->quiet_until) {
    job->quiet_until = now + 1;
    job->progress_shown = 1;
    call_package("show_progress", PROTECT(Rf_ScalarReal(job->done)));
    UNPROTECT(1);
  }
  return R_NilValue;
}

static void hold_jump(void *data, Rboolean jump) {
  if (jump) longjmp(((job *)data)->landing, 1);
}

static mstat_flag on_progress(double done, void *data) {
  job *volatile job = data;
  if (job->jumped) return 0;
  job->done = done;
  if (setjmp(job->landing)) {
    job->jumped = 1;
    return 0;
  }
  R_UnwindProtect(poll_r, job, hold_jump, job, job->held_jump);
  return 1;
}

static SEXP run(void *data) {
  job *job = data;
  job->context = mstat_context_new();
  mstat_context_count_from_one(job->context, 1);
  mstat_context_set_threads(job->context, job->threads);
  mstat_context_set_memory_limit(job->context, job->memory_limit);
  mstat_context_set_progress(job->context, on_progress, job);
  mstat_status status = job->analysis->call(job->context, job->arguments);
  if (job->jumped) R_ContinueUnwind(job->held_jump);
  if (job->progress_shown) call_package("show_progress", R_NilValue);
  if (status != MSTAT_STATUS_OK) {
    raise_error(mstat_context_error(job->context), mstat_context_error_code(job->context),
                mstat_context_error_argument(job->context));
  }
  return job->result ? to_r(job->analysis->result, job->result) : R_NilValue;
}

static void release(void *data) {
  mstat_free(((job *)data)->result);
  mstat_context_free(((job *)data)->context);
}

static const analysis *find_analysis(SEXP name) {
  for (const analysis *entry = analyses; entry->name; entry++) {
    if (strcmp(entry->name, CHAR(Rf_asChar(name))) == 0) return entry;
  }
  fail("the library has no such analysis");
}

static SEXP threads_option, memory_option;

static void read_option(SEXP option, size_t *value) {
  from_r(Rf_GetOption1(option), &type_usize, CHAR(PRINTNAME(option)), value);
}

// A ceiling of 0 means that it was the system that refused.
__attribute__((noreturn)) static void fail_for_memory(double bytes, double ceiling) {
  char message[512];
  const double unit = bytes < 1e9 || (ceiling > 0 && ceiling < 1e9) ? 1e6 : 1e9;
  const char *name = unit == 1e6 ? "MB" : "GB";
  char cause[80] = "which the system refused";
  if (ceiling > 0)
    snprintf(cause, sizeof cause, "above the ceiling of %.4g %s", ceiling / unit, name);
  snprintf(message, sizeof message, "the result would take %.1f %s of memory, %s", bytes / unit,
           name, cause);
  raise_error(message, MSTAT_ERROR_CODE_OUT_OF_MEMORY, "");
}

static SEXP allocate(void *len) { return Rf_allocVector(REALSXP, (R_xlen_t) * (size_t *)len); }

static SEXP refuse(SEXP condition, void *len) {
  (void)condition;
  fail_for_memory(*(size_t *)len * 8.0, 0);
}

static size_t ceiling(void) {
  size_t limit = 0;
  read_option(memory_option, &limit);
  return limit ? limit : mstat_context_memory_limit(NULL);
}

static int can_allocate(size_t bytes) {
  void *volatile trial = malloc(bytes);
  const int has_succeeded = trial != NULL;
  free(trial);
  return has_succeeded;
}

// Refuses a result of this many doubles, before anything is computed or named for it.
static SEXP admit_result(SEXP length) {
  const double bytes = 8 * Rf_asReal(length);
  if (!(bytes > 0)) return R_NilValue;
  if (bytes >= (double)ceiling()) fail_for_memory(bytes, (double)ceiling());
  if (bytes > SMALL_BYTES && !can_allocate((size_t)bytes)) {
    R_gc();
    if (!can_allocate((size_t)bytes)) fail_for_memory(bytes, 0);
  }
  return R_NilValue;
}

// An untouched vector, so that the library's threads are the first to write its pages.
static SEXP new_buffer(SEXP request, job *job, mstat_buffer *buffer) {
  admit_result(element(request, "length"));
  buffer->len = (size_t)Rf_asReal(element(request, "length"));
  job->memory_limit = ceiling() - 8 * buffer->len;
  SEXP vector = PROTECT(R_withCallingErrorHandler(allocate, &buffer->len, refuse, &buffer->len));
  SEXP attributes = element(request, "attributes"), names = Rf_getAttrib(attributes, R_NamesSymbol);
  for (R_xlen_t i = 0; i < Rf_xlength(attributes); i++) {
    Rf_setAttrib(vector, Rf_installChar(STRING_ELT(names, i)), VECTOR_ELT(attributes, i));
  }
  buffer->data = REAL(vector);
  UNPROTECT(1);
  return vector;
}

// Returns the result or, if the analysis fills a buffer, a list of `buffer` and `result`.
static SEXP call_library(SEXP name, SEXP arguments) {
  job job = {.analysis = find_analysis(name), .threads = DEFAULT_THREADS};
  read_option(threads_option, &job.threads);
  read_option(memory_option, &job.memory_limit);
  job.quiet_until = time(NULL) + QUIET_SECONDS;
  job.held_jump = PROTECT(R_MakeUnwindCont());
  SEXP both = R_NilValue;
  int count = 0, protected = 1;
  for (const field *parameter = job.analysis->parameters; parameter->name; parameter++) {
    void *slot = job.arguments[count++] = scratch(parameter->type->size);
    SEXP value = element(arguments, parameter->name);
    if (parameter->type->kind == KIND_BUFFER) {
      both = PROTECT(Rf_mkNamed(VECSXP, (const char *[]){"buffer", "result", ""}));
      protected++;
      SET_VECTOR_ELT(both, 0, new_buffer(value, &job, slot));
    } else {
      from_r(value, parameter->type, parameter->name, slot);
    }
  }
  job.arguments[count] = &job.result;
  SEXP result = R_ExecWithCleanup(run, &job, release, &job);
  if (!Rf_isNull(both)) SET_VECTOR_ELT(both, 1, result);
  UNPROTECT(protected);
  return Rf_isNull(both) ? result : both;
}

// The library's default options of an analysis.
static SEXP library_defaults(SEXP name) {
  for (const field *parameter = find_analysis(name)->parameters; parameter->name; parameter++) {
    if (strcmp(parameter->name, "options") != 0) continue;
    const type *options = parameter->type->target;
    void *defaults = scratch(options->size);
    options->init(defaults);
    return to_r(options, defaults);
  }
  return R_NilValue;
}

void attribute_visible R_init_markerstat(DllInfo *library) {
  static const R_CallMethodDef entries[] = {
      {"call_library", (DL_FUNC)(void (*)(void))call_library, 2},
      {"library_defaults", (DL_FUNC)(void (*)(void))library_defaults, 1},
      {"admit_result", (DL_FUNC)(void (*)(void))admit_result, 1},
      {NULL, NULL, 0}};
  threads_option = Rf_install("markerstat.threads");
  memory_option = Rf_install("markerstat.memory_limit");
  R_registerRoutines(library, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  for (size_t i = 0; i < sizeof callables / sizeof *callables; i++) {
    R_RegisterCCallable("markerstat", callables[i].name, (DL_FUNC)callables[i].function);
  }
}
