#pragma once

#include "kernels/math/reducers/min.h"

namespace oploom::math {

/// For floats, the least of the negated elements, since Min has the quicker step.
template <class V>
struct Max {
  static constexpr bool kKeepsType = true;

  V best = V::kIsFloat ? V::highest() : V::lowest();

  OPLOOM_INLINE void step(V x) { merge({V::kIsFloat ? -x : x}); }
  OPLOOM_INLINE void merge(const Max& other) {
    if constexpr (V::kIsFloat) {
      Min<V> least{best};
      least.step(other.best);
      best = least.best;
    } else {
      best = maximum(best, other.best);
    }
  }
  OPLOOM_INLINE V finish() const { return V::kIsFloat ? maximum(-best, -best) : best; }
};

}  // namespace oploom::math
