#pragma once

#include <oploom/pack/functor.h>

namespace sampler {

using namespace oploom::pack;

struct Vocabulary {
  template <class V>
  OPLOOM_INLINE V operator()(V x) const {
    using T = typename V::Lane;
    const V exact = abs(x) + at_least(x, 1) + at_most(x, 1) + ceil(x) + floor(x) + round(x) +
                    trunc(x) + copysign(1, x) + maximum(x, 0) + minimum(x, 0) + mul_add(x, 2, 3) +
                    polynomial(x, 1, 0, -1);
    const V rounded = atan(x) + atan2(x, 2) + cos(x) + erf(x) + exp(x) + expm1(x) + log(1 + x * x) +
                      log1p(x * x) + pow(abs(x), 1.5) + sigmoid(x) + sin(x) + sqrt(abs(x)) +
                      tan(x / 4) + tanh(x);
    const V by_lane = from_lanes<V>([&](int i) { return std::cosh(x[i]); });
    return select(is_nan(x), V::nan(), exact + rounded + cast<T>(cast<int64_t>(x)) + by_lane);
  }
};

}  // namespace sampler
