#pragma once

#include "kernels/cpu/simd/level.h"

namespace oploom::cpu::OPLOOM_LEVEL {

/// Floats that round to the same 16-bit floats as these doubles do: see Note [Rounding once]. Each
/// is rounded to odd at 13 digits, two more than float16 has. A float32 holds that exactly, down to
/// where bfloat16 has only zero.
template <class V>
OPLOOM_INLINE math::Like<float, V> floats_for_narrowing(V x) {
  constexpr uint64_t kDropped = (uint64_t{1} << (53 - 13)) - 1;
  const auto all = math::bits(x);
  return math::cast<float>(math::reinterpret<V>((all | ((all & kDropped) + kDropped)) & ~kDropped));
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
