// Finds the values of a container by its members, so that no other library's header is needed.

#ifndef MARKERSTAT_CONTAINERS_HPP
#define MARKERSTAT_CONTAINERS_HPP

#include <cstddef>
#include <iterator>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "error.hpp"

namespace markerstat::detail {

/// Keeps memory alive. It is null for memory that is borrowed.
using Owner = std::shared_ptr<const void>;

template <class T>
using Plain = std::remove_cv_t<std::remove_reference_t<T>>;
template <bool condition>
using If = std::enable_if_t<condition, int>;

/// Whether `Probe<T>` is a type.
template <template <class> class Probe, class T, class = void>
inline constexpr bool has = false;
template <template <class> class Probe, class T>
inline constexpr bool has<Probe, T, std::void_t<Probe<T>>> = true;

template <class T>
T &some();

// clang-format off
template <class T> using OwnerOf = If<std::is_same_v<decltype(some<T>().owner()), const Owner &>>;
template <class T> using Iterated = Plain<decltype(*std::begin(some<const T>()))>;
// The C views.
template <class T> using DataField = decltype(+some<T>().data + some<T>().len);
// The standard library, and Rcpp.
template <class T> using Data = If<std::is_scalar_v<Plain<decltype(*std::data(some<T>()))>>>;
template <class T> using PointerBegin = If<std::is_pointer_v<decltype(some<T>().begin())>>;
template <class T> using RShape = decltype(some<T>().nrow() * some<T>().ncol());
// cpp11, whose data are an R object.
template <class T> using RData = decltype(REAL(some<T>().data()));
template <class T> using PushBack = decltype(some<T>().push_back({}));
// Eigen.
template <class T> using EigenSteps = decltype(some<T>().data() + some<T>().rowStride());
template <class T> using EigenPart = decltype(some<T>().nestedExpression());
template <class T> using Compressed = decltype(some<T>().outerIndexPtr());
// Other signs that values may not lie together.
template <class T> using InnerStride = decltype(some<T>().innerStride());
template <class T> using Stride = decltype(some<T>().stride(0));
template <class T> using OneStride = decltype(some<T>().stride());
template <class T> using Strides = decltype(some<T>().strides());
template <class T> using Spacing = decltype(some<T>().spacing());
// clang-format on

/// The item of a cpp11 vector or matrix, and whether it may be written.
template <class T>
struct Cpp11;
template <template <class> class Vector, class T>
struct Cpp11<Vector<T>> {
  using Item = T;
  static constexpr bool writable = has<PushBack, Vector<T>>;
};
template <template <class, class, class> class Table, class Vector, class Proxy, class Slices>
struct Cpp11<Table<Vector, Proxy, Slices>> : Cpp11<Vector> {};

/// A container's first value, or void if its values cannot be addressed.
template <class T>
auto first(T &values) {
  if constexpr (has<DataField, T>) {
    return +values.data;
  } else if constexpr (has<EigenSteps, T>) {
    return values.data();
  } else if constexpr (has<InnerStride, T> || has<Stride, T> || has<OneStride, T> ||
                       has<Strides, T> || has<Spacing, T>) {
    return;
  } else if constexpr (has<RData, T>) {
    using Item = typename Cpp11<Plain<T>>::Item;
    using Number = std::conditional_t<std::is_class_v<Item>, int, Item>;
    constexpr bool writable = Cpp11<Plain<T>>::writable && !std::is_const_v<T>;
    using Pointer = std::conditional_t<writable, Number *, const Number *>;
    if constexpr (std::is_same_v<Item, double>) {
      return values.size() ? Pointer{REAL(values.data())} : nullptr;
    } else if constexpr (std::is_same_v<Number, int> && std::is_convertible_v<Item, int>) {
      return values.size() ? Pointer{INTEGER(values.data())} : nullptr;
    }
  } else if constexpr (has<Data, T>) {
    return std::data(values);
  } else if constexpr (has<PointerBegin, T>) {
    return values.begin();
  }
}

template <class T>
using First = decltype(detail::first(some<T>()));
/// The type of the values, if they can be addressed.
template <class T>
using Addressed = Plain<decltype(*some<First<const Plain<T>>>())>;

/// Where a container's values lie. A vector is one column.
template <class T>
struct Grid {
  T *data;
  size_t rows, columns;
  std::ptrdiff_t down, across;
  Owner owner;

