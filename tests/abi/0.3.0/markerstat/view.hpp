// Vectors of numbers, choices and names.

#ifndef MARKERSTAT_VIEW_HPP
#define MARKERSTAT_VIEW_HPP

#include <markerstat.h>

#include <initializer_list>
#include <limits>
#include <string_view>
#include <vector>

#include "containers.hpp"

namespace markerstat {

/// The integer that stands for a missing label, event or count.
inline constexpr int32_t missing = MSTAT_MISSING;

namespace detail {

/// A view like C's, for the numbers that have none there.
template <class T>
struct Span {
  const T *data;
  size_t len;
};

template <class C>
using ItemOf = Plain<decltype(*C::data)>;

template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, char>;

template <class From, class To>
inline constexpr bool converts =
    std::is_enum_v<To>           ? std::is_convertible_v<From, To>
    : std::is_same_v<To, double> ? is_integer<From> || std::is_floating_point_v<From>
    : is_integer<To>             ? is_integer<From>
                                 : std::is_same_v<From, To>;

template <class To, class From>
To convert(const From &value) {
  if constexpr (std::is_same_v<From, int32_t> && std::is_same_v<To, double>) {
    if (value == missing) return std::numeric_limits<double>::quiet_NaN();
  } else if constexpr (is_integer<From> && is_integer<To> && !std::is_same_v<From, bool>) {
    const To narrow = static_cast<To>(value);
    if (static_cast<From>(narrow) != value || (narrow > 0) != (value > 0)) {
      refuse("", "the integer " + std::to_string(value) + " is out of range for its use");
    }
  }
  return static_cast<To>(value);
}

// clang-format off
template <class T> using CString = decltype(std::string_view(some<const T>().c_str()));
template <class T> using RcppMissing = decltype(T::is_na(some<const T>()[0]));
// clang-format on

template <class T>
inline constexpr bool is_text =
    std::is_convertible_v<const T &, const char *> ||
    std::is_convertible_v<const T &, std::string_view> || has<CString, T>;

/// Whether a container's items can become `To`; a name is a `const char *`.
template <class Container, class To>
constexpr bool holds() {
  using T = Plain<Container>;
  if constexpr (!std::is_same_v<To, const char *>) {
    if constexpr (has<Addressed, T>) {
      return converts<Addressed<T>, To>;
    } else if constexpr (has<Iterated, T>) {
      return converts<Iterated<T>, To>;
    }
  } else if constexpr (has<RData, T>) {
    return std::is_convertible_v<typename Cpp11<T>::Item, std::string>;
  } else if constexpr (has<Iterated, T>) {
    return is_text<Iterated<T>>;
  }
  return false;
}

/// Visits each text. A null pointer and R's NA are empty, which means missing.
template <class Container, class Visit>
void each_text(const Container &texts, Visit visit) {
  if constexpr (has<RData, Container>) {
    for (decltype(texts.size()) at = 0; at < texts.size(); at++) {
      const typename Cpp11<Container>::Item text(STRING_ELT(texts.data(), at));
      visit(is_na(text) ? std::string() : std::string(text));
    }
  } else {
    for (const auto &text : texts) {
      if constexpr (std::is_convertible_v<decltype(text), const char *>) {
        const char *start = text;
        if constexpr (has<RcppMissing, Container>) {
          if (Container::is_na(text)) start = nullptr;
        }
        visit(start ? start : "");
      } else if constexpr (std::is_convertible_v<decltype(text), std::string_view>) {
        visit(text);
      } else {
        visit(text.c_str());
      }
    }
  }
}

/// Copies of names, end to end, each with its zero byte.
struct Texts {
  std::string bytes;
  std::vector<const char *> starts;

  void add(std::string_view text) {
    if (text.find('\0') != text.npos) refuse("", "a name has a zero byte in it");
    bytes.append(text).push_back('\0');
  }

