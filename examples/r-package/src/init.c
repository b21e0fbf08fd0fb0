#include <Rinternals.h>
#include <markerstat.h>

SEXP logrank_p(SEXP time, SEXP event, SEXP group);
SEXP sample_clusters(SEXP x);

static SEXP library_version(void) { return Rf_mkString(mstat_version()); }

void R_init_markerclient(DllInfo *library) {
  static const R_CallMethodDef entries[] = {
      {"library_version", (DL_FUNC)(void (*)(void))library_version, 0},
      {"logrank_p", (DL_FUNC)(void (*)(void))logrank_p, 3},
      {"sample_clusters", (DL_FUNC)(void (*)(void))sample_clusters, 1},
      {NULL, NULL, 0}};
  R_registerRoutines(library, NULL, entries, NULL, NULL);
  R_useDynamicSymbols(library, FALSE);
  // After a first call here, any source file and any thread may call the library.
  mstat_version();
}
