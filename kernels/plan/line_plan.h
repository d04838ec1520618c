#pragma once

// Softmax and the layer norms map each line of their input to a line of the result.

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

/// The lines along the dims from `begin` to `end`; `out` is contiguous and not empty. If the input
/// must be rounded to the dtype of `out`, or those dims have no single stride, this copies it to
/// `out`, and the plan works in place.
OPLOOM_API LinePlan prepare_lines(const Tensor& input, int64_t begin, int64_t end,
                                  const Tensor& out);

/// The lines along `dim`, which may be negative.
inline LinePlan prepare_lines(const Tensor& input, int64_t dim, const Tensor& out) {
  dim = wrap_dim(dim, input.dim());
  return prepare_lines(input, dim, input.dim() > 0 ? dim + 1 : dim, out);
}

/// What layer_norm, native_layer_norm and rms_norm have in common.
struct Normalisation {
  const Tensor& input;
  IntList shape;
  /// Whether the mean is subtracted.
  bool centred;
  double eps;
  const Tensor* weight = nullptr;
  const Tensor* bias = nullptr;
  /// Both or neither.
  const Tensor* mean = nullptr;
  const Tensor* inverse_deviation = nullptr;
};

inline const Tensor* address_of(const std::optional<Tensor>& tensor) {
  return tensor ? &*tensor : nullptr;
}

inline double default_rms_eps(ScalarType dtype) {
  return dtype == kFloat64 ? std::numeric_limits<double>::epsilon()
                           : std::numeric_limits<float>::epsilon();
}

/// prepare_lines(), or nothing when the input is empty; the statistics are then written.
OPLOOM_API std::optional<LinePlan> prepare_lines(const Normalisation& norm, const Tensor& out);

}  // namespace oploom
