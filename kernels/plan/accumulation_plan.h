#pragma once

#include "kernels/math/parameter.h"
#include "kernels/plan/loop_nest.h"
#include "kernels/plan/operand.h"

namespace oploom {

inline constexpr int kMaxReducerResults = 2;

/// A reduction or a scan with its tensors reduced to addresses and strides. In both nests, operand
/// 0 is the input and the outputs follow.
struct AccumulationPlan {
  /// The loops whose positions are independent, in the input's order in memory.
  LoopNest lanes;
  /// The loops that are reduced, or the one that is scanned. They may have no trips.
  LoopNest steps;
  /// `via` is set where the input must be rounded or wrapped to the call's dtype first.
  Operand input;
  int results;
  Operand outputs[kMaxReducerResults];
  math::Parameter parameter;
};

/// With `keep_order`, the position in `steps` is an element's row-major index among those reduced.
OPLOOM_API AccumulationPlan plan_reduction(const Call& call, bool keep_order);

OPLOOM_API AccumulationPlan plan_scan(const Call& call);

}  // namespace oploom
