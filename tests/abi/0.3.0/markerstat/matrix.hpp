// Dense and sparse matrices, borrowed without a copy.

#ifndef MARKERSTAT_MATRIX_HPP
#define MARKERSTAT_MATRIX_HPP

#include "owned.hpp"

namespace markerstat {
namespace detail {

template <class T>
inline constexpr bool is_cell = std::is_same_v<T, double> || std::is_same_v<T, int32_t> ||
                                std::is_same_v<T, float> || std::is_same_v<T, uint16_t>;
template <class Container>
using IfCells = If<is_cell<Addressed<Container>>>;

template <class Container, class T = Addressed<Container>>
using IfPositions = If<std::is_integral_v<T> && (sizeof(T) == 4 || sizeof(T) == 8)>;

/// Whether a container knows its own shape, and has values that the library can read.
template <class T>
constexpr bool is_matrix() {
  if constexpr (has<Compressed, T>) {
    return is_cell<typename T::Scalar>;
  } else {
    return has<IfCells, T> && (has<EigenSteps, T> || has<RShape, T>);
  }
}

}  // namespace detail

/// A matrix of double, float, int32_t or uint16_t, with genes in rows and samples in columns.
/// It borrows variables and keeps temporaries alive.
class Matrix : public detail::Record<mstat_matrix> {
 public:
  detail::Input<mstat_names> gene_names{&c().gene_names};
  detail::Input<mstat_names> sample_names{&c().sample_names};

  Matrix() = default;
  Matrix(const mstat_matrix &matrix) : Record(matrix, nullptr) {}
  Matrix(const Matrix &other) : Matrix() { *this = other; }
  Matrix &operator=(const Matrix &) = default;

  /// One of Eigen's dense or compressed sparse matrices or blocks, or Rcpp's or cpp11's matrices.
  template <class Table, detail::If<detail::is_matrix<detail::Plain<Table>>()> = 0>
  Matrix(Table &&table) : Matrix() {
    if constexpr (detail::has<detail::Compressed, detail::Plain<Table>>) {
      const auto kept = detail::keep(std::forward<Table>(table));
      *this = compressed(std::as_const(*kept.first), kept.second);
    } else {
      *this = dense(detail::hold(std::forward<Table>(table)));
    }
  }

  /// Values stored gene after gene.
  template <class Container, detail::IfCells<Container> = 0>
  static Matrix row_major(Container &&data, size_t genes, size_t samples) {
    return stored(detail::hold(std::forward<Container>(data)), genes, samples, true);
  }

  /// Values stored sample after sample.
  template <class Container, detail::IfCells<Container> = 0>
  static Matrix column_major(Container &&data, size_t genes, size_t samples) {
    return stored(detail::hold(std::forward<Container>(data)), genes, samples, false);
  }

  /// Compressed sparse columns: sample `j` has the entries from `starts[j]` to before
  /// `starts[j + 1]`, and `indices` has their genes, rising within each sample.
  template <class Data, class Positions, class Starts, detail::IfCells<Data> = 0,
            detail::IfPositions<Positions> = 0, detail::IfPositions<Starts> = 0>
  static Matrix sparse_columns(Data &&data, Positions &&indices, Starts &&starts, size_t genes,
                               size_t samples) {
    return sparse(MSTAT_STORAGE_SPARSE_COLUMNS, line(std::forward<Data>(data)),
                  line(std::forward<Positions>(indices)), line(std::forward<Starts>(starts)), genes,
                  samples);
  }

  /// Compressed sparse rows: likewise, with a start for each gene, and samples in `indices`.
  template <class Data, class Positions, class Starts, detail::IfCells<Data> = 0,
            detail::IfPositions<Positions> = 0, detail::IfPositions<Starts> = 0>
  static Matrix sparse_rows(Data &&data, Positions &&indices, Starts &&starts, size_t genes,
                            size_t samples) {
    return sparse(MSTAT_STORAGE_SPARSE_ROWS, line(std::forward<Data>(data)),
                  line(std::forward<Positions>(indices)), line(std::forward<Starts>(starts)), genes,
                  samples);
  }

