#pragma once

// For float32, a plain formula in float64 is both faster and more exact than a library's careful
// one. CUDA, where float64 is the slower, keeps to its library.

#include <utility>

#include "kernels/math/vec.h"

namespace oploom::math {

template <class V>
inline constexpr bool kGoesThroughDouble = (V::kLanes > 1) && FloatFormat<V>::kSingle;

/// `formula` of the operands as float64, half a register at a time, rounded once.
template <class Formula, class V, class... More>
OPLOOM_INLINE V in_double(const Formula& formula, V x, More... more);

#ifndef __CUDACC__
template <int First, class V, int... I>
OPLOOM_INLINE auto widened_lanes(V v, std::integer_sequence<int, I...> /*lanes*/) {
  return cast<double>(
      Vec<float, sizeof...(I)>::of(__builtin_shufflevector(v.raw, v.raw, (First + I)...)));
}

template <class Half, int... I>
OPLOOM_INLINE auto joined(Half low, Half high, std::integer_sequence<int, I...> /*lanes*/) {
  return Vec<float, sizeof...(I)>::of(__builtin_shufflevector(low.raw, high.raw, I...));
}

template <class Formula, class V, class... More>
OPLOOM_INLINE V in_double(const Formula& formula, V x, More... more) {
  constexpr int kHalf = V::kLanes / 2;
  const std::make_integer_sequence<int, kHalf> half;
  return joined(
      cast<float>(formula(widened_lanes<0>(x, half), widened_lanes<0>(more, half)...)),
      cast<float>(formula(widened_lanes<kHalf>(x, half), widened_lanes<kHalf>(more, half)...)),
      std::make_integer_sequence<int, V::kLanes>());
}
#endif

}  // namespace oploom::math
