#include <oploom/pack/cuda.h>
#include <signal_ops/kernels.h>

#include "kernels/window_mean.h"

namespace signal_ops {
namespace {

template <class T>
__global__ void average(const T* x, int64_t length, int64_t window, T* means, int64_t count) {
  for (int64_t i = grid_thread(); i < count; i += grid_threads()) {
    means[i] = window_mean(x, length, window, i);
  }
}

}  // namespace

void cuda::moving_average(const Context& context, const Tensor& self, int64_t window, Tensor& out) {
  const Tensor dense = context.contiguous(self);
  with_dtype<kFloats>(self.dtype(), [&]<class T>() {
    launch(average<T>, grid_for(out.numel()), dense.data<T>(), self.size(-1), window,
           out.mutable_data<T>(), out.numel());
  });
}

}  // namespace signal_ops
