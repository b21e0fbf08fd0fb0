#include <Rinternals.h>
#include <markerstat.h>
#include <stdio.h>

SEXP logrank_p(SEXP time, SEXP event, SEXP group) {
  mstat_survival survival = {.time = {REAL(time), XLENGTH(time)},
                             .event = {INTEGER(event), XLENGTH(event)}};
  mstat_ints groups = {INTEGER(group), XLENGTH(group)};

  mstat_context *context = mstat_context_new();
  mstat_context_set_threads(context, 2);
  mstat_context_count_from_one(context, 1);
  const mstat_logrank_result *test;
  if (mstat_logrank(context, survival, groups, NULL, &test) != MSTAT_STATUS_OK) {
    // Rf_error does not return, so copy the text and free the context first.
    char message[512];
    snprintf(message, sizeof message, "%s", mstat_context_error(context));
    mstat_context_free(context);
    Rf_error("%s", message);
  }
  double p_value = test->p_value;
  mstat_free(test);
  mstat_context_free(context);
  return Rf_ScalarReal(p_value);
}
