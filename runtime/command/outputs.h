#pragma once

#include <iosfwd>

#include "runtime/command/flags.h"

namespace oploom::runtime::command {

/// A file, and the positions of the graph's outputs that go into it.
struct Destination {
  TensorFile file;
  std::vector<size_t> positions;
};

/// Called before the graph runs, so that a mistake in the flags costs no time.
std::vector<Destination> plan_outputs(const Graph& graph, const std::vector<TensorFile>& files);

void write_outputs(const Graph& graph, const std::vector<Tensor>& outputs,
                   const std::vector<Destination>& destinations);

/// Each output's name, dtype and shape, and its elements or those at its edges.
void print_outputs(const Graph& graph, const std::vector<Tensor>& outputs, std::ostream& stream);

}  // namespace oploom::runtime::command
