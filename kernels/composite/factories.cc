// The factories that are a fill, or a few calls of other ops.

#include "core/context.h"
#include "generated/composite_kernels.h"
#include "oploom/ops.h"

namespace oploom {

void composite::empty(const Context& /*context*/, IntList /*size*/,
                      std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                      Tensor& /*out*/) {}

void composite::empty(const Context& /*context*/, IntList /*size*/, IntList /*stride*/,
                      std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                      Tensor& /*out*/) {}

void composite::zeros(const Context& /*context*/, IntList /*size*/,
                      std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                      Tensor& out) {
  fill_elements(out, 0);
}

void composite::ones(const Context& /*context*/, IntList /*size*/,
                     std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                     Tensor& out) {
  fill_elements(out, 1);
}

void composite::full(const Context& /*context*/, IntList /*size*/, Scalar fill_value,
                     std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                     Tensor& out) {
  fill_elements(out, fill_value);
}

void composite::empty_like(const Context& /*context*/, const Tensor& /*self*/,
                           std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                           Tensor& /*out*/) {}

void composite::zeros_like(const Context& /*context*/, const Tensor& /*self*/,
                           std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                           Tensor& out) {
  fill_elements(out, 0);
}

void composite::ones_like(const Context& /*context*/, const Tensor& /*self*/,
                          std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                          Tensor& out) {
  fill_elements(out, 1);
}

void composite::full_like(const Context& /*context*/, const Tensor& /*self*/, Scalar fill_value,
                          std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                          Tensor& out) {
  fill_elements(out, fill_value);
}

void composite::scalar_tensor(const Context& /*context*/, Scalar s,
                              std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                              Tensor& out) {
  fill_elements(out, s);
}

void composite::eye(const Context& /*context*/, int64_t n, int64_t m,
                    std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                    Tensor& out) {
  fill_elements(out, 0);
  fill_elements(strided_view(out, {std::min(n, m)}, {m + 1}), 1);
}

void composite::eye(const Context& context, int64_t n, std::optional<ScalarType> dtype,
                    std::optional<Device> device, Tensor& out) {
  eye(context, n, n, dtype, device, out);
}

void composite::arange(const Context& /*context*/, Scalar end, std::optional<ScalarType> /*dtype*/,
                       std::optional<Device> /*device*/, Tensor& out) {
  arange_out(out, 0, end, 1, out.dtype(), out.device());
}

void composite::arange(const Context& /*context*/, Scalar start, Scalar end,
                       std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                       Tensor& out) {
  arange_out(out, start, end, 1, out.dtype(), out.device());
}

void composite::rand_like(const Context& /*context*/, const Tensor& /*self*/,
                          std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                          Tensor& out) {
  rand_out(out, out.sizes(), out.dtype(), out.device());
}

void composite::randn_like(const Context& /*context*/, const Tensor& /*self*/,
                           std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                           Tensor& out) {
  randn_out(out, out.sizes(), out.dtype(), out.device());
}

void composite::randint(const Context& /*context*/, int64_t high, IntList size,
                        std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                        Tensor& out) {
  randint_out(out, 0, high, size, out.dtype(), out.device());
}

}  // namespace oploom
