#pragma once

#include <concepts>
#include <cstdint>

#include "oploom/error.h"
#include "oploom/scalar_type.h"

namespace oploom {

namespace detail {
/// A bool argument that no number converts to, for an op whose other overload takes a number there.
struct Flag {
  explicit constexpr Flag(std::same_as<bool> auto given) : value(given) {}
  bool value;
};
}  // namespace detail

/// A bool, a 64-bit integer or a double, which remembers which of the three it is.
class Scalar {
 public:
  template <std::integral T>
  constexpr Scalar(T value)
      : integer_(static_cast<int64_t>(value)), dtype_(std::same_as<T, bool> ? kBool : kInt64) {
    if (std::is_unsigned_v<T> && integer_ < 0) throw ValueError("a scalar must fit in int64");
  }
  template <std::floating_point T>
  constexpr Scalar(T value) : real_(static_cast<double>(value)), dtype_(kFloat64) {}
  constexpr Scalar(Half value) : Scalar(static_cast<float>(value)) {}
  constexpr Scalar(BFloat16 value) : Scalar(static_cast<float>(value)) {}

  /// kBool, kInt64 or kFloat64.
  constexpr ScalarType dtype() const { return dtype_; }
  constexpr bool is_floating() const { return dtype_ == kFloat64; }

  /// The value as a T. Throws ValueError when it is outside T's range.
  template <class T>
  T to() const {
    T value;
    write_checked(&value, dtype_of<T>());
    return value;
  }

  /// The value where it is exact or merely rounded: int64() is for scalars that are not floating.
  constexpr int64_t int64() const { return integer_; }
  constexpr double float64() const { return is_floating() ? real_ : static_cast<double>(integer_); }

 private:
  OPLOOM_API void write_checked(void* element, ScalarType dtype) const;

  union {
    int64_t integer_;
    double real_;
  };
  ScalarType dtype_;
};

}  // namespace oploom
