// Choices of genes, and sets of them.

#ifndef MARKERSTAT_LISTS_HPP
#define MARKERSTAT_LISTS_HPP

#include "owned.hpp"

namespace markerstat {

/// A choice of genes, from a container or brace list of row indices or of names.
class Genes : public detail::Record<mstat_genes> {
 public:
  detail::Input<mstat_indices> rows{&c().rows};
  detail::Input<mstat_names> names{&c().names};

  Genes() = default;
  Genes(Indices::List genes) { rows = genes; }
  Genes(Names::List genes) { names = genes; }

  template <class Container, detail::If<detail::holds<Container, size_t>() ||
                                        detail::holds<Container, const char *>()> = 0>
  Genes(Container &&genes) {
    if constexpr (detail::holds<Container, size_t>()) {
      rows = Indices(std::forward<Container>(genes));
    } else {
      names = Names(std::forward<Container>(genes));
    }
  }

  Genes(const Genes &other) : Genes() { *this = other; }
  Genes &operator=(const Genes &) = default;
};

/// Sets of indices: a result's sets, or a copy of any container of containers.
class Sets : public detail::Record<mstat_sets> {
 public:
  Field<mstat_indices> members{&c().members, owner()};
  Field<mstat_sizes> sizes{&c().sizes, owner()};

  Sets() = default;
  Sets(const mstat_sets &sets, detail::Owner keeper = {}) : Record(sets, std::move(keeper)) {}
  Sets(std::initializer_list<Indices> sets) { fill(sets); }

  template <class Container, detail::If<detail::holds<detail::Iterated<Container>, size_t>()> = 0>
  Sets(const Container &sets) {
    fill(sets);
  }

  Sets(const Sets &other) : Sets() { *this = other; }
  Sets &operator=(const Sets &) = default;

 private:
  template <class Container>
  void fill(const Container &sets) {
    std::vector<size_t> all, counts;
    for (const auto &each : sets) {
      const Indices set(each);
      all.insert(all.end(), set.begin(), set.end());
      counts.push_back(set.len);
    }
    members = all;
    sizes = counts;
  }
};

/// A copy of lists of names, from any container of containers, optionally with a label for each.
class NameSets : public detail::Record<mstat_name_sets> {
 public:
  detail::Input<mstat_names> members{&c().members};
  detail::Input<mstat_sizes> sizes{&c().sizes};
  detail::Input<mstat_names> labels{&c().labels};

  NameSets() = default;
  NameSets(std::initializer_list<Names> lists, const Names &list_labels = {}) {
    fill(lists, list_labels);
  }

  template <class Container,
            detail::If<detail::holds<detail::Iterated<Container>, const char *>()> = 0>
  NameSets(const Container &lists, const Names &list_labels = {}) {
    fill(lists, list_labels);
  }

  NameSets(const NameSets &other) : NameSets() { *this = other; }
  NameSets &operator=(const NameSets &) = default;

 private:
  template <class Container>
  void fill(const Container &lists, const Names &list_labels) {
    std::vector<std::string> all;
    std::vector<size_t> counts;
    for (const auto &list : lists) {
      const size_t before = all.size();
      detail::each_text(list, [&](std::string_view name) { all.emplace_back(name); });
      counts.push_back(all.size() - before);
    }
    members = all;
    sizes = std::move(counts);
    labels = list_labels;
  }
};

}  // namespace markerstat

#endif  // MARKERSTAT_LISTS_HPP
