#pragma once

#include <cstdint>
#include <iosfwd>
#include <optional>
#include <string_view>
#include <type_traits>

#include "oploom/export.h"
#include "oploom/half.h"

namespace oploom {

/// The dtype of a tensor's elements.
enum class ScalarType : uint8_t {
  Bool,
  UInt8,
  Int8,
  Int16,
  Int32,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
};

inline constexpr ScalarType kBool = ScalarType::Bool;
inline constexpr ScalarType kUInt8 = ScalarType::UInt8;
inline constexpr ScalarType kInt8 = ScalarType::Int8;
inline constexpr ScalarType kInt16 = ScalarType::Int16;
inline constexpr ScalarType kInt32 = ScalarType::Int32;
inline constexpr ScalarType kInt64 = ScalarType::Int64;
inline constexpr ScalarType kFloat16 = ScalarType::Float16;
inline constexpr ScalarType kBFloat16 = ScalarType::BFloat16;
inline constexpr ScalarType kFloat32 = ScalarType::Float32;
inline constexpr ScalarType kFloat64 = ScalarType::Float64;

constexpr bool is_floating(ScalarType dtype) { return dtype >= kFloat16; }

/// Bytes per element.
constexpr int64_t item_size(ScalarType dtype) {
  return static_cast<int64_t>((0x8422842111ULL >> (4 * static_cast<int>(dtype))) & 15);
}

/// The dtype whose elements are the C++ type T.
template <class T>
constexpr ScalarType dtype_of() {
  if constexpr (std::is_same_v<T, bool>) {
    return kBool;
  } else if constexpr (std::is_same_v<T, uint8_t>) {
    return kUInt8;
  } else if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
    return sizeof(T) == 1 ? kInt8 : sizeof(T) == 2 ? kInt16 : sizeof(T) == 4 ? kInt32 : kInt64;
  } else if constexpr (std::is_same_v<T, Half>) {
    return kFloat16;
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return kBFloat16;
  } else if constexpr (std::is_same_v<T, float>) {
    return kFloat32;
  } else {
    static_assert(std::is_same_v<T, double>, "oploom has no dtype for this C++ type");
    return kFloat64;
  }
}

/// The name that PyTorch gives the dtype, such as "float32".
OPLOOM_API const char* dtype_name(ScalarType dtype);
OPLOOM_API std::optional<ScalarType> parse_dtype(std::string_view name);
OPLOOM_API std::ostream& operator<<(std::ostream& stream, ScalarType dtype);

/// The dtype that two tensors of these dtypes combine to, by PyTorch's rules.
OPLOOM_API ScalarType promote_types(ScalarType a, ScalarType b);

/// Whether a result may be written to `to` unasked: never float to integer, nor number to bool.
constexpr bool can_cast(ScalarType from, ScalarType to) {
  return is_floating(to) || (!is_floating(from) && (to != kBool || from == kBool));
}

}  // namespace oploom
