#pragma once

#include "kernels/math/reducer.h"

namespace oploom::math {

template <class V>
struct Min {
  static constexpr bool kKeepsType = true;

  V best = V::highest();

  /// Half the work of `minimum`. One of the two orders gives each operand on a tie or with a NaN,
  /// and the union of their bits is then -0, or some NaN.
  OPLOOM_INLINE void step(V x) {
    if constexpr (V::kIsFloat) {
      best = reinterpret<V>(bits(at_most(best, x)) | bits(at_most(x, best)));
    } else {
      best = minimum(best, x);
    }
  }
  OPLOOM_INLINE void merge(const Min& other) { step(other.best); }
  OPLOOM_INLINE V finish() const { return V::kIsFloat ? minimum(best, best) : best; }
};

}  // namespace oploom::math
