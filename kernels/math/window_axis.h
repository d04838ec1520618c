#pragma once

// Pooling and resizing along one dim: which inputs an output reads, and with what weights.
// Positions are worked out in float64 from whole numbers, so an index that should be whole is.

#include <cstdint>

#include "core/convert.h"

namespace oploom::math {

enum class Sampling : uint8_t {
  Pool,
  Adaptive,
  Nearest,
  NearestExact,
  Linear,
  Cubic,
  /// With antialiasing: the filter widens as the image shrinks.
  SmoothLinear,
  SmoothCubic,
};

/// `count` inputs from `first` on, a dilation apart, all inside the tensor.
struct Window {
  int64_t first;
  int64_t count;
  /// Of the weighted sum.
  double divisor = 1;
  /// Where the output lies among the inputs.
  double position = 0;
};

/// Keys' cubic filter, at a distance under 1 and from there to 2.
template <class T>
OPLOOM_INLINE T cubic_near(T distance, double a) {
  return (distance * (a + 2) - (a + 3)) * distance * distance + 1;
}
template <class T>
OPLOOM_INLINE T cubic_far(T distance, double a) {
  return (((distance - 5) * distance + 8) * distance - 4) * a;
}
/// PyTorch's, as in OpenCV. With antialiasing, it follows Pillow.
inline constexpr double kCubicSlope = -0.75;
inline constexpr double kSmoothCubicSlope = -0.5;

struct WindowAxis {
  Sampling sampling = Sampling::Pool;
  int64_t inputs = 1;
  int64_t outputs = 1;
  // For Pool.
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t padding = 0;
  int64_t dilation = 1;
  bool counts_padding = false;
  // For resizing.
  bool aligns_corners = false;
  /// Outputs for each input, or 0 for the ratio of the sizes.
  double factor = 0;
  /// The transpose of the axis that has `inputs` and `outputs` swapped and no dilation: each output
  /// sums the inputs whose windows held it there. That gives a gradient with no scatter.
  bool transposed = false;
  /// If not 0, the divisor of every window of the axis that this is the transpose of.
  double divisor = 0;

  OPLOOM_INLINE bool has_weights() const { return transposed || sampling >= Sampling::Linear; }

  OPLOOM_INLINE WindowAxis transpose() const {
    WindowAxis other = *this;
    other.inputs = outputs;
    other.outputs = inputs;
    other.transposed = !transposed;
    return other;
  }

  OPLOOM_INLINE Window window(int64_t output) const {
    return transposed ? transpose().readers_of(output) : plain_window(output);
  }

  /// That of input `window.first + tap`.
  OPLOOM_INLINE double weight(const Window& window, int64_t tap) const {
    if (!transposed) return plain_weight(window, tap);
    return transpose().share(window.first + tap, static_cast<int64_t>(window.position));
  }

 private:
  /// How much of `input` goes into `output`.
  OPLOOM_INLINE double share(int64_t output, int64_t input) const {
    const Window own = plain_window(output);
    if (input < own.first || input >= own.first + own.count) return 0;
    return plain_weight(own, input - own.first) / (divisor != 0 ? divisor : own.divisor);
  }

  /// The outputs that read `input`, which is kept in `position`.
  OPLOOM_INLINE Window readers_of(int64_t input) const {
    // A window drops the taps of weight 0, so only its position is sure to grow with the output.
    const double reach = 2 * spread() + 1;
    const auto outputs_before = [&](int64_t limit, bool is_by_start) {
      int64_t low = 0;
      for (int64_t high = outputs; low < high;) {
        const int64_t middle = low + (high - low) / 2;
        const Window own = plain_window(middle);
        const int64_t edge = has_weights() ? clamped(own.position + (is_by_start ? -reach : reach))
                             : is_by_start ? own.first
                                           : own.first + own.count - 1;
        edge < limit ? low = middle + 1 : high = middle;
      }
      return low;
    };
    int64_t first = outputs_before(input, false);
    int64_t end = outputs_before(input + 1, true);
    while (first < end && share(first, input) == 0) ++first;
    while (first < end && share(end - 1, input) == 0) --end;
    return {first < end ? first : 0, first < end ? end - first : 0, 1, static_cast<double>(input)};
  }

  OPLOOM_INLINE Window plain_window(int64_t output) const {
    const auto place = static_cast<double>(output);
    switch (sampling) {
      case Sampling::Pool:
        return pooled(output);
      case Sampling::Adaptive: {
        const auto first = static_cast<int64_t>(scaled(place));
        const int64_t count = ceiling(scaled(place + 1)) - first;
        return {first, count, static_cast<double>(count)};
      }
      case Sampling::Nearest:
        return {clamped(scaled(place)), 1};
      case Sampling::NearestExact:
        return {clamped(scaled(place + 0.5)), 1};
      case Sampling::Linear:
      case Sampling::Cubic:
        return interpolated(place);
      default:
        return smoothed(place);
    }
  }

