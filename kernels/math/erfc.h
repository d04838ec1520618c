#pragma once

#include "kernels/math/gelu.h"
#include "kernels/math/in_double.h"
#include "kernels/math/library_functions.h"

namespace oploom::math {

struct Erfc {
  /// For values of float32, whose squares are exact, and whose results vanish before 11.
  struct InDouble {
    template <class V>
    OPLOOM_INLINE V operator()(V x) const {
      const V a = at_most(abs(x), 11);
      const V tail = ExpParts<V>::of(-(a * a)).scaled(1) * scaled_tail(a * 1.4142135623730951);
      return select(x < 0, 2 - tail, tail);
    }
  };

  template <class V>
  OPLOOM_INLINE V operator()(V x) const {
    if constexpr (kGoesThroughDouble<V>) {
      return in_double(InDouble(), x);
    } else {
      return library::erfc(x);
    }
  }
};

}  // namespace oploom::math
