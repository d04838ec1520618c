#include <signal_ops/kernels.h>

#include "kernels/window_mean.h"

namespace signal_ops {

TensorSpec meta::moving_average(const Tensor& self, int64_t window) {
  if (self.dim() == 0 || window < 1 || window > self.size(-1)) {
    fail<ValueError>("expected a window that fits the last dim of {}, but got {}", self.sizes(),
                     window);
  }
  TensorSpec spec(self.sizes(), self.dtype());
  spec.sizes.back() -= window - 1;
  return spec;
}

void cpu::moving_average(const Context& context, const Tensor& self, int64_t window, Tensor& out) {
  const Tensor dense = context.contiguous(self);
  const int64_t length = self.size(-1);
  with_dtype<kFloats>(self.dtype(), [&]<class T>() {
    const T* x = dense.data<T>();
    T* means = out.mutable_data<T>();
    parallel_for(out.numel(), grain_for(window), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) means[i] = window_mean(x, length, window, i);
    });
  });
}

}  // namespace signal_ops
