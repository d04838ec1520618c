#include <oploom/pack/cuda.h>
#include <sampler/kernels.h>

namespace sampler {
namespace {

template <class T>
__global__ void weigh_rows(const T* x, const T* by, int64_t length, T* y, int64_t count) {
  using Number = ComputeType<T>;
  for (int64_t i = grid_thread(); i < count; i += grid_threads()) {
    y[i] = convert<T>(convert<Number>(x[i]) * convert<Number>(by[length - 1 - i % length]));
  }
}

}  // namespace

void cuda::weigh(const Context& context, const Tensor& self, const Tensor& weights, Tensor& out) {
  const Tensor rows = context.contiguous(self);
  const Tensor factors = context.contiguous(weights);
  with_dtype<kFloats>(self.dtype(), [&]<class T>() {
    const Grid grid = grid_for(out.numel());
    launch(weigh_rows<T>, grid, rows.data<T>(), factors.data<T>(), weights.numel(),
           out.mutable_data<T>(), out.numel());
  });
  check_cuda(cudaStreamSynchronize(current_stream()));
}

}  // namespace sampler
