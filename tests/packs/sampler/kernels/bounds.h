#pragma once

#include <oploom/pack/functor.h>

namespace sampler {

using namespace oploom::pack;

template <class V>
struct Bounds {
  static constexpr bool kKeepsType = true;
  V low = V::highest();
  V high = V::lowest();

  OPLOOM_INLINE void step(V x) { merge({x, x}); }
  OPLOOM_INLINE void merge(const Bounds& other) {
    low = minimum(low, other.low);
    high = maximum(high, other.high);
  }
  OPLOOM_INLINE Pair<V, V> finish() const { return {low, high}; }
};

}  // namespace sampler
