// Shape rules of the convolutions.

#include "kernels/meta/convolution.h"

#include <algorithm>

#include "generated/shape_rules.h"
#include "kernels/meta/channel_norms.h"
#include "kernels/meta/gradients.h"

namespace oploom {
namespace {

using meta::ConvolutionAxis;
using meta::ConvolutionOptions;

int64_t output_channels(const Tensor& input, const Tensor& weight,
                        const ConvolutionOptions& options) {
  const int64_t groups = options.groups;
  const IntList sizes = weight.sizes();
  if (groups < 1 || sizes[0] < groups || sizes[0] % groups != 0) {
    fail<ValueError>("expected groups to divide dim 0 of weight, but got {} and shape {}", groups,
                     sizes);
  }
  const int64_t given = input.sizes()[input.dim() + 1 - weight.dim()];
  const int64_t wanted = options.transposed ? sizes[0] : sizes[1] * groups;
  if (given != wanted) {
    fail<ValueError>(
        "expected the input to have {} channels, for a weight of shape {} in {} "
        "groups, but its shape is {}",
        wanted, sizes, groups, input.sizes());
  }
  return options.transposed ? sizes[1] * groups : sizes[0];
}

int64_t transposed_size(int64_t size, int64_t kernel, const ConvolutionAxis& axis, int64_t extra) {
  if (extra >= std::max(axis.stride, axis.dilation)) {
    fail<ValueError>("expected output_padding to be below stride or dilation, but got {}", extra);
  }
  const double reach = static_cast<double>(size) * static_cast<double>(axis.stride) +
                       static_cast<double>(kernel) * static_cast<double>(axis.dilation);
  if (reach > 0x1p62) fail<ValueError>("the size of the result overflows int64");
  const int64_t result =
      (size - 1) * axis.stride - 2 * axis.padding + (kernel - 1) * axis.dilation + extra + 1;
  if (result < 1) fail<ValueError>("a padding of {} leaves nothing of the result", axis.padding);
  return result;
}

bool pads_to_same_size(const ConvolutionOptions& options) {
  if (!options.named_padding || *options.named_padding == "valid") return false;
  if (*options.named_padding != "same") {
    fail<ValueError>("expected padding 'valid' or 'same', but got '{}'", *options.named_padding);
  }
  if (std::ranges::any_of(options.stride, [](int64_t stride) { return stride != 1; })) {
    fail<ValueError>("expected a stride of 1 with padding 'same', but got {}", options.stride);
  }
  return true;
}

/// `dims` is 0 for an op that takes any number of spatial dims, and needs a batch.
TensorSpec convolved(int64_t dims, const Tensor& input, const Tensor& weight,
                     const std::optional<Tensor>& bias, const ConvolutionOptions& options) {
  const int64_t given = weight.dim() - 2;
  if (dims > 0 ? given != dims : given < 1 || given > meta::kMostSpatialDims) {
    fail<ValueError>("expected weight to have {} dims, but its shape is {}",
                     dims > 0 ? format_text("{}", dims + 2) : "3 to 5", weight.sizes());
  }
  check_dtype(input.dtype(), kFloats, "input");
  check_dtype(weight.dtype(), dtype_set(input.dtype()), "weight");
  meta::check_spatial_rank(input, given, /*needs_batch=*/dims == 0);
  TensorSpec spec(meta::convolution_shape(input, weight, options).result, input.dtype());
  checked_numel(spec.sizes);
  if (bias) {
    check_dtype(bias->dtype(), dtype_set(input.dtype()), "bias");
    const int64_t channels = spec.sizes[input.dim() - 1 - given];
    if (bias->sizes() != IntList(channels)) {
      fail<ValueError>("expected bias to have shape [{}], but got {}", channels, bias->sizes());
    }
  }
  // PyTorch has no channels-last format for one spatial dim.
  spec.channels_last = given > 1 && input.dim() == weight.dim() &&
                       (is_channels_last(input) || is_channels_last(weight));
  return spec;
}

}  // namespace

meta::ConvolutionShape meta::convolution_shape(const Tensor& input, const Tensor& weight,
                                               const ConvolutionOptions& options) {
  const int64_t dims = weight.dim() - 2;
  const PerDim stride = per_dim(options.stride, dims, 1, "stride");
  const PerDim dilation = per_dim(options.dilation, dims, 1, "dilation");
  const PerDim padding =
      options.named_padding ? PerDim{} : per_dim(options.padding, dims, 0, "padding");
  const PerDim extra =
      options.transposed ? per_dim(options.output_padding, dims, 0, "output_padding") : PerDim{};
  const bool keeps_size = pads_to_same_size(options);
  check_not_empty(input, dims);
  check_not_empty(weight, dims);

  ConvolutionShape shape{{}, Dims(input.sizes())};
  int64_t* sizes = shape.result.end() - dims;
  sizes[-1] = output_channels(input, weight, options);
  for (int64_t d = 0; d < dims; ++d) {
    const int64_t kernel = weight.sizes()[d + 2];
    ConvolutionAxis& axis = shape.axes[kMostSpatialDims - dims + d];
    axis = {stride[d], padding[d], dilation[d]};
    if (keeps_size) {
      // An odd element of padding goes at the end.
      axis.padding = (transposed_size(1, kernel, axis, 0) - 1) / 2;
    } else if (options.transposed) {
      sizes[d] = transposed_size(sizes[d], kernel, axis, extra[d]);
    } else {
      sizes[d] = window_count(sizes[d], kernel, axis.stride, 2 * axis.padding, axis.dilation);
    }
  }
  return shape;
}

TensorSpec meta::convolution(const Tensor& input, const Tensor& weight,
                             const std::optional<Tensor>& bias, IntList stride, IntList padding,
                             IntList dilation, bool transposed, IntList output_padding,
                             int64_t groups) {
  return convolved(0, input, weight, bias,
                   {stride, padding, dilation, groups, transposed, output_padding});
}

TensorSpec meta::convolution_batch_norm(const Tensor& input, const Tensor& weight,
                                        const std::optional<Tensor>& bias, IntList stride,
                                        IntList padding, IntList dilation, bool transposed,
                                        IntList output_padding, int64_t groups,
                                        const std::optional<Tensor>& norm_weight,
                                        const std::optional<Tensor>& norm_bias, const Tensor& mean,
                                        const Tensor& variance, double eps) {
  TensorSpec spec = convolution(input, weight, bias, stride, padding, dilation, transposed,
                                output_padding, groups);
  check_channel_parameters(spec.sizes[1], spec.dtype,
                           {address_of(norm_weight), address_of(norm_bias), &mean, &variance}, eps);
  return spec;
}

TensorSpec meta::convolution_weight_backward(const Tensor& grad_output, const Tensor& input,
                                             const Tensor& weight, IntList stride,
                                             OptionalIntList padding, IntList dilation,
                                             bool transposed, IntList output_padding,
                                             int64_t groups) {
  ConvolutionOptions options{stride, {}, dilation, groups, transposed, output_padding};
  if (padding) options.padding = *padding;
  if (!padding && !transposed) options.named_padding = "same";
  const int64_t dims = std::clamp<int64_t>(weight.dim() - 2, 1, kMostSpatialDims);
  check_like(grad_output, convolved(dims, input, weight, std::nullopt, options));
  return {weight.sizes(), weight.dtype()};
}

TensorSpec meta::convolution_input_backward(const Tensor& grad_output, const Tensor& input,
                                            const Tensor& weight, IntList stride,
                                            OptionalIntList padding, IntList dilation,
                                            bool transposed, IntList output_padding,
                                            int64_t groups) {
  convolution_weight_backward(grad_output, input, weight, stride, padding, dilation, transposed,
                              output_padding, groups);
  TensorSpec spec(input.sizes(), input.dtype());
  spec.channels_last = weight.dim() > 3 && is_channels_last_batch(grad_output, weight.dim() - 2);
  return spec;
}

// The ops for one number of dims differ only in that.
#define OPLOOM_DEFINE_CONVOLUTIONS(dims)                                                           \
  TensorSpec meta::conv##dims##d(const Tensor& input, const Tensor& weight,                        \
                                 const std::optional<Tensor>& bias, IntList stride,                \
                                 IntList padding, IntList dilation, int64_t groups) {              \
    return convolved(dims, input, weight, bias, {stride, padding, dilation, groups});              \
  }                                                                                                \
  TensorSpec meta::conv##dims##d(const Tensor& input, const Tensor& weight,                        \
                                 const std::optional<Tensor>& bias, IntList stride,                \
                                 std::string_view padding, IntList dilation, int64_t groups) {     \
    return convolved(dims, input, weight, bias,                                                    \
                     {stride, {}, dilation, groups, false, {}, padding});                          \
  }                                                                                                \
  TensorSpec meta::conv_transpose##dims##d(                                                        \
      const Tensor& input, const Tensor& weight, const std::optional<Tensor>& bias,                \
      IntList stride, IntList padding, IntList output_padding, int64_t groups, IntList dilation) { \
    return convolved(dims, input, weight, bias,                                                    \
                     {stride, padding, dilation, groups, true, output_padding});                   \
  }

OPLOOM_DEFINE_CONVOLUTIONS(1)
OPLOOM_DEFINE_CONVOLUTIONS(2)
OPLOOM_DEFINE_CONVOLUTIONS(3)

}  // namespace oploom