  /// The same matrix with names for its rows and, optionally, its columns.
  [[nodiscard]] Matrix named(const Names &genes, const Names &samples = {}) const {
    Matrix matrix = *this;
    matrix.gene_names = genes;
    matrix.sample_names = samples;
    return matrix;
  }

  /// The same matrix, said to hold `Values::counts` or to be taken `Values::as_is`.
  [[nodiscard]] Matrix with_values(mstat_values kind) const {
    return described({}, [&](Description &own) { own.values = kind; });
  }

  /// The same counts, with the reads of each sample's whole library in place of its sum.
  [[nodiscard]] Matrix with_library_sizes(const Doubles &sizes) const {
    return described({sizes.owner()}, [&](Description &own) { own.library_sizes = sizes; });
  }

  /// The same counts, with each sample's normalisation factor in place of TMM's.
  [[nodiscard]] Matrix with_factors(const Doubles &factors) const {
    return described({factors.owner()}, [&](Description &own) { own.factors = factors; });
  }

  /// The same values, each with a precision weight for the t, F and moderated tests.
  [[nodiscard]] Matrix with_weights(const Matrix &weights) const {
    return described({std::make_shared<Matrix>(weights)},
                     [&](Description &own) { own.weights = weights; });
  }

  /// The names of these rows. A result's genes are rows of its own matrix, and only their names
  /// carry over to another.
  std::vector<std::string> names_of(const Indices &chosen) const {
    std::vector<std::string> names;
    for (const size_t row : chosen) {
      if (row >= gene_names.len) detail::refuse("x", "has no name for row " + std::to_string(row));
      names.emplace_back(gene_names[row] ? gene_names[row] : "");
    }
    return names;
  }

 private:
  struct Description : mstat_matrix_description {
    std::vector<detail::Owner> parts;
  };
  template <class T>
  using Line = View<detail::Span<T>>;

  Matrix(const mstat_matrix &matrix, detail::Owner keeper) : Record(matrix, std::move(keeper)) {}

  // Descriptions are shared between copies, so each change makes a new one.
  template <class Change>
  Matrix described(std::initializer_list<detail::Owner> parts, Change change) const {
    const auto own = std::make_shared<Description>();
    if (description_) {
      *own = *description_;
    } else {
      mstat_matrix_description_init(own.get(), sizeof(mstat_matrix_description));
      own->matrix = *this;
      own->matrix.gene_names = own->matrix.sample_names = {};
    }
    own->parts.insert(own->parts.end(), parts);
    change(*own);
    Matrix described = *this;
    const mstat_matrix view = mstat_described_matrix(own.get());
    described.values = view.values;
    described.integers = view.integers;
    described.description_ = own;
    return described;
  }

  template <class Cell>
  static Matrix dense(const detail::Grid<Cell> &grid) {
    using T = std::remove_const_t<Cell>;
    const auto down = size_t(grid.down), across = size_t(grid.across);
    mstat_matrix view{nullptr, nullptr, grid.rows, grid.columns, down, across, {}, {}};
    if constexpr (std::is_same_v<T, double>) view.values = grid.data;
    if constexpr (std::is_same_v<T, int32_t>) view.integers = grid.data;
    const Matrix matrix(view, grid.owner);
    if constexpr (std::is_same_v<T, float>) {
      return matrix.described({}, [&](Description &own) { own.floats = grid.data; });
    } else if constexpr (std::is_same_v<T, uint16_t>) {
      return matrix.described({}, [&](Description &own) { own.shorts = grid.data; });
    } else {
      return matrix;
    }
  }

  template <class T>
  static Matrix stored(const detail::Grid<T> &grid, size_t genes, size_t samples, bool by_gene) {
    const size_t size = grid.size();
    if (size != genes * samples || (samples != 0 && size / samples != genes)) {
      detail::refuse("x", std::to_string(size) + " values do not make " + std::to_string(genes) +
                              " rows of " + std::to_string(samples));
    }
    if (grid.ambiguous(genes, by_gene) && !is_symmetric(grid)) {
      detail::refuse("x", "is square and stored the other way; pass it or its transpose directly");
    }
    return dense(by_gene ? grid.shaped(samples, genes).transposed() : grid.shaped(genes, samples));
  }

