#pragma once

// The arguments of the pooling and resizing ops in one form, which a rule checks and a kernel
// plans.

#include "kernels/math/window_axis.h"
#include "kernels/meta/spatial.h"

namespace oploom::meta {

struct Windows {
  /// Depth, height and width. Those that the op lacks come first.
  std::array<math::WindowAxis, kMostSpatialDims> axes;
  int64_t dims;

  math::WindowAxis& along(int64_t dim) { return axes[kMostSpatialDims - dims + dim]; }
};

struct PoolOptions {
  IntList kernel_size;
  /// Empty for `kernel_size`.
  IntList stride;
  IntList padding;
  IntList dilation;
  bool ceil_mode;
  bool count_include_pad = false;
};

/// A size for each dim, a factor for each, or both. Then the factors say where the outputs lie.
struct ResizeOptions {
  OptionalIntList output_size;
  std::optional<ArrayRef<double>> factors;
  bool align_corners = false;
};

// Each throws if the arguments do not fit together.
OPLOOM_API Windows pool_windows(const Tensor& input, int64_t dims, const PoolOptions& options);
OPLOOM_API Windows adaptive_windows(const Tensor& input, int64_t dims, IntList output_size);
OPLOOM_API Windows resize_windows(const Tensor& input, int64_t dims, math::Sampling sampling,
                                  const ResizeOptions& options);

// The windows that take `self` to the shape of `like`. If `transposed`, they are the transpose of
// those that take `like` to the shape of `self`.
OPLOOM_API Windows pool_windows_between(const Tensor& self, const Tensor& like, PoolOptions options,
                                        bool transposed);
OPLOOM_API Windows resize_windows_between(const Tensor& self, const Tensor& like,
                                          std::string_view mode, bool align_corners,
                                          ArrayRef<double> scales, bool transposed);

TensorSpec result_of(const Tensor& input, const Windows& windows);

}  // namespace oploom::meta
