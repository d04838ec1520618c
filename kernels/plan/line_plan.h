#pragma once

// A line-wise op, such as softmax or a norm, maps each line of its input to a line of the result.

#include <limits>
#include <optional>

#include "kernels/plan/matrix.h"

namespace oploom {

struct LinePlan {
  /// The last is the number of the line, in row-major order.
  enum Slot : uint8_t { kInput, kOut, kNumber };

  /// A row for each line of the innermost loop.
  Matrix input;
  Matrix out;
  int64_t length;
  LoopNest lines;
};

/// What a line-wise op may take besides its input and its result.
struct LineArguments {
  /// Passed on to the arithmetic, such as a norm's `eps`.
  double scalar = 0;
  /// Each has a line's shape. The result is multiplied by the weight, and the bias is added.
  const Tensor* weight = nullptr;
  const Tensor* bias = nullptr;
  /// Further results: contiguous, with one element for each line.
  const Tensor* statistics[2] = {};
  /// A second input, such as a gradient, with the sizes and strides of the result.
  const Tensor* paired = nullptr;
};

/// RMS norm's `eps`, when a call gives none.
inline double default_norm_epsilon(ScalarType dtype) {
  return dtype == kFloat64 ? std::numeric_limits<double>::epsilon()
                           : std::numeric_limits<float>::epsilon();
}

/// The lines along the dims from `begin` to `end`; `out` is contiguous and not empty. There is no
/// plan if those dims have no single stride, or the input must first be rounded to `out`'s dtype.
OPLOOM_API std::optional<LinePlan> plan_lines(const Tensor& input, int64_t begin, int64_t end,
                                              const Tensor& out);

}  // namespace oploom
