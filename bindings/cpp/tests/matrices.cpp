// Every way to hold the same values gives the same answer. valgrind runs this too.

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include "support.hpp"

using Eigen::MatrixXd;
using ByRow = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

static MatrixXd load(int genes = 7, int samples = 6) {
  MatrixXd values(genes, samples);
  for (int gene = 0; gene < genes; gene++) {
    for (int sample = 0; sample < samples; sample++) {
      values(gene, sample) = (gene * gene + 3 * sample * sample + gene * sample + sample) % 5;
    }
  }
  return values;
}

static Doubles cells(const MatrixXd &values) {
  return {values.data(), values.data() + values.size()};
}

// The library's own reading of a matrix: a moving average of width 1, sample after sample.
static Doubles read(const ms::Matrix &x) {
  ms::Context context;
  ms::SmoothOptions options;
  options.width = 1;
  Doubles values(x.rows * x.columns);
  ms::smooth_expression(context, x.with_values(ms::Values::as_is), values, options);
  return values;
}

static void strided_inputs(ms::Context &context) {
  const MatrixXd tall = load(9, 6), square = load(6, 6);
  const ByRow by_row = load();
  const Doubles expected = cells(load());
  const auto block = ms::Matrix::column_major(tall.topRows(7), 7, 6);
  const ms::Matrix temporary = load();
  CHECK(block.values == tall.data() && read(block) == expected);
  CHECK(read(temporary) == expected && read(tall.topRows(7)) == expected);
  CHECK(read(by_row) == expected && read(ms::Matrix::column_major(by_row, 7, 6)) == expected);
  CHECK(read(ms::Matrix::row_major(tall.topRows(7), 6, 7)) == cells(load().transpose()));
  CHECK(read(ms::Matrix::row_major(tall.row(2), 1, 6)) == cells(tall.row(2)));
  CHECK(refused("shape", [&] { ms::Matrix::column_major(tall.topRows(7), 14, 3); }));
  CHECK(refused("do not make", [&] { ms::Matrix::column_major(tall, 7, 6); }));
  CHECK(refused("square", [&] { ms::Matrix::row_major(square, 6, 6); }));

  const ms::Doubles row = tall.row(3), of_temporary = load().col(1), doubled = tall.row(3) * 2;
  CHECK(same(row, cells(tall.row(3))) && same(of_temporary, cells(load().col(1))));
  CHECK(doubled[1] == 2 * tall(3, 1));
  const ms::Survival follow_up({3, 4, 6, 5, 8, 9}, Codes(6, 1));
  CHECK(ms::concordance_index(context, follow_up, tall.row(3)).estimate ==
        ms::concordance_index(context, follow_up, cells(tall.row(3))).estimate);
}

static void strided_outputs(ms::Context &context) {
  const MatrixXd values = load();
  const auto x = ms::Matrix(values).with_values(ms::Values::as_is);
  ByRow expected(7, 6);
  ms::standardize_genes(context, x, {expected.data(), 42});

  MatrixXd whole(7, 6), tall = MatrixXd::Constant(9, 6, 99), square(6, 6);
  ms::standardize_genes(context, x, whole);
  ms::standardize_genes_by_sample(context, x, tall.topRows(7));
  CHECK(whole == expected && close(cells(tall.topRows(7)), cells(expected)));
  CHECK(cells(tall.bottomRows(2)) == Doubles(12, 99));
  CHECK(refused("square", [&] { ms::standardize_genes(context, values.topRows(6), square); }));
  CHECK(mstat_smooth_expression(nullptr, x, ms::Buffer(tall.topRows(7)), nullptr) !=
        MSTAT_STATUS_OK);

  ms::DistanceOptions euclidean;
  euclidean.metric = ms::Metric::euclidean;
  const Doubles points{0, 1, 4, 8};
  ms::distance_matrix(context, ms::Matrix::row_major(points, 1, 4), tall.row(7), euclidean);
  CHECK(close(cells(tall.row(7)), Doubles{1, 4, 8, 3, 7, 4}) &&
        cells(tall.row(8)) == Doubles(6, 99));

  const auto truth = ms::simulate_truth(context, 100);
  MatrixXd drawn(100, 4);
  ByRow drawn_by_row(100, 4);
  ms::simulate_cohort(context, truth, 4, drawn);
  ms::simulate_cohort(context, truth, 4, drawn_by_row);
  CHECK(drawn == drawn_by_row);
}

