#define R_NO_REMAP
#include <Rinternals.h>

#include <cstdio>
#include <markerstat.hpp>

namespace ms = markerstat;

extern "C" SEXP sample_clusters(SEXP x) {
  const ms::Doubles values(REAL(x), Rf_xlength(x));
  // R's errors skip destructors, so R allocates before the try block and raises after it.
  SEXP result = Rf_allocVector(INTSXP, Rf_ncols(x));
  int *out = INTEGER(result);
  char message[512];
  try {
    ms::Context context;
    context.threads(2).count_from_one();
    const auto matrix = ms::Matrix::column_major(values, Rf_nrows(x), Rf_ncols(x));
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
