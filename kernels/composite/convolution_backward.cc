// The gradients of a convolution. The input's is the opposite convolution. The weight's is a matrix
// product of the result's gradient with the windows, which are gathered a cacheful at a time.

#include <algorithm>

#include "core/channels_last.h"
#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "kernels/composite/widening.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

constexpr int64_t kGatheredElements = int64_t{1} << 19;

/// A number for each spatial dim. `padding` is that before the first element.
struct Geometry {
  Dims kernel;
  Dims stride;
  Dims padding;
  Dims dilation;
};

Geometry geometry_of(const Tensor& weight, IntList stride, OptionalIntList padding,
                     IntList dilation) {
  Geometry geometry;
  for (int64_t d = 0; d < weight.dim() - 2; ++d) {
    const auto of = [d](IntList list) { return list[list.size() > 1 ? d : 0]; };
    geometry.kernel.push_back(weight.size(d + 2));
    geometry.stride.push_back(of(stride));
    geometry.dilation.push_back(of(dilation));
    geometry.padding.push_back(padding ? of(*padding)
                                       : of(dilation) * (weight.size(d + 2) - 1) / 2);
  }
  return geometry;
}

/// How many inputs that many windows span, padding included.
int64_t reach_of(const Geometry& geometry, size_t d, int64_t windows) {
  return (windows - 1) * geometry.stride[d] + (geometry.kernel[d] - 1) * geometry.dilation[d] + 1;
}

Tensor as_batch(const Tensor& tensor, const Tensor& weight) {
  return tensor.dim() < weight.dim() ? tensor.unsqueeze(0) : tensor;
}

/// The part of the channels-last `images` that `windows` cover, with the padding written out. The
/// windows along the first spatial dim start at `first_row`.
Tensor with_padding(const Context& context, Tensor images, const Geometry& geometry,
                    IntList windows, int64_t first_row) {
  Dims sizes(images.sizes());
  for (size_t d = 0; d < geometry.kernel.size(); ++d) {
    sizes[d + 1] = reach_of(geometry, d, windows[d + 1]);
  }
  Tensor padded = context.temporary(sizes, compute_dtype(images.dtype()));
  Tensor inside = padded;
  for (int64_t d = 0; d < std::ssize(geometry.kernel); ++d) {
    const int64_t start = (d == 0 ? first_row * geometry.stride[0] : 0) - geometry.padding[d];
    const int64_t before = std::clamp<int64_t>(-start, 0, sizes[d + 1]);
    const int64_t end = std::clamp(images.size(d + 1) - start, before, sizes[d + 1]);
    fill_elements(narrowed(inside, d + 1, 0, before), 0);
    fill_elements(narrowed(inside, d + 1, end, sizes[d + 1] - end), 0);
    inside = narrowed(inside, d + 1, before, end - before);
    images = narrowed(images, d + 1, start + before, end - before);
  }
  copy_elements(inside, images);
  return padded;
}

/// The view of `padded` as [images, windows..., kernel..., channels].
Tensor as_windows(const Tensor& padded, const Geometry& geometry, IntList windows) {
  const size_t dims = geometry.kernel.size();
  Dims sizes(windows);
  Dims strides(padded.strides());
  sizes.back() = padded.size(-1);
  for (size_t d = 0; d < dims; ++d) {
    sizes.insert(sizes.size() - 1, geometry.kernel[d]);
    strides.insert(strides.size() - 1, strides[d + 1] * geometry.dilation[d]);
    strides[d + 1] *= geometry.stride[d];
  }
  return strided_view(padded, sizes, strides);
}

/// Writes [groups, outputs, taps * inputs], for a dense gradient of some channels-last windows.
void multiply_windows(const Context& context, const Tensor& gradient, const Tensor& windows,
                      Tensor& out) {
  const int64_t groups = out.size(0);
  const int64_t inputs = windows.size(-1) / groups;
  const int64_t positions = gradient.numel() / gradient.size(-1);
  const Tensor columns = context.temporary({groups, positions, out.size(2)}, out.dtype());
  Dims sizes(windows.sizes());
  sizes.back() = inputs;
  for (int64_t group = 0; group < groups; ++group) {
    copy_elements(reshaped(columns, sizes, group * positions * out.size(2)),
                  windows.narrow(-1, group * inputs, inputs));
  }
  bmm_out(out, reshaped(gradient, {positions, groups, out.size(1)}).permute({1, 2, 0}), columns);
}

