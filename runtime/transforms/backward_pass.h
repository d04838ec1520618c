#pragma once

// Appends to a graph the nodes that compute its gradients. It needs no shapes: where a formula
// depends on them, it leaves nodes that the planner resolves.

#include "runtime/transforms/node_writer.h"

namespace oploom::runtime {

/// `graph` is a copy of the program's, which `writer` appends to. Returns the gradient of the first
/// output's sum for each of `wrt`, or None where the output does not depend on it.
Value::List append_backward_pass(const Program& program, Graph& graph, ValueNames& names,
                                 NodeWriter& writer, ArrayRef<ValueId> wrt);

}  // namespace oploom::runtime
