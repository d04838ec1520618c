#include <oploom/ops.h>
#include <sampler/kernels.h>

namespace sampler {

void meta::not_by_zero(ArrayRef<Arg> args) {
  if (args[2].real() == 0) fail<ValueError>("expected by to be other than {}", args[2].scalar());
}

TensorSpec meta::weigh(const Tensor& self, const Tensor& weights) {
  check_dtype(weights.dtype(), dtype_set(self.dtype()), "weights");
  if (self.dim() == 0 || weights.dim() != 1 || weights.numel() != self.size(-1)) {
    fail<ValueError>("expected weights for a row of {}, but got {}", self.sizes(), weights.sizes());
  }
  Dims sizes(self.sizes());
  broadcast_into(sizes, weights.sizes(), "weights");
  return {sizes, self.dtype()};
}

TensorSpec meta::positives(const Tensor& self) { return {{}, self.dtype()}; }

Tensor meta::every_other(const Tensor& self, int64_t dim) {
  return oploom::slice(self, dim, std::nullopt, std::nullopt, 2);
}

TensorSpec meta::countdown(int64_t start, std::optional<ScalarType> dtype,
                           std::optional<Device> /*device*/) {
  if (start < 0) fail<ValueError>("expected start to be at least 0, but got {}", start);
  return {{start}, dtype.value_or(kInt64)};
}

TensorSpecs<2> meta::shares(const Tensor& self, int64_t dim) {
  wrap_dim(dim, self.dim());
  return {TensorSpec(self.sizes(), self.dtype()), TensorSpec(self.sizes(), self.dtype())};
}

}  // namespace sampler
