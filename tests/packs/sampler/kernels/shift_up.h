#pragma once

#include <oploom/pack/functor.h>

namespace sampler {

struct ShiftUp {
  template <class V>
  OPLOOM_INLINE V operator()(V x, oploom::pack::MaskOf<V> only, V by) const {
    return select(only, x + by, x);
  }
};

}  // namespace sampler
