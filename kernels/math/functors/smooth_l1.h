#pragma once

#include "kernels/math/vec.h"

namespace oploom::math {

struct SmoothL1 {
  template <class V>
  OPLOOM_INLINE V operator()(V x, V target, V beta) const {
    const V error = abs(x - target);
    return select(error < beta, error * error / (beta * 2), error - beta / 2);
  }
};

}  // namespace oploom::math