static void narrow_values(ms::Context &context) {
  const Doubles expected = cells(load());
  std::vector<float> floats(expected.begin(), expected.end());
  const std::vector<uint16_t> shorts(expected.begin(), expected.end());
  const Eigen::MatrixXf tall = load(9, 6).cast<float>();
  const auto x = ms::Matrix::column_major(floats, 7, 6);
  CHECK(read(x) == expected && read(tall.topRows(7)) == expected);
  CHECK(read(ms::Matrix::column_major(shorts, 7, 6)) == expected);
  CHECK(read(ms::Matrix::row_major(ms::borrow(shorts.data(), 42), 6, 7)) ==
        cells(load().transpose()));
  floats[0] = 0.5;
  CHECK(read(x)[0] == 0.5);

  const ms::Labels y({0, 0, 0, 1, 1, 1});
  const auto plain = ms::Matrix(load()).with_values(ms::Values::as_is);
  const Doubles weights{1, 2, 4, 1, 2, 4};
  std::vector<float> narrow;
  for (int gene = 0; gene < 7; gene++) narrow.insert(narrow.end(), weights.begin(), weights.end());
  const auto rank = [&](const auto &all) {
    return ms::rank_genes(context, plain.with_weights(ms::Matrix::row_major(all, 7, 6)), y).effect;
  };
  CHECK(close(rank(narrow), rank(Doubles(narrow.begin(), narrow.end()))));
}

template <class Value, class Position, class Start>
static void sparse_arrays() {
  std::vector<Value> values{1, 2, 3};
  std::vector<Position> indices{0, 2, 1};
  const auto starts = [] { return std::vector<Start>{0, 2, 3}; };
  const auto by_column = ms::Matrix::sparse_columns(values, indices, starts(), 3, 2);
  CHECK(read(by_column) == (Doubles{1, 0, 2, 0, 3, 0}));
  CHECK(read(ms::Matrix::sparse_rows(values, indices, starts(), 2, 3)) ==
        (Doubles{1, 0, 0, 3, 2, 0}));
  values[2] = 4, indices[2] = 2;
  CHECK(read(by_column) == (Doubles{1, 0, 2, 0, 0, 4}));
  indices[2] = Position(-1);
  CHECK(refused("", [&] { read(by_column); }));
  values.pop_back();
  CHECK(
      refused("2 values for 3", [&] { ms::Matrix::sparse_rows(values, indices, starts(), 2, 3); }));
}

static void eigen_sparse() {
  const MatrixXd dense = load();
  using Sparse = Eigen::SparseMatrix<double>;
  Sparse by_column = dense.sparseView();
  const ms::Matrix temporary = Sparse(by_column);
  CHECK(read(by_column) == cells(dense) && read(temporary) == cells(dense));
  CHECK(read(by_column.transpose()) == cells(dense.transpose()));
  CHECK(read(by_column.middleCols(2, 3)) == cells(dense.middleCols(2, 3)));
  by_column.uncompress();
  CHECK(refused("makeCompressed", [&] { read(by_column); }));
}

// An expression has no memory to borrow, and a constant matrix takes no result.
static_assert(std::is_convertible_v<decltype(load().topRows(1)), ms::Matrix>);
static_assert(!std::is_convertible_v<decltype(load() * 2), ms::Matrix>);
static_assert(!COMPILES(decltype(load().reverse()), size_t, ms::Matrix::column_major(a, b, b)));
static_assert(!std::is_constructible_v<ms::Buffer, const MatrixXd &>);
static_assert(!std::is_constructible_v<ms::Buffer, Eigen::MatrixXf &>);

int main() {
  ms::Context context;
  strided_inputs(context);
  strided_outputs(context);
  narrow_values(context);
  sparse_arrays<float, int32_t, int32_t>();
  sparse_arrays<uint16_t, uint32_t, size_t>();
  sparse_arrays<double, int64_t, uint32_t>();
  sparse_arrays<int32_t, size_t, long long>();
  eigen_sparse();
}