  void finish() {
    for (size_t at = 0; at < bytes.size(); at = bytes.find('\0', at) + 1) {
      starts.push_back(bytes.data() + at);
    }
  }
};

}  // namespace detail

/// A C view of a container, a brace list, a pointer and a length, or a result's field.
///
/// It borrows a variable whose values lie together and have the right type, keeps a temporary or a
/// result alive, and copies anything else. Names are always copied from containers.
template <class C>
class View : public C {
 public:
  using Pointer = decltype(C::data);
  using Item = detail::ItemOf<C>;
  static constexpr bool of_names = std::is_same_v<Item, const char *>;
  using List = std::initializer_list<std::conditional_t<of_names, std::string_view, Item>>;

  View() : C{} {}
  View(const C &view) : C(view) {}
  View(Pointer first, size_t count) : C{first, count} {}
  View(List values) : View(copy_of(values)) {}

  template <class Container, detail::If<detail::holds<Container, Item>() &&
                                        !std::is_same_v<detail::Plain<Container>, View>> = 0>
  View(Container &&values) : C{} {
    if constexpr (can_borrow<Container>()) {
      const auto grid = detail::hold(std::forward<Container>(values)).stored();
      if (!grid.packed()) {
        *this = gather(grid);
      } else {
        *this = View(grid.data, grid.size());
        owner_ = grid.owner;
      }
    } else {
      *this = copy_of(values);
    }
  }

  /// A view that owns a copy of the values.
  template <class Container>
  static View copy_of(const Container &values) {
    if constexpr (of_names) {
      const auto texts = std::make_shared<detail::Texts>();
      detail::each_text(values, [&](std::string_view text) { texts->add(text); });
      texts->finish();
      View view(texts->starts.data(), texts->starts.size());
      view.owner_ = texts;
      return view;
    } else if constexpr (detail::has<detail::Addressed, Container>) {
      return gather(detail::locate(values).stored());
    } else {
      std::vector<Item> items;
      for (auto at = std::begin(values); at != std::end(values); ++at) {
        items.push_back(detail::convert<Item>(*at));
      }
      return adopt(std::move(items));
    }
  }

  const detail::Owner &owner() const { return owner_; }

 private:
  template <class Container>
  static constexpr bool can_borrow() {
    using namespace detail;
    if constexpr (has<Addressed, Container>) {
      // A temporary block of a matrix may well be part of a temporary matrix.
      const bool is_part = !std::is_reference_v<Container> && has<EigenPart, Plain<Container>>;
      return std::is_same_v<Addressed<Container>, Item> && !is_part &&
             (!of_names || has<DataField, Plain<Container>>);
    }
    return false;
  }

  template <class T>
  static View gather(const detail::Grid<T> &grid) {
    // The library refuses a null pointer with a length, and names the argument.
    if (!grid.data) return View(nullptr, grid.size());
    std::vector<Item> items;
    items.reserve(grid.size());
    grid.each([&](const T &value) { items.push_back(detail::convert<Item>(value)); });
    return adopt(std::move(items));
  }

  static View adopt(std::vector<Item> items) {
    const auto kept = detail::keep(std::move(items));
    View view(kept.first->data(), kept.first->size());
    view.owner_ = kept.second;
    return view;
  }

  detail::Owner owner_;
};

using Doubles = View<mstat_doubles>;
using Ints = View<mstat_ints>;
using Sizes = View<mstat_sizes>;
using Indices = View<mstat_indices>;
using Rankers = View<mstat_rankers>;
using Criteria = View<mstat_criteria>;
/// Names, from `std::string`, `std::string_view`, `const char *` or R's strings.
using Names = View<mstat_names>;
using Index = mstat_index;

/// A pointer and a length as a container, for numbers of any type.
template <class T>
detail::Span<T> borrow(const T *first, size_t count) {
  return {first, count};
}

}  // namespace markerstat

#endif  // MARKERSTAT_VIEW_HPP
