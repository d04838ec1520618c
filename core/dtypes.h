#pragma once

// Going between dtypes, sets of them, and their C++ types.

#include <string>
#include <type_traits>

#include "oploom/scalar_type.h"

namespace oploom {

inline constexpr int kScalarTypeCount = 10;

/// One bit for each ScalarType.
using DTypeSet = uint16_t;

template <class... DTypes>
constexpr DTypeSet dtype_set(DTypes... dtypes) {
  return static_cast<DTypeSet>((0 | ... | (1 << static_cast<int>(dtypes))));
}

inline constexpr DTypeSet kIntegers = dtype_set(kUInt8, kInt8, kInt16, kInt32, kInt64);
inline constexpr DTypeSet kFloats = dtype_set(kFloat16, kBFloat16, kFloat32, kFloat64);
inline constexpr DTypeSet kNumbers = kIntegers | kFloats;
inline constexpr DTypeSet kAllDTypes = kNumbers | dtype_set(kBool);

constexpr bool contains(DTypeSet set, ScalarType dtype) { return (set & dtype_set(dtype)) != 0; }

/// Throws TypeError, naming the argument, unless `dtype` is in `allowed`.
OPLOOM_API void check_dtype(ScalarType dtype, DTypeSet allowed, const char* argument);

constexpr bool is_16_bit_float(ScalarType dtype) { return dtype == kFloat16 || dtype == kBFloat16; }

/// The dtype that arithmetic on `dtype` is done in.
constexpr ScalarType compute_dtype(ScalarType dtype) {
  return is_16_bit_float(dtype) ? kFloat32 : dtype;
}

/// Calls `visitor.operator()<T>()` with the C++ type of `dtype`.
template <class Visitor>
constexpr decltype(auto) visit_dtype(ScalarType dtype, Visitor&& visitor) {
  switch (dtype) {
    case kBool:
      return visitor.template operator()<bool>();
    case kUInt8:
      return visitor.template operator()<uint8_t>();
    case kInt8:
      return visitor.template operator()<int8_t>();
    case kInt16:
      return visitor.template operator()<int16_t>();
    case kInt32:
      return visitor.template operator()<int32_t>();
    case kInt64:
      return visitor.template operator()<int64_t>();
    case kFloat16:
      return visitor.template operator()<Half>();
    case kBFloat16:
      return visitor.template operator()<BFloat16>();
    case kFloat32:
      return visitor.template operator()<float>();
    default:
      return visitor.template operator()<double>();
  }
}

/// Calls `visitor.operator()<T>()` for the C++ type of every dtype.
template <class Visitor>
constexpr void for_each_dtype(Visitor&& visitor) {
  for (int i = 0; i < kScalarTypeCount; ++i) visit_dtype(static_cast<ScalarType>(i), visitor);
}

/// The unsigned integer of `Bytes` bytes.
template <size_t Bytes>
using Unsigned = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

template <size_t Bytes>
using Signed = std::make_signed_t<Unsigned<Bytes>>;

/// Calls `visitor.operator()<U>()` with the unsigned integer of that many bytes.
template <class Visitor>
constexpr decltype(auto) visit_width(int64_t bytes, Visitor&& visitor) {
  switch (bytes) {
    case 1:
      return visitor.template operator()<uint8_t>();
    case 2:
      return visitor.template operator()<uint16_t>();
    case 4:
      return visitor.template operator()<uint32_t>();
    default:
      return visitor.template operator()<uint64_t>();
  }
}

}  // namespace oploom
