#pragma once

#include <oploom/pack/functor.h>

namespace sampler {

/// A built-in reducer has this name too.
template <class V>
struct Sum {
  V total = 0;

  OPLOOM_INLINE void step(V x) { total += x * x; }
  OPLOOM_INLINE void merge(const Sum& other) { total += other.total; }
  OPLOOM_INLINE V finish() const { return total; }
};

}  // namespace sampler
