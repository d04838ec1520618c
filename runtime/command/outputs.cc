#include "runtime/command/outputs.h"

#include <ostream>
#include <set>

#include "oploom/runtime/files.h"
#include "runtime/command/named_entries.h"

namespace oploom::runtime::command {

std::vector<Destination> plan_outputs(const Graph& graph, const std::vector<TensorFile>& files) {
  // A graph may give one value twice, but a file holds a name once.
  std::vector<size_t> distinct;
  std::set<std::string> names;
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    if (names.insert(graph.outputs[i].name).second) distinct.push_back(i);
  }
  std::vector<Destination> destinations;
  std::set<std::filesystem::path> paths;
  for (const TensorFile& file : files) {
    if (!paths.insert(std::filesystem::absolute(file.path).lexically_normal()).second) {
      fail<ValueError>("--output names '{}' twice", file.path);
    }
    if (!file.name.empty()) {
      destinations.push_back({file, {position_of(file.name, graph.outputs, "output")}});
    } else if (file.is_npy && distinct.size() != 1) {
      fail<ValueError>(
          "a .npy file holds one output, but the graph has {}; use NAME={}, or .safetensors",
          names_of(graph.outputs), file.path);
    } else {
      destinations.push_back({file, distinct});
    }
  }
  return destinations;
}

void write_outputs(const Graph& graph, const std::vector<Tensor>& outputs,
                   const std::vector<Destination>& destinations) {
  for (const auto& [file, positions] : destinations) {
    NamedTensors tensors;
    for (const size_t i : positions) tensors.emplace_back(graph.outputs[i].name, outputs.at(i));
    if (file.is_npy) {
      save_npy(tensors[0].second, file.path);
    } else {
      save_safetensors(tensors, file.path);
    }
  }
}

void print_outputs(const Graph& graph, const std::vector<Tensor>& outputs, std::ostream& stream) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    stream << format_text("{}: {}{}\n", graph.outputs.at(i).name, outputs[i].dtype(),
                          outputs[i].sizes())
           << outputs[i] << '\n';
  }
}

}  // namespace oploom::runtime::command
