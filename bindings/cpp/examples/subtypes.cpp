// Subtypes in one cohort, the genes that stably separate them, and survival in another cohort.
// Usage: subtypes DISCOVERY VALIDATION FOLLOW_UP    (plain tab-separated; expression as TPM)

#include <cmath>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <markerstat.hpp>
#include <set>
#include <sstream>

namespace ms = markerstat;

struct Table {
  std::vector<std::string> rows, columns;
  std::vector<double> values;

  ms::Matrix matrix() const {
    return ms::Matrix::row_major(values, rows.size(), columns.size()).named(rows, columns);
  }
};

// Reads the rows that `keep` names, or all if it is empty.
Table read(const std::string &path, bool log2, const std::set<std::string> &keep = {}) {
  std::ifstream file(path);
  std::string line, name;
  if (!std::getline(file, line)) throw std::runtime_error(path + ": cannot be read");
  Table table;
  std::istringstream header(line);
  for (header >> name; header >> name;) table.columns.push_back(name);
  for (int number = 2; std::getline(file, line); number++) {
    std::istringstream cells(line);
    if (!(cells >> name) || (!keep.empty() && !keep.count(name))) continue;
    table.rows.push_back(name);
    for (double value; cells >> value;) table.values.push_back(log2 ? std::log2(value + 1) : value);
    if (table.values.size() != table.rows.size() * table.columns.size()) {
      throw std::runtime_error(path + ", line " + std::to_string(number) +
                               ": not one number a column");
    }
  }
  return table;
}

int main(int argc, char **argv) try {
  if (argc != 4) throw std::runtime_error("usage: subtypes DISCOVERY VALIDATION FOLLOW_UP");
  const Table validation = read(argv[2], true), follow_up = read(argv[3], false);
  const Table discovery = read(argv[1], true, {validation.rows.begin(), validation.rows.end()});
  if (follow_up.columns != std::vector<std::string>{"time", "event"}) {
    throw std::runtime_error("the follow-up needs the columns sample, time and event");
  }
  ms::Context context;

  Table scores = discovery;
  ms::standardize_genes(context, discovery.matrix(), scores.values);
  const auto cluster = ms::cut_tree(context, ms::cluster_tree(context, scores.matrix()));

  const auto selection = ms::select_signature(context, scores.matrix(), ms::Labels(cluster));
  const auto signature = discovery.matrix().names_of(selection.genes);

  std::vector<double> time;
  std::vector<int32_t> event;
  for (size_t row = 0; row < follow_up.rows.size(); row++) {
    time.push_back(follow_up.values[2 * row]);
    event.push_back(static_cast<int32_t>(follow_up.values[2 * row + 1]));
  }
  const auto subtypes =
      ms::find_subtypes(context, validation.matrix(), {time, event, follow_up.rows}, signature);

  std::cout << "signature:";
  for (const auto &gene : signature) std::cout << ' ' << gene;
  std::cout << std::fixed << std::setprecision(3)
            << "\nouter-loop accuracy: " << selection.performance
            << "\nstability: " << selection.stability->estimate << '\n';
  const auto &groups = *subtypes.curves->medians;
  for (size_t row = 0; row < groups.n.size(); row++) {
    std::cout << "subtype " << groups.group[row] << ": " << groups.n[row] << " samples, "
              << groups.events[row] << " events\n";
  }
  std::cout << "log-rank p = " << std::scientific << subtypes.test->p_value << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
