// New tensors with another's dtype and device.

#include "generated/decomposition_kernels.h"
#include "oploom/ops.h"

namespace oploom {

Tensor decomposition::new_empty(const Tensor& self, IntList size, std::optional<ScalarType> dtype,
                                std::optional<Device> device) {
  return empty(size, dtype.value_or(self.dtype()), device.value_or(self.device()));
}

Tensor decomposition::new_full(const Tensor& self, IntList size, Scalar fill_value,
                               std::optional<ScalarType> dtype, std::optional<Device> device) {
  return full(size, fill_value, dtype.value_or(self.dtype()), device.value_or(self.device()));
}

Tensor decomposition::new_zeros(const Tensor& self, IntList size, std::optional<ScalarType> dtype,
                                std::optional<Device> device) {
  return decomposition::new_full(self, size, 0, dtype, device);
}

Tensor decomposition::new_ones(const Tensor& self, IntList size, std::optional<ScalarType> dtype,
                               std::optional<Device> device) {
  return decomposition::new_full(self, size, 1, dtype, device);
}

}  // namespace oploom
