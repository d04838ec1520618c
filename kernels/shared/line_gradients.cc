// The gradients of softmax, log_softmax, layer_norm and rms_norm.

#include "kernels/shared/lines.h"

OPLOOM_DECLARE_LINE_KERNEL(kSoftmaxBackward)
OPLOOM_DECLARE_LINE_KERNEL(kLogSoftmaxBackward)
OPLOOM_DECLARE_LINE_KERNEL(kLayerNormBackward)
OPLOOM_DECLARE_LINE_KERNEL(kRmsNormBackward)

namespace oploom {

void backend::softmax_backward(const Context& context, const Tensor& grad_output,
                               const Tensor& output, int64_t dim, Tensor& out) {
  const Tensor gradient = context.contiguous(grad_output);
  map_lines(context, kSoftmaxBackward, output, dim, out, {.paired = &gradient});
}

void backend::log_softmax_backward(const Context& context, const Tensor& grad_output,
                                   const Tensor& output, int64_t dim, Tensor& out) {
  const Tensor gradient = context.contiguous(grad_output);
  map_lines(context, kLogSoftmaxBackward, output, dim, out, {.paired = &gradient});
}

void backend::layer_norm_backward(const Context& context, const Tensor& grad_output,
                                  const Tensor& input, IntList normalized_shape,
                                  const std::optional<Tensor>& weight, std::optional<double> eps,
                                  bool centred, Tensor& out) {
  const Tensor gradient = context.contiguous(grad_output);
  map_lines(context, centred ? kLayerNormBackward : kRmsNormBackward, input,
            input.dim() - std::ssize(normalized_shape), input.dim(), out,
            {.scalar = eps.value_or(default_norm_epsilon(input.dtype())),
             .weight = address_of(weight),
             .paired = &gradient});
}

}  // namespace oploom
