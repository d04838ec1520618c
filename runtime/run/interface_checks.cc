#include "runtime/run/interface_checks.h"

#include <map>

#include "core/output_rules.h"

namespace oploom::runtime {
namespace {

std::string declared_shape(const Input& input) {
  std::string text;
  for (const Argument& size : input.shape) {
    if (!text.empty()) text += ", ";
    text += size.number() != nullptr ? std::to_string(size.number()->int64())
            : size.text() != nullptr ? *size.text()
                                     : "None";
  }
  return "[" + text + "]";
}

bool has_declared_shape(const Input& input, const Tensor& tensor) {
  if (tensor.dim() != std::ssize(input.shape)) return false;
  for (size_t d = 0; d < input.shape.size(); ++d) {
    const Scalar* size = input.shape[d].number();
    if (size != nullptr && size->int64() != tensor.sizes()[d]) return false;
  }
  return true;
}

}  // namespace

std::string describe_interface(const Graph& graph) {
  std::string text;
  for (const Input& input : graph.inputs) {
    text += format_text("input {}: {}{}\n", input.name, input.dtype, declared_shape(input));
  }
  for (const Output& output : graph.outputs) text += format_text("output {}\n", output.name);
  int64_t elements = 0;
  for (const StateVariable& variable : graph.state) elements += variable.first.numel();
  if (!graph.state.empty()) {
    text += format_text("state: {} tensors, {} elements\n", graph.state.size(), elements);
  }
  return text;
}

Device device_of_inputs(const Graph& graph, TensorList inputs) {
  if (inputs.size() != graph.inputs.size()) {
    std::string names;
    for (const Input& input : graph.inputs)
      names.append(names.empty() ? ": " : ", ").append(input.name);
    fail<TypeError>("expected {} inputs, but got {}{}{}", graph.inputs.size(), inputs.size(),
                    names.empty() ? "" : "; the inputs are", names);
  }
  for (size_t i = 0; i < inputs.size(); ++i) {
    const std::string& name = graph.inputs[i].name;
    if (!inputs[i].defined()) fail<ValueError>("the input {} is an undefined tensor", name);
    if (inputs[i].device() != inputs[0].device()) {
      fail<ValueError>("expected all inputs on one device, but {} is on {} and {} is on {}",
                       graph.inputs[0].name, inputs[0].device(), name, inputs[i].device());
    }
  }
  return inputs.empty() ? kCPU : inputs[0].device();
}

void check_input_shapes(const Graph& graph, const Frame& frame) {
  std::map<std::string_view, std::pair<int64_t, const Input*>> named_sizes;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const Input& input = graph.inputs[i];
    const Tensor& tensor = frame[i].memory;
    if (tensor.dtype() != input.dtype) {
      fail<TypeError>("expected the input {} to be {}, but it is {}", input.name, input.dtype,
                      tensor.dtype());
    }
    if (!has_declared_shape(input, tensor)) {
      fail<ValueError>("expected the input {} to have shape {}, but it has shape {}", input.name,
                       declared_shape(input), tensor.sizes());
    }
    for (size_t d = 0; d < input.shape.size(); ++d) {
      const std::string* name = input.shape[d].text();
      if (name == nullptr) continue;
      const auto [size, first] =
          named_sizes.try_emplace(*name, tensor.sizes()[d], &input).first->second;
      if (size != tensor.sizes()[d]) {
        fail<ValueError>("the size {} is {} in the input {}, but {} in the input {}", *name, size,
                         first->name, tensor.sizes()[d], input.name);
      }
    }
  }
}

void check_supplied_outputs(const Graph& graph, const Plan& plan, TensorList outputs) {
  const auto output = [&](int i) -> const Tensor& { return outputs[i]; };
  const auto name = [&](int i) { return "the output " + graph.outputs[i].name; };
  for (int i = 0; i < std::ssize(outputs); ++i) {
    if (!outputs[i].defined()) continue;
    const Tensor& result = plan.outputs[i].tensor;
    const auto its_name = [&] { return name(i); };
    check_apart_from_earlier(i, output, name);
    check_writable(outputs[i], result.device(), result.dtype(), /*may_cast=*/false, its_name);
    check_fits(outputs[i], result.sizes(), /*may_resize=*/true, its_name);
  }
}

}  // namespace oploom::runtime
