#define R_NO_REMAP
#include <Rinternals.h>

#include <cstdio>
#include <markerstat.hpp>

namespace ms = markerstat;

extern "C" SEXP sample_clusters(SEXP x) {
  mstat_matrix matrix{};
  matrix.values = REAL(x);
  matrix.rows = matrix.column_stride = Rf_nrows(x);
  matrix.columns = Rf_ncols(x);
  matrix.row_stride = 1;
  // R's errors skip destructors, so R allocates before the try block and raises after it.
  SEXP result = Rf_allocVector(INTSXP, Rf_ncols(x));
  int *out = INTEGER(result);
  char message[512];
  try {
    ms::Context context;
    context.threads(2).count_from_one();
    ms::TreeOptions options;
    options.linkage = ms::Linkage::average;
    for (int cluster : ms::cut_tree(context, ms::cluster_tree(context, matrix, options))) {
      *out++ = cluster;
    }
    return result;
  } catch (const std::exception &error) {
    std::snprintf(message, sizeof message, "%s", error.what());
  }
  Rf_error("%s", message);
}
