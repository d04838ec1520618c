// layer_norm and rms_norm.

#include <limits>

#include "kernels/shared/lines.h"

OPLOOM_DECLARE_LINE_KERNEL(kLayerNorm)
OPLOOM_DECLARE_LINE_KERNEL(kRmsNorm)

namespace oploom {
namespace {

void normalise(const Context& context, const backend::LineKernel& kernel, const Tensor& input,
               IntList shape, const Tensor& out, const LineArguments& arguments) {
  const int64_t begin = input.dim() - static_cast<int64_t>(shape.size());
  backend::map_lines(context, kernel, input, begin, input.dim(), out, arguments);
}

}  // namespace

void backend::layer_norm(const Context& context, const Tensor& input, IntList normalized_shape,
                         const std::optional<Tensor>& weight, const std::optional<Tensor>& bias,
                         double eps, bool /*cudnn_enable*/, Tensor& out) {
  normalise(context, kLayerNorm, input, normalized_shape, out,
            {eps, address_of(weight), address_of(bias)});
}

void backend::native_layer_norm(const Context& context, const Tensor& input,
                                IntList normalized_shape, const std::optional<Tensor>& weight,
                                const std::optional<Tensor>& bias, double eps, Tensor& out,
                                Tensor& mean, Tensor& inverse_deviation) {
  if (out.numel() == 0 && mean.numel() > 0) {
    fill_elements(mean, 0);
    fill_elements(inverse_deviation, std::numeric_limits<double>::quiet_NaN());
  }
  normalise(context, kLayerNorm, input, normalized_shape, out,
            {eps, address_of(weight), address_of(bias), {&mean, &inverse_deviation}});
}

void backend::rms_norm(const Context& context, const Tensor& input, IntList normalized_shape,
                       const std::optional<Tensor>& weight, std::optional<double> eps,
                       Tensor& out) {
  normalise(context, kRmsNorm, input, normalized_shape, out,
            {eps.value_or(default_norm_epsilon(input.dtype())), address_of(weight)});
}

}  // namespace oploom
