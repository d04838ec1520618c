#pragma once

// The `derivatives` of ops.yaml, as the generator lowers them. runtime/gradients/ interprets them.

#include "core/formula.h"
#include "core/op.h"

namespace oploom {

// What a Variable's `name` stands for. Below these are the op's arguments, by position, and above
// them the variables of comprehensions. codegen/derivative_formulas.py has the same numbers.
inline constexpr int kFirstGradient = kMaxArguments;
inline constexpr int kFirstResult = kFirstGradient + kMaxResults;
inline constexpr int kFirstLoopVariable = kFirstResult + kMaxResults;

/// One of the terms whose sum is an argument's gradient.
struct DerivativeTerm {
  uint8_t argument;
  /// A bit for each result whose gradient the formula takes.
  uint8_t gradients;
  /// The formula multiplies the gradient by a tensor, and so could make NaN of a gradient of 0.
  bool scales;
  /// A bit, by name, for each argument and result whose elements the formula reads.
  uint32_t reads;
  const Formula* formula;
};

struct Derivatives {
  std::string_view op;
  /// A bit for each argument that has a gradient. One with no terms has a gradient of 0.
  uint16_t arguments;
  ArrayRef<DerivativeTerm> terms;
};

/// What shared code needs an op for. An entry offers itself with `serves`.
enum class Service : uint8_t {
  AddGradients,
  ZeroGradient,
  FirstGradient,
  RestoreDims,
  Broadcast,
  UndoBroadcast,
  UndoPromotion,
  WrapNumber,
  SplitGradients,
  AddOverlapping,
  KeepZeros,
  MovingSum,
  RunningMaximum,
  AdamDirection,
  Descend,
};

// Both are generated.

/// Sorted by op. An entry that states `traced` is not among them.
OPLOOM_API ArrayRef<Derivatives> builtin_derivatives();
/// The name of the op for each Service.
OPLOOM_API ArrayRef<std::string_view> builtin_services();

}  // namespace oploom
