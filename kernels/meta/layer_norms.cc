// Shape rules of layer_norm and rms_norm.

#include <algorithm>

#include "generated/shape_rules.h"

namespace oploom {
namespace {

void check_normalized_shape(const Tensor& input, IntList shape) {
  if (shape.empty()) fail<ValueError>("expected normalized_shape to have at least 1 dim");
  const IntList sizes = input.sizes();
  if (shape.size() > sizes.size() || IntList(sizes.end() - shape.size(), shape.size()) != shape) {
    fail<ValueError>("expected the shape of input to end in normalized_shape {}, but it is {}",
                     shape, sizes);
  }
}

void check_parameter(const std::optional<Tensor>& parameter, IntList shape, const char* argument) {
  if (!parameter || parameter->sizes() == shape) return;
  fail<ValueError>("expected {} to have shape {}, but got {}", argument, shape, parameter->sizes());
}

/// Returns the dtype of the weight and the bias, which may be float32 beside a 16-bit input.
ScalarType check_layer_norm(const Tensor& input, IntList shape, const std::optional<Tensor>& weight,
                            const std::optional<Tensor>& bias) {
  check_dtype(input.dtype(), kFloats, "input");
  check_normalized_shape(input, shape);
  check_parameter(weight, shape, "weight");
  check_parameter(bias, shape, "bias");
  const DTypeSet allowed = dtype_set(input.dtype(), compute_dtype(input.dtype()));
  if (weight) check_dtype(weight->dtype(), allowed, "weight");
  if (bias) check_dtype(bias->dtype(), weight ? dtype_set(weight->dtype()) : allowed, "bias");
  return weight ? weight->dtype() : bias ? bias->dtype() : input.dtype();
}

}  // namespace

TensorSpec meta::layer_norm(const Tensor& input, IntList normalized_shape,
                            const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
                            double /*eps*/, bool /*cudnn_enable*/) {
  check_layer_norm(input, normalized_shape, weight, bias);
  return {input.sizes(), input.dtype()};
}

TensorSpecs<3> meta::native_layer_norm(const Tensor& input, IntList normalized_shape,
                                       const std::optional<Tensor>& weight,
                                       const std::optional<Tensor>& bias, double /*eps*/) {
  TensorSpec statistic(input.sizes(), check_layer_norm(input, normalized_shape, weight, bias));
  std::fill(statistic.sizes.end() - normalized_shape.size(), statistic.sizes.end(), 1);
  return {TensorSpec(input.sizes(), input.dtype()), statistic, statistic};
}

TensorSpec meta::rms_norm(const Tensor& input, IntList normalized_shape,
                          const std::optional<Tensor>& weight, std::optional<double> /*eps*/) {
  check_normalized_shape(input, normalized_shape);
  check_parameter(weight, normalized_shape, "weight");
  return {input.sizes(), input.dtype()};
}

}  // namespace oploom