  template <class T>
  static bool is_symmetric(const detail::Grid<T> &grid) {
    for (size_t row = 0; row < grid.rows; row++) {
      for (size_t column = 0; column < row; column++) {
        if (grid.at(row, column) != grid.at(column, row)) return false;
      }
    }
    return true;
  }

  template <class Container>
  static Line<detail::Addressed<Container>> line(Container &&data) {
    return std::forward<Container>(data);
  }

  template <class T, class Position, class Start>
  static Matrix sparse(mstat_storage storage, const Line<T> &data, const Line<Position> &indices,
                       const Line<Start> &starts, size_t genes, size_t samples) {
    if (data.len != indices.len) {
      detail::refuse("x", "has " + std::to_string(data.len) + " values for " +
                              std::to_string(indices.len) + " indices");
    }
    if constexpr (std::is_same_v<Start, uint32_t>) {
      // These starts would be negative as the library reads them.
      if (data.len > size_t(INT32_MAX)) {
        return sparse(storage, data, indices, Line<int64_t>(starts), genes, samples);
      }
    }
    return dense<const T>({data.data, genes, samples, 0, 0, data.owner()})
        .described({indices.owner(), starts.owner()}, [&](Description &own) {
          own.storage = storage;
          set_positions(own.indices, own.long_indices, indices);
          set_positions(own.starts, own.long_starts, starts);
        });
  }

  // Unsigned positions have the bits of signed ones, or else are negative and refused.
  template <class T>
  static void set_positions(mstat_ints &narrow, mstat_longs &wide, const Line<T> &positions) {
    if constexpr (sizeof(T) == sizeof(int32_t)) {
      narrow = {reinterpret_cast<const int32_t *>(positions.data), positions.len};
    } else {
      wide = {reinterpret_cast<const int64_t *>(positions.data), positions.len};
    }
  }

  template <class Table>
  static Matrix compressed(const Table &table, const detail::Owner &keeper) {
    const auto *const outer = table.outerIndexPtr();
    if (!outer || !table.isCompressed()) {
      detail::refuse("x", "is not a compressed matrix; call makeCompressed()");
    }
    auto starts = line(markerstat::borrow(outer, size_t(table.outerSize()) + 1));
    const auto skipped = outer[0];
    const auto count = size_t(outer[table.outerSize()] - skipped);
    if (skipped != 0) {
      // A block's starts count from the start of its whole matrix.
      std::vector<detail::Plain<decltype(skipped)>> own(outer, outer + starts.len);
      for (auto &start : own) start -= skipped;
      starts = std::move(own);
    }
    return sparse(Table::IsRowMajor ? MSTAT_STORAGE_SPARSE_ROWS : MSTAT_STORAGE_SPARSE_COLUMNS,
                  line(markerstat::borrow(table.valuePtr() + skipped, count)),
                  line(markerstat::borrow(table.innerIndexPtr() + skipped, count)), starts,
                  size_t(table.rows()), size_t(table.cols()))
        .described({keeper}, [](Description &) {});
  }

  std::shared_ptr<const Description> description_;
};

/// Several matrices, from a container or a brace list.
class Matrices : public mstat_matrices {
 public:
  Matrices(std::initializer_list<Matrix> matrices) : Matrices(std::vector<Matrix>(matrices)) {}

  template <class Container,
            detail::If<
                std::is_convertible_v<const detail::Iterated<detail::Plain<Container>> &, Matrix> &&
                !std::is_same_v<detail::Plain<Container>, Matrices>> = 0>
  Matrices(Container &&matrices) : mstat_matrices{} {
    const auto own = std::make_shared<Storage>();
    const auto kept = detail::keep(std::forward<Container>(matrices));
    own->container = kept.second;
    for (const auto &matrix : *kept.first) own->matrices.push_back(matrix);
    own->views.assign(own->matrices.begin(), own->matrices.end());
    data = own->views.data();
    len = own->views.size();
    owner_ = own;
  }

  const detail::Owner &owner() const { return owner_; }

 private:
  struct Storage {
    detail::Owner container;
    std::vector<Matrix> matrices;
    std::vector<mstat_matrix> views;
  };
  detail::Owner owner_;
};

}  // namespace markerstat

#endif  // MARKERSTAT_MATRIX_HPP
