// Choices, such as a ranker or a metric, as types that can be stored, printed and parsed.

#ifndef MARKERSTAT_CHOICE_HPP
#define MARKERSTAT_CHOICE_HPP

#include <iosfwd>
#include <string_view>

#include "containers.hpp"

namespace markerstat {
namespace detail {

/// generated.hpp gives it `texts` for each enum of the C interface.
template <class C>
struct Spelling {};

/// The base of each choice. It converts to and from its C enum, and no other.
template <class C>
class Choice {
 public:
  constexpr Choice(C value = C()) : value_(value) {}
  constexpr operator C() const { return value_; }

  /// The choice that `to_string` spells so.
  static C parse(std::string_view text) {
    std::string known;
    int code = 0;
    for (const char *spelling : Spelling<C>::texts) {
      if (text == spelling) return C(code);
      known += (code++ ? ", " : "") + std::string(spelling);
    }
    refuse("", '"' + std::string(text) + "\" is not one of " + known);
  }

 private:
  C value_;
};

template <class C>
auto enum_of(const C &) -> decltype(void(Spelling<C>::texts), C());
template <class C>
C enum_of(const Choice<C> &);
/// The C enum of a choice, or of such an enum itself.
template <class T>
using EnumOf = decltype(detail::enum_of(some<T>()));

template <class A, class B>
using IfMixed = If<!std::is_same_v<EnumOf<A>, EnumOf<B>>>;

}  // namespace detail

/// A choice's name, as in R and Rust.
template <class T, class C = detail::EnumOf<T>>
std::string to_string(const T &choice) {
  const auto &texts = detail::Spelling<C>::texts;
  const int code = C(choice);
  // A later library may return a constant that this header lacks.
  return size_t(code) < std::size(texts) ? texts[code] : std::to_string(code);
}

namespace operators {

template <class Traits, class T, class = detail::EnumOf<T>>
std::basic_ostream<char, Traits> &operator<<(std::basic_ostream<char, Traits> &out,
                                             const T &choice) {
  return out << markerstat::to_string(choice);
}

template <class A, class B, detail::IfMixed<A, B> = 0>
bool operator==(const A &, const B &) = delete;
template <class A, class B, detail::IfMixed<A, B> = 0>
bool operator!=(const A &, const B &) = delete;

}  // namespace operators

using operators::operator<<, operators::operator==, operators::operator!=;

}  // namespace markerstat

// The C enums are global, so this is where their operators are looked for.
using markerstat::operator<<, markerstat::operator==, markerstat::operator!=;

#endif  // MARKERSTAT_CHOICE_HPP
