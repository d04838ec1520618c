#pragma once

// The gradient of a composite or a view that states no rule, as an op. Its kernel runs the op again
// under a tape, so a graph and PyTorch need not know what the op calls.

#include <string_view>

#include "core/op.h"

namespace oploom::runtime {

/// What comes before the op's name, in the name of its backward op.
inline constexpr std::string_view kBackwardPrefix = "graph::backward::";

/// Whether the op does all its work by calling ops and making views.
inline bool can_be_traced(const Op& op) { return op.is_view() || op.any_device; }

/// It takes the results' gradients as a `Tensor?[]`, an `int` with a bit for each argument whose
/// gradient is wanted, and then the op's own arguments. It gives those gradients in one vector.
OPLOOM_API const Op& backward_op_of(const Op& op);

/// `name` starts with kBackwardPrefix. Throws NotImplementedError.
OPLOOM_API const Op& find_backward_op(std::string_view name);

}  // namespace oploom::runtime
