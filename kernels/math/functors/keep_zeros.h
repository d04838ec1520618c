#pragma once

#include "kernels/math/vec.h"

namespace oploom::math {

struct KeepZeros {
  template <class V>
  OPLOOM_INLINE V operator()(V x, V gradient) const {
    return select(is_nan(x) & (gradient == 0), 0, x);
  }
};

}  // namespace oploom::math
