#pragma once
#include <oploom/pack/functor.h>

namespace signal_ops {
struct SoftThreshold {
  template <class V>
  OPLOOM_INLINE V operator()(V x, V level) const {
    return copysign(at_least(abs(x) - level, 0), x);
  }
};
}  // namespace signal_ops
