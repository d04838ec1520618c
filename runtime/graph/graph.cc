#include "oploom/runtime/graph.h"

#include <algorithm>

#include "core/fail.h"

namespace oploom::runtime {

std::string Graph::input(std::string name, ScalarType dtype, std::vector<Argument> shape) {
  return inputs.emplace_back(Input{std::move(name), dtype, std::move(shape)}).name;
}

std::string Graph::constant(std::string name, Tensor value) {
  return constants.emplace_back(Constant{std::move(name), std::move(value)}).name;
}

std::string Graph::parameter(std::string name, Tensor value) {
  parameters.push_back({name, name});
  return constant(std::move(name), std::move(value));
}

std::string Graph::add_state(std::string name, Tensor first, std::string key) {
  return state.emplace_back(StateVariable{std::move(name), std::move(first), {}, std::move(key)})
      .name;
}

void Graph::update(const std::string& name, std::string next) {
  const auto found = std::ranges::find(state, name, &StateVariable::name);
  if (found == state.end()) fail<ValueError>("the graph has no state variable '{}'", name);
  found->next = std::move(next);
}

std::string Graph::call(std::string op, std::vector<Argument> args, Keywords keywords) {
  return call_many(1, std::move(op), std::move(args), std::move(keywords))[0];
}

std::vector<std::string> Graph::call_many(size_t count, std::string op, std::vector<Argument> args,
                                          Keywords keywords) {
  std::vector<std::string> names(count, format_text("_{}", nodes.size()));
  for (size_t i = 0; i < count && count > 1; ++i) names[i] += format_text(".{}", i);
  nodes.push_back({std::move(op), std::move(args), std::move(keywords), names});
  return names;
}

void Graph::output(std::string name) { outputs.push_back({std::move(name)}); }

}  // namespace oploom::runtime
