#pragma once

#include "kernels/math/functors/exp.h"

namespace oploom::math {

/// x * sigmoid(z), for a z of the sign of x, given e = lifted_exp(-|z|).
template <class V>
OPLOOM_INLINE V gated(V x, V e) {
  // The limit keeps -inf from meeting a zero.
  const V above = select(x < 0, at_least(x, -1000) * e, x);
  return above / select(x < 0, kLift + e, mul_add(e, 1 / kLift, 1));
}

struct Silu {
  template <class V>
  OPLOOM_INLINE V operator()(V x) const {
    // Most registers have no lane whose exponential could leave the range.
    const MaskOf<V> in_range = abs(x) < 80;
    const V plain = x / (1 + ExpParts<V>::of(-x).scaled(0));
    if (in_every_lane(in_range)) return plain;
    return select(in_range, plain, gated(x, lifted_exp(-abs(x))));
  }
};

}  // namespace oploom::math
