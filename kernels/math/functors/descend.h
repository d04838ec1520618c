#pragma once

#include "kernels/math/vec.h"

namespace oploom::math {

struct Descend {
  template <class V>
  OPLOOM_INLINE V operator()(V x, V direction, V rate, V decay) const {
    return x - rate * (direction + decay * x);
  }
};

}  // namespace oploom::math
