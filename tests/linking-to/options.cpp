// The library's header comes before R's here, and its types cross to another source file.

#include <markerstat.hpp>
#define R_NO_REMAP
#include <Rinternals.h>

markerstat::Tree make_tree(const markerstat::Matrix &x, const markerstat::TreeOptions &options) {
  markerstat::Context context;
  return markerstat::cluster_tree(context, x, options);
}
