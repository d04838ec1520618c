#include <oploom/ops.h>
#include <sampler/kernels.h>
#include <sampler/ops.h>

namespace sampler {

Tensor cpu::reversed(const Tensor& constant) { return oploom::flip(constant, 0); }

void cpu::weigh(const Context& context, const Tensor& self, const Tensor& weights, Tensor& out) {
  const bool is_packed = context.packed().defined();
  const Tensor rows = context.contiguous(self);
  const Tensor factors = context.contiguous(is_packed ? context.packed() : weights);
  const int64_t length = weights.numel();
  with_dtype<kFloats>(self.dtype(), [&]<class T>() {
    using Number = ComputeType<T>;
    const T* x = rows.data<T>();
    const T* by = factors.data<T>();
    T* y = out.mutable_data<T>();
    parallel_for(out.numel(), grain_for(1), [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        const int64_t k = is_packed ? i % length : length - 1 - i % length;
        y[i] = convert<T>(convert<Number>(x[i]) * convert<Number>(by[k]));
      }
    });
  });
}

void cpu::positives(const Context& context, const Tensor& self, Tensor& out) {
  const Tensor dense = context.contiguous(self);
  with_dtype<kNumbers>(self.dtype(), [&]<class T>() {
    const T* x = dense.data<T>();
    const Scratch<T> found = context.scratch<T>(self.numel());
    int64_t count = 0;
    for (int64_t i = 0; i < self.numel(); ++i) {
      if (convert<double>(x[i]) > 0) found[count++] = x[i];
    }
    out = context.result({count}, dtype_of<T>());
    T* y = out.mutable_data<T>();
    for (int64_t i = 0; i < count; ++i) y[i] = found[i];
  });
}

void cpu::countdown(const Context& context, int64_t start, std::optional<ScalarType> /*dtype*/,
                    std::optional<Device> /*device*/, Tensor& out) {
  const Tensor numbers = context.temporary({start}, kInt64);
  fill_elements(numbers, start);
  for (int64_t i = 0; i < start; ++i) numbers.mutable_data<int64_t>()[i] -= i;
  copy_elements(out, numbers);
}

void composite::shares(const Context& /*context*/, const Tensor& self, int64_t dim, Tensor& out0,
                       Tensor& out1) {
  oploom::div_out(out0, self, oploom::sum(self, dim, true));
  sampler::cumsum_out(out1, self, dim);
}

}  // namespace sampler
