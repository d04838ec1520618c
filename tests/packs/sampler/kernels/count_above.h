#pragma once

#include <oploom/pack/functor.h>

namespace sampler {

template <class V>
struct CountAbove {
  V count = 0;

  OPLOOM_INLINE void step(V x, oploom::pack::Parameter level) {
    count += select(x > level.value, V(1), 0);
  }
  OPLOOM_INLINE void merge(const CountAbove& other) { count += other.count; }
  OPLOOM_INLINE V finish() const { return count; }
};

}  // namespace sampler
