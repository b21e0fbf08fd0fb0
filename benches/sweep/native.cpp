// Times analyses with default options through C and C++, and on row-major input.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <markerstat.hpp>

namespace ms = markerstat;

// Milliseconds: the least of the runs that fit into a fifth of a second, and of at least two.
template <class Job>
static double quickest(Job job) {
  double least = 1e300, total = 0;
  for (int run = 0; run < 2 || (run < 30 && total < 200); run++) {
    const auto start = std::chrono::steady_clock::now();
    job();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    least = std::min(least, time.count());
    total += time.count();
  }
  return least;
}

// Prints the times through C, through C++, and through C++ on the row-major copy.
template <class Export, class Wrapper, class... Arguments>
static void cells(Export in_c, Wrapper in_cpp, const ms::Matrix &x, const ms::Matrix &by_row,
                  const Arguments &...arguments) {
  ms::Context context;
  const double c = quickest([&] { in_c(x, arguments...); });
  const double cpp = quickest([&] { in_cpp(context, x, arguments...); });
  std::printf(" %.3g, %.3g, %.3g |", c, cpp,
              quickest([&] { in_cpp(context, by_row, arguments...); }));
}

struct Data {
  std::vector<double> by_column, by_row;
  ms::Cohort cohort;
  ms::Matrix x, transposed;

  Data(ms::Context context, size_t genes, size_t samples)
      : by_column(genes * samples),
        by_row(genes * samples),
        cohort(
            ms::simulate_cohort(context, ms::simulate_truth(context, genes), samples, by_column)),
        x(ms::Matrix::column_major(by_column, genes, samples)),
        transposed(ms::Matrix::row_major(by_row, genes, samples)) {
    for (size_t at = 0; at < by_row.size(); at++)
      by_row[at] = by_column[at % samples * genes + at / samples];
  }
};

#define ROW(label, name, result, ...)                                       \
  std::printf("| " label " |");                                             \
  for (const Data &data : shapes) {                                         \
    const ms::Labels labels(data.cohort.subtype);                           \
    const ms::Survival survival(data.cohort.time, data.cohort.event);       \
    const auto in_c = [](const auto &...arguments) {                        \
      const result *out;                                                    \
      if (mstat_##name(nullptr, arguments..., nullptr, &out)) std::abort(); \
      mstat_free(out);                                                      \
    };                                                                      \
    const auto in_cpp = [](auto &...arguments) { ms::name(arguments...); }; \
    cells(in_c, in_cpp, data.x, __VA_ARGS__);                               \
  }                                                                         \
  std::puts("")

int main() {
  const Data shapes[] = {{{}, 100, 20}, {{}, 10000, 100}, {{}, 20000, 500}};
  const std::vector<size_t> genes{1, 2, 3, 5, 8, 13, 21, 34, 55, 89};
  std::puts("| Job | 100 x 20 | 10,000 x 100 | 20,000 x 500 |\n|---|---|---|---|");
  ROW("rank, moderated", rank_genes, mstat_ranking, data.transposed, ms::Outcome(labels));
  ROW("resample_selection", resample_selection, mstat_selection, data.transposed,
      ms::Outcome(labels));
  ROW("select_signature", select_signature, mstat_signature, data.transposed, ms::Outcome(labels));
  ROW("train_classifier", train_classifier, mstat_classifier, data.transposed, labels);
  ROW("filter_genes", filter_genes, mstat_indices, data.transposed);
  ROW("cluster_tree", cluster_tree, mstat_tree, data.transposed);
  ROW("cluster_graph", cluster_graph, mstat_graph_clusters, data.transposed);
  ROW("cluster_quality", cluster_quality, mstat_quality, data.transposed, labels);
  ROW("find_subtypes, 10 genes", find_subtypes, mstat_subtypes, data.transposed, survival,
      ms::Genes(genes));
}