  OPLOOM_INLINE double plain_weight(const Window& window, int64_t tap) const {
    if (!has_weights()) return 1;
    const int64_t input = window.first + tap;
    if (sampling != Sampling::Cubic) return filter(static_cast<double>(input) - window.position);
    // The inputs past an edge repeat the one at the edge.
    const int64_t below = ceiling(window.position) - 2;
    double total = 0;
    for (int64_t at = below; at < below + 4; ++at) {
      const auto place = static_cast<double>(at);
      if (clamped(place) == input) total += filter(place - window.position);
    }
    return total;
  }

  /// Where `place` among the outputs lies among the inputs.
  OPLOOM_INLINE double scaled(double place) const {
    const auto ends = static_cast<int64_t>(aligns_corners);
    if (outputs == ends) return 0;
    if (factor > 0 && !aligns_corners) return place / factor;
    return place * static_cast<double>(inputs - ends) / static_cast<double>(outputs - ends);
  }

  /// The input at or below `position`, or the nearest that there is.
  OPLOOM_INLINE int64_t clamped(double position) const {
    if (position >= static_cast<double>(inputs - 1)) return inputs - 1;
    return position > 0 ? static_cast<int64_t>(position) : 0;
  }

  OPLOOM_INLINE static int64_t ceiling(double position) {
    const auto whole = static_cast<int64_t>(position);
    return static_cast<double>(whole) < position ? whole + 1 : whole;
  }

  OPLOOM_INLINE Window pooled(int64_t output) const {
    const int64_t start = output * stride - padding;
    if (start >= 0 && dilation == 1 && kernel <= inputs - start) {
      return {start, kernel, static_cast<double>(kernel)};
    }
    const auto taps_before = [&](int64_t end) {
      const int64_t span = end > start ? end - start : 0;
      const int64_t taps = dilation == 1 ? span : (span + dilation - 1) / dilation;
      return taps < kernel ? taps : kernel;
    };
    const int64_t count = taps_before(inputs) - taps_before(0);
    // What ceil_mode adds is not padding, and is never counted.
    return {count > 0 ? start + taps_before(0) * dilation : 0, count,
            static_cast<double>(counts_padding ? taps_before(inputs + padding) : count)};
  }

  /// An input whose weight is 0 is left out, so that a NaN there stays out too.
  OPLOOM_INLINE Window interpolated(double place) const {
    double position = aligns_corners ? scaled(place) : scaled(place + 0.5) - 0.5;
    const double last = static_cast<double>(inputs - 1);
    if (position > last + 1) position = last + 1;
    if (sampling == Sampling::Linear) {
      // As in PyTorch, a dim that keeps its size is copied, whatever the factor.
      position = inputs == outputs ? place : position < 0 ? 0 : position > last ? last : position;
    }
    const bool is_whole = static_cast<double>(ceiling(position)) == position;
    const double reach = is_whole ? 0 : sampling == Sampling::Linear ? 1 : 2;
    const int64_t first = clamped(is_whole ? position : position + 1 - reach);
    return {first, clamped(position + reach) - first + 1, 1, position};
  }

  OPLOOM_INLINE double spread() const {
    return sampling >= Sampling::SmoothLinear && scaled(1) > 1 ? scaled(1) : 1;
  }

  OPLOOM_INLINE Window smoothed(double place) const {
    const double position = scaled(place + 0.5) - 0.5;
    const double reach = spread() * (sampling == Sampling::SmoothLinear ? 1 : 2);
    int64_t first = clamped(position - reach + 1);
    int64_t last = clamped(position + reach);
    const auto weight_of = [&](int64_t input) {
      return filter(static_cast<double>(input) - position);
    };
    while (first < last && weight_of(first) == 0) ++first;
    while (first < last && weight_of(last) == 0) --last;
    double total = 0;
    for (int64_t input = first; input <= last; ++input) total += weight_of(input);
    return {first, last - first + 1, total != 0 ? total : 1, position};
  }

  OPLOOM_INLINE double filter(double offset) const {
    const double distance = (offset < 0 ? -offset : offset) / spread();
    if (sampling == Sampling::Linear || sampling == Sampling::SmoothLinear) {
      return distance < 1 ? 1 - distance : 0;
    }
    const double a = sampling == Sampling::Cubic ? kCubicSlope : kSmoothCubicSlope;
    return distance < 1 ? cubic_near(distance, a) : distance < 2 ? cubic_far(distance, a) : 0;
  }
};

}  // namespace oploom::math
