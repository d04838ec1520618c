// Shape rules of softmax and log_softmax.

#include "generated/shape_rules.h"

namespace oploom {

TensorSpec meta::softmax(const Tensor& self, int64_t dim, std::optional<ScalarType> dtype) {
  wrap_dim(dim, self.dim());
  const ScalarType result = dtype.value_or(self.dtype());
  check_dtype(result, kFloats, dtype ? "dtype" : "self");
  return {self.sizes(), result};
}

TensorSpec meta::softmax(const Tensor& self, int64_t dim, bool half_to_float) {
  if (!half_to_float) return meta::softmax(self, dim, std::nullopt);
  check_dtype(self.dtype(), dtype_set(kFloat16, kBFloat16), "self");
  return meta::softmax(self, dim, kFloat32);
}

}  // namespace oploom
