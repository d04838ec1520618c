#pragma once

#include <iosfwd>

#include "runtime/command/flags.h"

namespace oploom::runtime::command {

/// One tensor for each input of the graph, on the chosen device. Those that are random are named on
/// `notes`, so that nobody takes their results for real ones.
std::vector<Tensor> gather_inputs(const Graph& graph, const Flags& flags, std::ostream& notes);

}  // namespace oploom::runtime::command
