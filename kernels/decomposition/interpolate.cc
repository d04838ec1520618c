// nn.functional.interpolate, which picks one of the resizing ops.

#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

using Scales = std::optional<ArrayRef<double>>;

/// One item stands for all.
template <class T>
SmallVector<T, 8> for_each_dim(ArrayRef<T> given, int64_t count, const char* name) {
  if (given.size() == 1) return SmallVector<T, 8>(count, given[0]);
  if (std::ssize(given) != count) {
    fail<ValueError>("expected {} to have {} items, but got {}", name, count, given.size());
  }
  return SmallVector<T, 8>(given);
}

Dims scaled_sizes(const Tensor& input, ArrayRef<double> scales) {
  Dims sizes;
  for (int64_t d = 2; d < input.dim(); ++d) {
    const double size = std::floor(static_cast<double>(input.size(d)) * scales[d - 2]);
    if (!(size >= 0 && size < 0x1p62)) fail<ValueError>("cannot scale by {}", scales[d - 2]);
    sizes.push_back(static_cast<int64_t>(size));
  }
  return sizes;
}

Tensor nearest(const Tensor& input, OptionalIntList size, Scales scales, bool is_exact) {
  if (input.dim() == 3) {
    return is_exact ? _upsample_nearest_exact1d(input, size, scales)
                    : upsample_nearest1d(input, size, scales);
  }
  if (input.dim() == 4) {
    return is_exact ? _upsample_nearest_exact2d(input, size, scales)
                    : upsample_nearest2d(input, size, scales);
  }
  return is_exact ? _upsample_nearest_exact3d(input, size, scales)
                  : upsample_nearest3d(input, size, scales);
}

Tensor area(const Tensor& input, IntList size) {
  if (input.dim() == 3) return adaptive_avg_pool1d(input, size);
  return input.dim() == 4 ? adaptive_avg_pool2d(input, size) : adaptive_avg_pool3d(input, size);
}

Tensor filtered(const Tensor& input, OptionalIntList size, Scales scales, std::string_view mode,
                bool corners, bool antialias) {
  if (mode == "linear" && input.dim() == 3) return upsample_linear1d(input, size, corners, scales);
  if (mode == "trilinear" && input.dim() == 5)
    return upsample_trilinear3d(input, size, corners, scales);
  if (mode == "bilinear" && input.dim() == 4) {
    return antialias ? _upsample_bilinear2d_aa(input, size, corners, scales)
                     : upsample_bilinear2d(input, size, corners, scales);
  }
  if (mode == "bicubic" && input.dim() == 4) {
    return antialias ? _upsample_bicubic2d_aa(input, size, corners, scales)
                     : upsample_bicubic2d(input, size, corners, scales);
  }
  fail<ValueError>(
      "expected the mode nearest, nearest-exact or area, or linear for 3 dims, bilinear or bicubic "
      "for 4, or trilinear for 5; but got '{}' for shape {}",
      mode, input.sizes());
}

}  // namespace

Tensor decomposition::functional_interpolate(const Tensor& input, OptionalIntList size,
                                             Scales scale_factor, std::string_view mode,
                                             std::optional<bool> align_corners,
                                             std::optional<bool> recompute_scale_factor,
                                             bool antialias) {
  const int64_t count = input.dim() - 2;
  if (count < 1 || count > 3)
    fail<ValueError>("expected 3 to 5 dims, but got shape {}", input.sizes());
  if (static_cast<bool>(size) == scale_factor.has_value()) {
    fail<ValueError>("expected either size or scale_factor");
  }
  const bool recomputes = recompute_scale_factor.value_or(false);
  if (size && recomputes) fail<ValueError>("recompute_scale_factor needs a scale_factor");
  if (antialias && mode != "bilinear" && mode != "bicubic") {
    fail<ValueError>("antialias is for the modes bilinear and bicubic, but got '{}'", mode);
  }
  const bool is_nearest = mode == "nearest" || mode == "nearest-exact";
  if (align_corners && (is_nearest || mode == "area")) {
    fail<ValueError>("the mode '{}' takes no align_corners", mode);
  }

  SmallVector<double, 8> factors;
  if (scale_factor) factors = for_each_dim(*scale_factor, count, "scale_factor");
  const Dims sizes = size ? for_each_dim(*size, count, "size") : scaled_sizes(input, factors);
  if (mode == "area") return area(input, sizes);
  const bool by_size = size || recomputes;
  const OptionalIntList output = by_size ? OptionalIntList(sizes) : std::nullopt;
  const Scales scales = by_size ? std::nullopt : Scales(factors);
  return is_nearest
             ? nearest(input, output, scales, mode != "nearest")
             : filtered(input, output, scales, mode, align_corners.value_or(false), antialias);
}

}  // namespace oploom