/// The same with one input in each group, where a lane for each channel beats a product.
void multiply_depthwise(const Context& context, const Tensor& gradient, const Tensor& windows,
                        Tensor& out) {
  const int64_t dims = gradient.dim() - 2;
  Dims sizes(gradient.sizes());
  sizes.back() = out.size(0);
  sizes.push_back(out.size(1));
  Tensor products = context.temporary(sizes, out.dtype());
  for (int64_t tap = 0; tap < out.size(2); ++tap) {
    Tensor pixels = windows;
    for (int64_t d = 0, rest = tap; d < dims; ++d) {
      const int64_t taps = pixels.size(-2);
      pixels = pixels.select(-2, rest % taps);
      rest /= taps;
    }
    mul_out(products, reshaped(gradient, sizes), pixels.unsqueeze(-1));
    Tensor sums = out.select(2, tap);
    sum_out(sums, products.view({-1, out.size(0), out.size(1)}), {0});
  }
}

}  // namespace

void composite::convolution_input_backward(const Context& /*context*/, const Tensor& grad_output,
                                           const Tensor& /*input*/, const Tensor& weight,
                                           IntList stride, OptionalIntList padding,
                                           IntList dilation, bool transposed,
                                           IntList /*output_padding*/, int64_t groups,
                                           Tensor& out) {
  if (grad_output.numel() == 0) return fill_elements(out, 0);
  const Geometry geometry = geometry_of(weight, stride, padding, dilation);
  const Tensor gradient = as_batch(grad_output, weight);
  const Tensor target = as_batch(out, weight);
  // Inputs that no window reached are output padding. A surplus is cropped.
  Dims unread(geometry.kernel.size(), 0);
  bool fits = true;
  for (int64_t d = 0; d < std::ssize(unread); ++d) {
    const Tensor& windows = transposed ? target : gradient;
    const int64_t spare = (transposed ? gradient : target).size(d + 2) + 2 * geometry.padding[d] -
                          reach_of(geometry, d, windows.size(d + 2));
    fits = fits && spare >= 0 && spare < geometry.stride[d];
    unread[d] = transposed ? 0 : std::max<int64_t>(spare, 0);
  }
  Tensor whole = fits ? target : Tensor();
  convolution_out(whole, gradient, weight, std::nullopt, geometry.stride, geometry.padding,
                  geometry.dilation, !transposed, unread, groups);
  for (int64_t d = 2; d < whole.dim(); ++d) whole = narrowed(whole, d, 0, target.size(d));
  if (!fits) copy_elements(target, whole);
}

void composite::convolution_weight_backward(const Context& context, const Tensor& grad_output,
                                            const Tensor& input, const Tensor& weight,
                                            IntList stride, OptionalIntList padding,
                                            IntList dilation, bool transposed,
                                            IntList /*output_padding*/, int64_t groups,
                                            Tensor& out) {
  if (grad_output.numel() == 0 || input.numel() == 0) return fill_elements(out, 0);
  const Geometry geometry = geometry_of(weight, stride, padding, dilation);
  // A transposed convolution has a window of its result for each pixel of its input.
  const Tensor gradient = channels_last_view(as_batch(transposed ? input : grad_output, weight));
  const Tensor images = channels_last_view(as_batch(transposed ? grad_output : input, weight));
  const bool is_depthwise = out.size(1) == 1 && groups > 1;
  const int64_t width = out.numel() / out.size(0);
  const int64_t rows = gradient.size(1);
  const int64_t per_row = gradient.numel() / gradient.size(0) / rows / gradient.size(-1) *
                          (is_depthwise ? out.size(0) : groups * width);
  const int64_t most_rows = std::max<int64_t>(kGatheredElements / per_row, 1);
  const int64_t batch = gradient.size(0);
  const int64_t step = ceil_div(batch, ceil_div(batch, std::max<int64_t>(most_rows / rows, 1)));

  const Dims sizes{IntList{groups, out.size(0) / groups, width}};
  Tensor total = context.temporary(sizes, compute_dtype(out.dtype()));
  Tensor more = context.temporary(sizes, total.dtype());
  for (int64_t image = 0; image < batch; image += step) {
    const int64_t count = std::min(step, batch - image);
    for (int64_t row = 0; row < rows; row += most_rows) {
      const Tensor part =
          context.contiguous(widened(context, narrowed(narrowed(gradient, 0, image, count), 1, row,
                                                       std::min(most_rows, rows - row))));
      const Tensor padded =
          with_padding(context, narrowed(images, 0, image, count), geometry, part.sizes(), row);
      const Tensor windows = as_windows(padded, geometry, part.sizes());
      const bool is_first = image == 0 && row == 0;
      is_depthwise ? multiply_depthwise(context, part, windows, is_first ? total : more)
                   : multiply_windows(context, part, windows, is_first ? total : more);
      if (!is_first) add_(total, more);
    }
  }
  const Tensor target = channels_last_view(out);
  copy_elements(target, reshaped(total, target.sizes()));
}

}  // namespace oploom
