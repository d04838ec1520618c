#pragma once

#include <oploom/pack/functor.h>

namespace sampler {

struct Logistic {
  template <class V>
  OPLOOM_INLINE V operator()(V x) const {
    return sigmoid(x);
  }
};

}  // namespace sampler
