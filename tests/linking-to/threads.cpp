// The C++ files' first calls come from other threads, after R_init made one from C.

#include <algorithm>
#include <future>
#include <markerstat.hpp>
#define R_NO_REMAP
#include <Rinternals.h>

markerstat::Tree make_tree(const markerstat::Matrix &x, const markerstat::TreeOptions &options);

extern "C" SEXP threads_agree(void) {
  // R must not be asked again.
  if (std::count(std::begin(mstat_r_table), std::end(mstat_r_table), nullptr) > 0) {
    return Rf_ScalarLogical(FALSE);
  }
  const auto heights = [] {
    const std::vector<double> x{1, 2, 9, 4, 3, 3, 7, 7, 2, 0, 5, 2};
    const auto tree = make_tree(markerstat::Matrix::row_major(x, 3, 4), {});
    return std::vector<double>(tree.height.begin(), tree.height.end());
  };
  auto first = std::async(std::launch::async, heights);
  auto second = std::async(std::launch::async, heights);
  const auto found = first.get();
  return Rf_ScalarLogical(found.size() == 3 && found == second.get());
}
