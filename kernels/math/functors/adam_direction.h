#pragma once

#include "kernels/math/vec.h"

namespace oploom::math {

struct AdamDirection {
  template <class V>
  OPLOOM_INLINE V operator()(V mean, V square, V mean_weight, V square_weight, V eps) const {
    return mean / mean_weight / (sqrt(square / square_weight) + eps);
  }
};

}  // namespace oploom::math
