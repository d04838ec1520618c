#include "core/fail.h"
#include "runtime/files/graph_document.h"
#include "runtime/files/yaml_scalar.h"

namespace oploom::runtime::files {
namespace {

template <class Items, class Write>
std::string joined(const Items& items, const Write& write) {
  std::string text;
  for (const auto& item : items) text.append(text.empty() ? "" : ", ").append(write(item));
  return text;
}

std::string argument_text(const Argument& argument) {
  if (const Scalar* number = argument.number()) return yaml_number(*number);
  if (const std::string* text = argument.text()) return yaml_text(*text);
  if (const Argument::List* list = argument.list()) return "[" + joined(*list, argument_text) + "]";
  return "null";
}

std::string input_fields(const Input& input) {
  return format_text("name: {}, dtype: {}, shape: [{}]", yaml_text(input.name), input.dtype,
                     joined(input.shape, argument_text));
}

std::string constant_fields(const std::string& name, const ConstantSource& source) {
  std::string text = "name: " + yaml_text(name);
  if (source.tensor != name) text += ", tensor: " + yaml_text(source.tensor);
  if (source.dtype) text += format_text(", dtype: {}", *source.dtype);
  if (source.sizes) text += format_text(", shape: {}", IntList(*source.sizes));
  return text;
}

std::string state_fields(const StateVariable& variable, const ConstantSource& source) {
  std::string text = constant_fields(variable.name, source);
  if (!variable.next.empty()) text += ", next: " + yaml_text(variable.next);
  if (!variable.key.empty()) text += ", key: " + yaml_text(variable.key);
  return text;
}

std::string parameter_fields(const Parameter& parameter) {
  std::string text = "key: " + yaml_text(parameter.key);
  if (parameter.value != parameter.key) text += ", value: " + yaml_text(parameter.value);
  return text + (parameter.requires_grad ? "" : ", requires_grad: false");
}

std::string node_fields(const Node& node) {
  const std::string results = joined(node.results, yaml_text);
  std::string text = "op: " + yaml_text(node.op);
  if (!node.results.empty()) {
    text.insert(0, format_text(node.results.size() == 1 ? "out: {}, " : "out: [{}], ", results));
  }
  if (!node.args.empty()) text += format_text(", args: [{}]", joined(node.args, argument_text));
  const auto keyword_text = [](const Keywords::value_type& keyword) {
    return yaml_text(keyword.first) + ": " + argument_text(keyword.second);
  };
  if (!node.keywords.empty()) text += ", kwargs: {" + joined(node.keywords, keyword_text) + "}";
  return text;
}

}  // namespace

std::string write_graph_text(const GraphDocument& document) {
  const Graph& graph = document.graph;
  std::string text = format_text(
      "format: {}\n", graph.state.empty() && graph.parameters.empty() ? 1 : kFormatVersion);
  if (!document.weights.empty()) text += format_text("weights: {}\n", yaml_text(document.weights));
  if (!document.checksum.empty()) {
    text += format_text("checksum: {}{}\n", kChecksumPrefix, document.checksum);
  }
  const auto section = [&](const char* key, size_t count, const auto& fields) {
    if (count > 0) text.append(key).append(":\n");
    for (size_t i = 0; i < count; ++i) text.append("- {").append(fields(i)).append("}\n");
  };
  section("inputs", graph.inputs.size(), [&](size_t i) { return input_fields(graph.inputs[i]); });
  section("state", graph.state.size(),
          [&](size_t i) { return state_fields(graph.state[i], document.state_sources[i]); });
  section("constants", graph.constants.size(),
          [&](size_t i) { return constant_fields(graph.constants[i].name, document.sources[i]); });
  section("parameters", graph.parameters.size(),
          [&](size_t i) { return parameter_fields(graph.parameters[i]); });
  section("nodes", graph.nodes.size(), [&](size_t i) { return node_fields(graph.nodes[i]); });
  // Last and in brackets, so that no shorter part of the file is a graph.
  const auto output_text = [](const Output& output) { return yaml_text(output.name); };
  return text + format_text("outputs: [{}]\n", joined(graph.outputs, output_text));
}

}  // namespace oploom::runtime::files
