// Options and results: C structs whose arrays and nested structs own their memory.

#ifndef MARKERSTAT_OWNED_HPP
#define MARKERSTAT_OWNED_HPP

#include "view.hpp"

namespace markerstat {

/// An array in a struct. It reads and writes the C field that it hides, so the struct stays valid
/// for C. A copy stands alone, and keeps the values alive.
template <class C, bool copies = true>
class Field {
  C alone_{};
  C &view_;
  detail::Owner owner_;

 public:
  using value_type = detail::ItemOf<C>;
  decltype(C::data) &data = view_.data;
  size_t &len = view_.len;

  Field() : view_(alone_) {}
  explicit Field(C *field, detail::Owner owner = {}) : view_(*field), owner_(std::move(owner)) {}
  Field(const Field &other) : alone_(other.view_), view_(alone_), owner_(other.owner_) {}

  Field &operator=(const Field &other) { return set(other.view_, other.owner_); }
  Field &operator=(typename View<C>::List values) { return *this = View<C>(values); }
  Field &operator=(const View<C> &values) {
    const View<C> own = copies && values.data ? View<C>::copy_of(values) : values;
    return set(own, own.owner());
  }

  operator const C &() const { return view_; }
  const value_type *begin() const { return data; }
  const value_type *end() const { return data + len; }
  size_t size() const { return len; }
  bool empty() const { return len == 0; }
  const value_type &operator[](size_t index) const { return data[index]; }
  const detail::Owner &owner() const { return owner_; }

 private:
  Field &set(const C &view, const detail::Owner &owner) {
    view_ = view;
    owner_ = owner;
    return *this;
  }
};

namespace detail {

/// An array in an input, which borrows a variable as its constructor would.
template <class C>
using Input = Field<C, false>;

template <class C>
using SizeField = If<std::is_same_v<decltype(C::size), size_t>>;

/// A C struct with what keeps its memory alive.
template <class C>
class Record : public C {
 public:
  Record() : C{} {}
  Record(const C &value, Owner owner) : C(value), owner_(std::move(owner)) {
    // A later library's struct is longer, but this copy has only the fields that this header knows.
    if constexpr (has<SizeField, C>) {
      if (offsetof(C, size) == 0 && this->size > sizeof(C)) this->size = sizeof(C);
    }
  }
  /// Takes over a result of the C interface.
  explicit Record(const C *result) : Record(*result, Owner(result, mstat_free)) {}

  const Owner &owner() const { return owner_; }

 protected:
  C &c() { return *this; }

 private:
  Owner owner_;
};

}  // namespace detail

/// A C struct as a regular value. generated.hpp specialises it for each struct that has options'
/// defaults or holds pointers.
template <class C>
struct Owned : detail::Record<C> {
  using detail::Record<C>::Record;
};

template <class C>
using Result = Owned<C>;

/// A struct in a struct, which acts as a pointer and may be null. It keeps a copy of a value that
/// is assigned to it, and borrows what an address points to.
template <class C>
class Nested {
 public:
  Nested() : pointer_(alone_) {}
  Nested(const C **field, const detail::Owner &owner) : pointer_(*field) {
    if (pointer_) adopt(new Owned<C>(*pointer_, owner));
  }
  Nested(const Nested &other) : alone_(other.pointer_), pointer_(alone_), value_(other.value_) {}

  Nested &operator=(const Nested &other) {
    pointer_ = other.pointer_;
    value_ = other.value_;
    return *this;
  }

  Nested &operator=(const Owned<C> &value) { return adopt(new Owned<C>(value)); }

  template <class T, detail::If<std::is_base_of_v<Owned<C>, T>> = 0>
  Nested &operator=(const T *address) {
    if (address != value_.get()) value_ = Pointer(Pointer(), address);
    pointer_ = address;
    return *this;
  }

  Nested &operator=(const C *address) {
    if (address == pointer_) return *this;
    adopt(address ? new Owned<C>(*address, nullptr) : nullptr);
    pointer_ = address;
    return *this;
  }

  operator const C *() const { return pointer_; }
  const Owned<C> &operator*() const & { return *operator->(); }
  Owned<C> operator*() const && { return *operator->(); }
  const Owned<C> *operator->() const {
    if (!value_) detail::refuse("", "a nested struct that is null was read");
    return value_.get();
  }

 private:
  using Pointer = std::shared_ptr<const Owned<C>>;

  Nested &adopt(const Owned<C> *value) {
    value_.reset(value);
    pointer_ = value;
    return *this;
  }

  const C *alone_ = nullptr;
  const C *&pointer_;
  Pointer value_;
};

}  // namespace markerstat

#endif  // MARKERSTAT_OWNED_HPP
