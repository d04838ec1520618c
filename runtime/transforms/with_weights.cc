#include <algorithm>
#include <new>

#include "core/backend.h"
#include "core/fail.h"
#include "core/tensor_layout.h"
#include "oploom/runtime/training.h"

namespace oploom::runtime {
namespace {

/// Null if the graph has nothing by that key.
Tensor* stored_tensor(Graph& graph, const std::string& key) {
  const auto parameter = std::ranges::find(graph.parameters, key, &Parameter::key);
  const bool is_parameter = parameter != graph.parameters.end();
  for (StateVariable& variable : graph.state) {
    if (is_parameter ? variable.name == parameter->value : variable.public_name() == key) {
      return &variable.first;
    }
  }
  if (!is_parameter) return nullptr;
  const auto constant = std::ranges::find(graph.constants, parameter->value, &Constant::name);
  if (constant != graph.constants.end()) return &constant->value;
  // The importer keeps the shape of a parameter that the model never reads.
  const auto reads = [&](const Node& node) {
    return std::ranges::count(node.results, parameter->value) > 0 &&
           std::ranges::any_of(node.args, &Argument::text);
  };
  if (std::ranges::none_of(graph.nodes, reads)) return nullptr;
  fail<ValueError>("the weight '{}' cannot be replaced, since it is a view", key);
}

}  // namespace

Graph with_weights(const Graph& graph, const NamedTensors& values) try {
  Graph result = graph;
  bool found = false;
  for (const auto& [key, value] : values) {
    Tensor* stored = stored_tensor(result, key);
    if (stored == nullptr) continue;
    if (!value.defined()) fail<ValueError>("the value for the weight '{}' is undefined", key);
    if (value.dtype() != stored->dtype()) {
      fail<TypeError>("expected the weight '{}' to be {}, but got {}", key, stored->dtype(),
                      value.dtype());
    }
    if (value.sizes() != stored->sizes()) {
      fail<ValueError>("expected the weight '{}' to have shape {}, but got {}", key,
                       stored->sizes(), value.sizes());
    }
    *stored = allocate_tensor(value.sizes(), value.dtype(), kCPU);
    copy_elements(*stored, value);
    found = true;
  }
  if (!found) fail<ValueError>("none of the {} names is a weight of the graph", values.size());
  return result;
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError("out of host memory while replacing the weights of a graph");
}

}  // namespace oploom::runtime
