// Shape rules of the gradients of pooling, resizing and sampling at a grid.

#include <algorithm>

#include "generated/shape_rules.h"
#include "kernels/meta/gradients.h"
#include "kernels/meta/windows.h"

namespace oploom {
namespace {

using math::Sampling;

/// The sizes of the last `dims` dims of `result`, whose others must be those of `input`.
IntList spatial_sizes(const Tensor& input, const Tensor& result, int64_t dims) {
  if (dims < 1 || dims > meta::kMostSpatialDims) {
    fail<ValueError>("expected 1 to 3 spatial dims, but got {}", dims);
  }
  meta::check_spatial_rank(input, dims);
  const auto leading = static_cast<size_t>(input.dim() - dims);
  if (result.dim() != input.dim() ||
      IntList(result.sizes().data(), leading) != IntList(input.sizes().data(), leading)) {
    fail<ValueError>("expected the shapes {} and {} to differ only in their last {} dims",
                     input.sizes(), result.sizes(), dims);
  }
  return {result.sizes().data() + leading, static_cast<size_t>(dims)};
}

meta::Windows oriented(meta::Windows windows, bool transposed) {
  for (int64_t d = 0; d < windows.dims && transposed; ++d) {
    windows.along(d) = windows.along(d).transpose();
  }
  return windows;
}

Sampling sampling_called(std::string_view mode) {
  // In the order of Sampling, from Adaptive on.
  constexpr std::string_view kModes[] = {"adaptive", "nearest",       "nearest_exact", "linear",
                                         "cubic",    "smooth_linear", "smooth_cubic"};
  const auto* found = std::ranges::find(kModes, mode);
  if (found == std::end(kModes)) fail<ValueError>("there is no mode '{}'", mode);
  return static_cast<Sampling>(static_cast<int>(Sampling::Adaptive) + (found - kModes));
}

TensorSpec in_layout_of(const Tensor& like, ScalarType dtype, int64_t dims) {
  TensorSpec spec(like.sizes(), dtype);
  spec.channels_last = dims > 1 && meta::is_channels_last_batch(like, dims);
  return spec;
}

}  // namespace

meta::Windows meta::pool_windows_between(const Tensor& self, const Tensor& like,
                                         PoolOptions options, bool transposed) {
  const Tensor& input = transposed ? like : self;
  const int64_t dims = std::ssize(options.kernel_size);
  const IntList sizes = spatial_sizes(input, transposed ? self : like, dims);
  options.ceil_mode = true;
  Windows windows = pool_windows(input, dims, options);
  for (int64_t d = 0; d < dims; ++d) {
    int64_t& outputs = windows.along(d).outputs;
    if (sizes[d] < std::max<int64_t>(outputs - 1, 1) || sizes[d] > outputs) {
      fail<ValueError>("pooling shape {} does not give the sizes {}", input.sizes(), sizes);
    }
    outputs = sizes[d];
  }
  return oriented(windows, transposed);
}

meta::Windows meta::resize_windows_between(const Tensor& self, const Tensor& like,
                                           std::string_view mode, bool align_corners,
                                           ArrayRef<double> scales, bool transposed) {
  const Tensor& input = transposed ? like : self;
  const int64_t dims = std::ssize(scales);
  const IntList sizes = spatial_sizes(input, transposed ? self : like, dims);
  const Sampling sampling = sampling_called(mode);
  return oriented(sampling == Sampling::Adaptive
                      ? adaptive_windows(input, dims, sizes)
                      : resize_windows(input, dims, sampling, {sizes, scales, align_corners}),
                  transposed);
}

TensorSpec meta::average_windows(const Tensor& self, const Tensor& like, IntList kernel_size,
                                 IntList stride, IntList padding, bool /*count_include_pad*/,
                                 std::optional<int64_t> divisor_override, bool transposed) {
  if (divisor_override == 0) fail<ValueError>("expected divisor_override not to be 0");
  pool_windows_between(self, like, {kernel_size, stride, padding, {1}, false}, transposed);
  return in_layout_of(like, self.dtype(), std::ssize(kernel_size));
}

TensorSpec meta::resample(const Tensor& self, const Tensor& like, std::string_view mode,
                          bool align_corners, ArrayRef<double> scales, bool transposed) {
  resize_windows_between(self, like, mode, align_corners, scales, transposed);
  return in_layout_of(like, self.dtype(), std::ssize(scales));
}

TensorSpec meta::max_pool_backward(const Tensor& grad_output, const Tensor& input,
                                   const Tensor& indices, int64_t dims,
                                   bool /*has_empty_windows*/) {
  spatial_sizes(input, grad_output, dims);
  check_like(indices, {grad_output.sizes(), kInt64}, "indices");
  return in_layout_of(input, grad_output.dtype(), dims);
}

TensorSpecs<2> meta::grid_sampler_backward(const Tensor& grad_output, const Tensor& input,
                                           const Tensor& grid, int64_t interpolation_mode,
                                           int64_t padding_mode, bool align_corners) {
  check_like(grad_output,
             grid_sampler(input, grid, interpolation_mode, padding_mode, align_corners));
  return {TensorSpec(input.sizes(), input.dtype()), TensorSpec(grid.sizes(), grid.dtype())};
}

}  // namespace oploom
