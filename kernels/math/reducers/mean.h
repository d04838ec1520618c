#pragma once

#include "kernels/math/reducers/sum.h"

namespace oploom::math {

template <class V>
struct MeanOfNarrowFloats : Sum<V> {
  OPLOOM_INLINE V finish(int64_t count) const { return this->total / count; }
};

template <class V>
struct Mean {
  /// A float64 sum of those cannot overflow.
  using ForNarrowFloats = MeanOfNarrowFloats<V>;

  static constexpr double kShrink = 0x1p-64;

  V total = 0;
  /// The same sum scaled down, which stays finite when that of huge float64 values does not.
  V shrunk = 0;

  OPLOOM_INLINE void step(V x) {
    total += x;
    shrunk = mul_add(x, kShrink, shrunk);
  }
  OPLOOM_INLINE void merge(const Mean& other) {
    total += other.total;
    shrunk += other.shrunk;
  }
  OPLOOM_INLINE V finish(int64_t count) const {
    if (in_every_lane(abs(total) < V::highest())) return total / count;
    // Rounding must not carry a finite mean past the largest float.
    const V limit = std::numeric_limits<double>::max() * kShrink;
    const V small = shrunk / count;
    const V bounded =
        select((abs(small) > limit) & (abs(small) < V::highest()), copysign(limit, small), small);
    return select(abs(total) < V::highest(), total / count, bounded / kShrink);
  }
};

}  // namespace oploom::math
