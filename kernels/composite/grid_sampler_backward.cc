// The gradients of sampling at a grid: for each tap of the filter, a scatter into the input's
// gradient and a gather for the grid's.

#include <array>

#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "kernels/composite/widening.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

enum Mode : uint8_t { kLinear, kNearest, kCubic };
enum Padding : uint8_t { kZeros, kBorder, kReflection };

struct Axis {
  int64_t size;
  int64_t mode;
  int64_t padding;
  bool aligns_corners;
};

/// A coordinate in pixels, and its derivative by the grid's.
struct Position {
  Tensor at;
  Tensor slope;
};

/// One of the pixels that each point reads along one axis. One outside the image has no weight.
struct Tap {
  Tensor index;
  Tensor weight;
  Tensor slope;
};

using Taps = std::array<Tap, 4>;

int64_t tap_count(int64_t mode) { return mode == kNearest ? 1 : mode == kLinear ? 2 : 4; }

Position folded_inside(Position position, const Axis& axis) {
  if (axis.padding == kZeros) return position;
  const auto last = static_cast<double>(axis.size - 1);
  const double low = axis.aligns_corners ? 0 : -0.5;
  const double span = last - 2 * low;
  if (axis.padding == kReflection && span > 0) {
    Tensor turn = remainder_out(Fresh(), sub_out(Fresh(), position.at, low), 2 * span);
    sub_(turn, span);
    position.slope = mul_out(Fresh(), position.slope, neg_out(Fresh(), sign_out(Fresh(), turn)));
    position.at = rsub_out(Fresh(), abs_out(Fresh(), turn), low + span);
  }
  const Tensor is_inside =
      logical_and_out(Fresh(), gt_out(Fresh(), position.at, 0), lt_out(Fresh(), position.at, last));
  return {clamp_out(Fresh(), position.at, Scalar(0), Scalar(last)),
          mul_out(Fresh(), position.slope, is_inside)};
}

/// With the highest coefficient first.
Tensor polynomial(const Tensor& x, ArrayRef<double> coefficients) {
  Tensor value = zeros_like_out(Fresh(), x);
  for (const double each : coefficients) value = add_out(Fresh(), mul_out(Fresh(), value, x), each);
  return value;
}

Taps taps_at(const Tensor& coordinate, const Axis& axis) {
  // Each tap's weight, as a cubic in the distance from the pixel below: by Mode, and then by tap.
  constexpr double kWeights[3][4][4] = {
      {{0, 0, -1, 1}, {0, 0, 1, 0}},
      {{0, 0, 0, 1}},
      {{-0.75, 1.5, -0.75, 0}, {1.25, -2.25, 0, 1}, {-1.25, 1.5, 0.75, 0}, {0.75, -0.75, 0, 0}}};
  const auto last = static_cast<double>(axis.size - 1);
  const double stretch = (axis.aligns_corners ? last : last + 1) / 2;
  Position position{polynomial(coordinate, {stretch, last / 2}),
                    full_like_out(Fresh(), coordinate, stretch)};
  if (axis.mode != kCubic) position = folded_inside(position, axis);
  const Tensor below =
      axis.mode == kNearest ? round_out(Fresh(), position.at) : floor_out(Fresh(), position.at);
  const Tensor distance = sub_out(Fresh(), position.at, below);
  Taps taps;
  for (int64_t k = 0; k < tap_count(axis.mode); ++k) {
    Tensor pixel = add_out(Fresh(), below, axis.mode == kCubic ? k - 1 : k);
    if (axis.mode == kCubic) pixel = folded_inside({pixel, position.slope}, axis).at;
    const Tensor nearest =
        clamp_out(Fresh(), nan_to_num_out(Fresh(), pixel), Scalar(0), Scalar(last));
    const Tensor is_inside = eq_out(Fresh(), pixel, nearest);
    const double* c = kWeights[axis.mode][k];
    const Tensor slope =
        mul_out(Fresh(), polynomial(distance, {3 * c[0], 2 * c[1], c[2]}), position.slope);
    taps[k] = {_to_copy_out(Fresh(), nearest, kInt64),
               where_out(Fresh(), is_inside, polynomial(distance, {c[0], c[1], c[2], c[3]}), 0),
               where_out(Fresh(), is_inside, slope, 0)};
  }
  return taps;
}

Tensor as_planes(const Context& context, const Tensor& tensor) {
  return context.contiguous(widened(context, tensor)).flatten(2);
}

}  // namespace

void composite::grid_sampler_backward(const Context& context, const Tensor& grad_output,
                                      const Tensor& input, const Tensor& grid,
                                      int64_t interpolation_mode, int64_t padding_mode,
                                      bool align_corners, Tensor& out0, Tensor& out1) {
  if (grad_output.numel() == 0) {
    fill_elements(out0, 0);
    return fill_elements(out1, 0);
  }
  const int64_t dims = grid.size(-1);
  const Tensor gradient = as_planes(context, grad_output);
  const Tensor planes = as_planes(context, input);
  const Tensor points = reshaped(context.contiguous(widened(context, grid)),
                                 {gradient.size(0), 1, gradient.size(2), dims});
  Tensor plane_total = zeros_like_out(Fresh(), planes);
  const Tensor point_total = zeros_like_out(Fresh(), points);
  std::array<Taps, 3> taps;
  int64_t corners = 1;
  for (int64_t d = 0; d < dims; ++d) {
    const Axis axis{input.size(-1 - d), interpolation_mode, padding_mode, align_corners};
    taps[d] = taps_at(context.contiguous(points.select(-1, d)), axis);
    corners *= tap_count(interpolation_mode);
  }
  for (int64_t corner = 0; corner < corners; ++corner) {
    std::array<const Tap*, 3> own{};
    Tensor places = zeros_like_out(Fresh(), taps[0][0].index);
    Tensor weight = ones_like_out(Fresh(), taps[0][0].weight);
    for (int64_t d = 0, rest = corner, step = 1; d < dims; step *= input.size(-1 - d++)) {
      own[d] = &taps[d][rest % tap_count(interpolation_mode)];
      rest /= tap_count(interpolation_mode);
      add_(places, own[d]->index, step);
      mul_(weight, own[d]->weight);
    }
    places = places.expand(gradient.sizes());
    scatter_add_(plane_total, 2, places, mul_out(Fresh(), gradient, weight));
    Tensor read = gather_out(Fresh(), planes, 2, places);
    const Tensor pull = sum_out(Fresh(), mul_(read, gradient), {1}, true);
    for (int64_t d = 0; d < dims; ++d) {
      Tensor term = mul_out(Fresh(), pull, own[d]->slope);
      for (int64_t other = 0; other < dims; ++other) {
        if (other != d) mul_(term, own[other]->weight);
      }
      Tensor along = point_total.select(-1, d);
      add_(along, term);
    }
  }
  copy_elements(out0, reshaped(plane_total, out0.sizes()));
  copy_elements(out1, reshaped(point_total, out1.sizes()));
}

}  // namespace oploom
