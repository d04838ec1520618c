#include <new>

#include "oploom/runtime/training.h"
#include "runtime/transforms/backward_pass.h"

namespace oploom::runtime {
namespace {

ValueId value_called(const Program& program, const ValueNames& names, const std::string& wanted) {
  const Graph& graph = *program.graph;
  std::string name = wanted;
  for (const StateVariable& variable : graph.state) {
    if (variable.public_name() == wanted) name = variable.name;
  }
  const auto parameter = std::ranges::find(graph.parameters, wanted, &Parameter::key);
  if (parameter != graph.parameters.end()) name = parameter->value;
  const ValueId value = names.find(name);
  const ValueId first_result =
      program.first_constant() + static_cast<ValueId>(graph.constants.size());
  if (value == kNoValue || (value >= first_result && parameter == graph.parameters.end())) {
    fail<ValueError>("the graph has no input, parameter, state or constant called '{}'", wanted);
  }
  if (value >= first_result) return value;
  const ScalarType dtype = program.is_state(value)
                               ? graph.state[value - graph.inputs.size()].first.dtype()
                           : program.is_input(value) ? graph.inputs[value].dtype
                                                     : program.constants[value].tensor()->dtype();
  if (!is_floating(dtype)) fail<TypeError>("'{}' is {}, which has no gradient", wanted, dtype);
  return value;
}

}  // namespace

Graph with_gradients(const Graph& graph, const std::vector<std::string>& wrt) try {
  const Program program = compile_whole(graph);
  Graph result = graph;
  ValueNames names(program);
  NodeWriter writer(result, names);
  std::vector<ValueId> values;
  values.reserve(wrt.size());
  for (const std::string& name : wrt) values.push_back(value_called(program, names, name));
  const Value::List gradients = append_backward_pass(program, result, names, writer, values);
  for (size_t i = 0; i < wrt.size(); ++i) {
    const Value gradient = gradients[i].is_none() ? serve(writer, Service::ZeroGradient,
                                                          {writer.symbol(names[values[i]])})
                                                  : gradients[i];
    result.output(writer.name_of(gradient));
  }
  return result;
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError("out of host memory while differentiating a graph");
}

}  // namespace oploom::runtime
