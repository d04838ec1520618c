#pragma once
#include <signal_ops/kernels.h>

namespace signal_ops {

/// Element `i` of the result, for either backend. The rows of `x` are `length` long.
template <class T>
OPLOOM_INLINE T window_mean(const T* x, int64_t length, int64_t window, int64_t i) {
  const int64_t means = length - window + 1;
  const T* first = x + i / means * length + i % means;
  double total = 0;
  for (int64_t k = 0; k < window; ++k) total += convert<double>(first[k]);
  return convert<T>(total / static_cast<double>(window));
}

}  // namespace signal_ops
