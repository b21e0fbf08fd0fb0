// What the tests of the header itself share.

#include <algorithm>
#include <markerstat.hpp>
#include <sstream>

#include "../../../tests/c/check.h"

namespace ms = markerstat;
using Codes = std::vector<int32_t>;
using Doubles = std::vector<double>;
using Sizes = std::vector<size_t>;
using Strings = std::vector<std::string>;

template <class A, class B>
bool same(const A &a, const B &b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end());
}

template <class A, class B>
bool close(const A &a, const B &b) {
  return std::equal(a.begin(), a.end(), b.begin(), b.end(),
                    [](double left, double right) { return fabs(left - right) < 1e-9; });
}

// Whether the job throws an error whose text has these words.
template <class Job>
bool refused(const std::string &words, Job job) {
  try {
    job();
  } catch (const ms::Error &error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

// Whether an expression in `a` and `b` compiles when they have these types.
#define COMPILES(A, B, ...)                                                                   \
  [] {                                                                                        \
    const auto job = [](auto &&a, [[maybe_unused]] auto &&b) -> decltype(void(__VA_ARGS__)) { \
      (void)a;                                                                                \
    };                                                                                        \
    return std::is_invocable_v<decltype(job), A, B>;                                          \
  }()
