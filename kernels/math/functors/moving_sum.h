#pragma once

#include "kernels/math/vec.h"

namespace oploom::math {

struct MovingSum {
  template <class V>
  OPLOOM_INLINE V operator()(V sum, V x, V factor, V decay, V weight) const {
    return decay * sum + weight * x * factor;
  }
};

}  // namespace oploom::math
