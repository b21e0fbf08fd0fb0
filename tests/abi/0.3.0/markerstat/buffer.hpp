// The caller's memory for a large result.

#ifndef MARKERSTAT_BUFFER_HPP
#define MARKERSTAT_BUFFER_HPP

#include <markerstat.h>

#include <vector>

#include "containers.hpp"

namespace markerstat {

/// Writable doubles: a container, a block of a matrix, or a pointer and a length. A matrix with the
/// result's shape gets each value in its own cell, however it is stored.
class Buffer : public mstat_buffer {
 public:
  Buffer() : mstat_buffer{} {}
  Buffer(const mstat_buffer &buffer) : mstat_buffer(buffer) {}
  Buffer(double *first, size_t count) : mstat_buffer{first, count} {}

  template <class Container, class T = std::remove_reference_t<Container>,
            detail::If<std::is_same_v<detail::First<T>, double *> &&
                       !std::is_base_of_v<mstat_buffer, T>> = 0>
  Buffer(Container &&values) : mstat_buffer{} {
    auto kept = detail::keep(std::forward<Container>(values));
    cells_ = detail::locate(*kept.first);
    cells_.owner = std::move(kept.second);
    // C cannot step over gaps, so it is given a null pointer, which it refuses.
    data = cells_.stored().packed() ? cells_.data : nullptr;
    len = cells_.size();
  }

  /// Lends the memory to one call that writes runs of `length` values, each a gene's or a sample's.
  /// A length of 0 is for a result that is no matrix.
  class Loan {
   public:
    Loan(const Buffer &buffer, size_t length, bool by_gene) : view_(buffer) {
      const auto &cells = buffer.cells_;
      if (!cells.data || (buffer.data && buffer.data != cells.data) || buffer.len != cells.size()) {
        return;
      }
      if (cells.ambiguous(length, by_gene)) {
        detail::refuse("", std::string("a square matrix for the result must be stored ") +
                               (by_gene ? "row after row" : "column after column"));
      }
      const bool fits = length > 0 && buffer.len % length == 0;
      cells_ = fits ? cells.shaped(length, buffer.len / length) : cells.stored();
      if (cells_.packed()) return;
      spare_.resize(buffer.len);
      view_.data = spare_.data();
    }
    Loan(const Loan &) = delete;

    operator mstat_buffer() const { return view_; }

    /// Moves the values to their cells, if they could not be written there.
    void settle() const {
      const double *next = spare_.data();
      if (!spare_.empty()) cells_.each([&](double &cell) { cell = *next++; });
    }

   private:
    mstat_buffer view_;
    detail::Grid<double> cells_{};
    std::vector<double> spare_;
  };

 private:
  detail::Grid<double> cells_{};
};

}  // namespace markerstat

#endif  // MARKERSTAT_BUFFER_HPP