  size_t size() const { return rows * columns; }
  bool by_row() const { return columns > 1 && (rows == 1 || across < down); }
  Grid transposed() const { return {data, columns, rows, across, down, owner}; }
  /// The same values, with a column for each run in memory.
  Grid stored() const { return by_row() ? transposed() : *this; }

  T &at(size_t row, size_t column) const {
    return data[std::ptrdiff_t(row) * down + std::ptrdiff_t(column) * across];
  }

  /// Whether column after column is one stretch of memory.
  bool packed() const {
    return (rows <= 1 || down == 1) && (columns <= 1 || across == std::ptrdiff_t(rows));
  }

  template <class Visit>
  void each(Visit visit) const {
    for (size_t column = 0; column < columns; column++) {
      for (size_t row = 0; row < rows; row++) visit(at(row, column));
    }
  }

  /// The values as `count` columns of `length`. A container of that shape, either way round, keeps
  /// its own cells, and any other is cut up in the order of its memory.
  Grid shaped(size_t length, size_t count) const {
    const Grid runs = stored();
    if (runs.rows == length && runs.columns == count) return runs;
    if (runs.rows == count && runs.columns == length) return runs.transposed();
    if (runs.columns > 1 && !runs.packed()) {
      refuse("x", "a block of " + std::to_string(rows) + " by " + std::to_string(columns) +
                      " has another shape than its use");
    }
    return {data, length, count, runs.down, runs.down * std::ptrdiff_t(length), owner};
  }

  /// Whether `shaped` cannot tell by the shape that the memory runs the other way than stated.
  bool ambiguous(size_t length, bool stated_by_row) const {
    return rows > 1 && rows == columns && rows == length && by_row() != stated_by_row;
  }
};

template <class T>
auto locate(T &values) {
  using Found = Grid<std::remove_pointer_t<First<T>>>;
  if constexpr (has<DataField, T>) {
    return Found{detail::first(values), values.len, 1, 1, 0, {}};
  } else if constexpr (has<EigenSteps, T>) {
    return Found{detail::first(values), size_t(values.rows()), size_t(values.cols()),
                 values.rowStride(),    values.colStride(),    {}};
  } else if constexpr (has<RShape, T>) {
    return Found{
        detail::first(values), size_t(values.nrow()), size_t(values.ncol()), 1, values.nrow(), {}};
  } else {
    return Found{detail::first(values), size_t(std::size(values)), 1, 1, 0, {}};
  }
}

/// The container itself if it is a variable, or else its new home, with what keeps that alive.
template <class T>
std::pair<std::remove_reference_t<T> *, Owner> keep(T &&values) {
  if constexpr (has<OwnerOf, Plain<T>>) {
    return {std::addressof(values), values.owner()};
  } else if constexpr (std::is_lvalue_reference_v<T> || has<DataField, Plain<T>>) {
    return {std::addressof(values), nullptr};
  } else {
    const auto kept = new Plain<T>(std::forward<T>(values));
    return {kept, Owner(kept)};
  }
}

/// Where the values lie for reading, with a temporary kept alive.
template <class T>
auto hold(T &&values) {
  auto kept = detail::keep(std::forward<T>(values));
  auto grid = detail::locate(std::as_const(*kept.first));
  grid.owner = std::move(kept.second);
  return grid;
}

}  // namespace markerstat::detail

#endif  // MARKERSTAT_CONTAINERS_HPP
