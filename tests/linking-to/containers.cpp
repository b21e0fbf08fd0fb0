// Rcpp's and cpp11's vectors and matrices as inputs and outputs.

// clang-format off
#include <Rcpp.h>
#include <cpp11.hpp>
// clang-format on

#include <markerstat.hpp>

namespace ms = markerstat;

static_assert(!std::is_constructible_v<ms::Buffer, cpp11::doubles &>);
static_assert(!std::is_constructible_v<ms::Doubles, cpp11::strings &>);
static_assert(!std::is_constructible_v<ms::Ints, Rcpp::NumericVector &>);

// Returns two sets of statistics, an adjusted p-value of each gene, and standardised values.
template <class Table, class Counts, class Numbers, class Codes, class Texts, class Output>
static SEXP analyse(SEXP x, SEXP counts, SEXP p, SEXP codes, SEXP texts) {
  ms::Context context;
  const Table table(x);
  const ms::Matrix matrix = table;
  if (matrix.values != REAL(x) || ms::Doubles(Numbers(p)).data != REAL(p)) return R_NilValue;
  const ms::Labels by_code{Codes(codes)}, by_name{Texts(texts)};
  std::vector<double> found;
  for (const ms::Doubles &part : std::initializer_list<ms::Doubles>{
           ms::rank_genes(context, table, by_code).statistic,
           ms::rank_genes(context, Counts(counts), by_name).statistic,
           ms::adjust_p(context, Numbers(p))}) {
    found.insert(found.end(), part.begin(), part.end());
  }
  Output scores(table.nrow(), table.ncol());
  ms::standardize_genes(context, table, scores);
  const ms::Doubles written = scores;
  found.insert(found.end(), written.begin(), written.end());
  return Rcpp::wrap(found);
}

extern "C" SEXP through_rcpp(SEXP x, SEXP counts, SEXP p, SEXP codes, SEXP texts) {
  using namespace Rcpp;
  NumericMatrix table(x);
  if (ms::Doubles(table.row(1))[2] != table(1, 2)) return R_NilValue;
  return analyse<NumericMatrix, IntegerMatrix, NumericVector, IntegerVector, CharacterVector,
                 NumericMatrix>(x, counts, p, codes, texts);
}

extern "C" SEXP through_cpp11(SEXP x, SEXP counts, SEXP p, SEXP codes, SEXP texts) {
  using namespace cpp11;
  return analyse<doubles_matrix<>, integers_matrix<>, doubles, integers, strings,
                 writable::doubles_matrix<>>(x, counts, p, codes, texts);
}
