#pragma once

// What a run requires of the tensors that its caller passes.

#include "runtime/plan/plan.h"

namespace oploom::runtime {

/// See Module::describe().
std::string describe_interface(const Graph& graph);

/// Checks that the inputs are all there and on one device, and returns it.
Device device_of_inputs(const Graph& graph, TensorList inputs);

/// Checks dtypes and shapes against the graph's declarations. `frame` starts with the inputs.
void check_input_shapes(const Graph& graph, const Frame& frame);

/// Applies the rules for an op's `out` to tensors that are to receive the planned outputs.
void check_supplied_outputs(const Graph& graph, const Plan& plan, TensorList outputs);

}  // namespace oploom::runtime
