#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>

namespace oploom {

/// A borrowed, read-only run of elements. Unlike std::span it binds to `{2, 3}` and to a single
/// value, so it suits parameters. It must not outlive what it was made from.
template <class T>
class ArrayRef {
 public:
  constexpr ArrayRef() = default;
  template <std::same_as<T> U>  // A template, so that `{0, 2}` is never a null pointer and a size.
  constexpr ArrayRef(const U* data, size_t size) : data_(data), size_(size) {}
  constexpr ArrayRef(const T& single) : data_(&single), size_(1) {}
  /// `true` is never the list {1}.
  ArrayRef(std::same_as<bool> auto single) requires(std::same_as<T, int64_t>) = delete;
  constexpr ArrayRef(const std::initializer_list<T>& list) : ArrayRef(list.begin(), list.size()) {}
  template <class Container>
  requires std::convertible_to<decltype(std::declval<const Container&>().data()), const T*>
  constexpr ArrayRef(const Container& all) : data_(all.data()), size_(all.size()) {}

  constexpr const T* data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr bool empty() const { return size_ == 0; }
  constexpr const T* begin() const { return data_; }
  constexpr const T* end() const { return data_ + size_; }
  constexpr const T& operator[](size_t i) const { return data_[i]; }

  friend constexpr bool operator==(ArrayRef a, ArrayRef b) {
    if (a.size_ != b.size_) return false;
    for (size_t i = 0; i < a.size_; ++i) {
      if (a[i] != b[i]) return false;
    }
    return true;
  }

 private:
  const T* data_ = nullptr;
  size_t size_ = 0;
};

using IntList = ArrayRef<int64_t>;

namespace detail {
/// A list that lives for ever.
template <class T, T... Items>
inline constexpr std::array<T, sizeof...(Items)> kList{Items...};

/// As the first member of a struct, it keeps braces without names, such as `{0, 1}`, from fitting.
struct ByName {
  constexpr ByName() {}  // NOLINT(modernize-use-equals-default): it must not be an aggregate.
};
/// `{}` fits this better than it fits any class.
enum class NoItems : uint8_t {};
}  // namespace detail

/// An IntList or nothing. std::optional<IntList> would not bind to `{0, 2}` or to `1`.
class OptionalIntList {
 public:
  constexpr OptionalIntList(std::nullopt_t /*none*/) {}
  constexpr OptionalIntList(const int64_t& single) : list_(single), present_(true) {}
  OptionalIntList(std::same_as<bool> auto single) = delete;
  constexpr OptionalIntList(const std::initializer_list<int64_t>& list)
      : list_(list), present_(true) {}
  template <class Container>
  requires std::convertible_to<decltype(std::declval<const Container&>().data()), const int64_t*>
  constexpr OptionalIntList(const Container& all) : list_(all), present_(true) {}

  constexpr explicit operator bool() const { return present_; }
  /// The list, which is empty when there is none.
  constexpr IntList operator*() const { return list_; }

 private:
  IntList list_;
  bool present_ = false;
};

}  // namespace oploom
