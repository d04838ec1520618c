#include "runtime/transforms/graph_editing.h"

#include "core/fail.h"

namespace oploom::runtime {
namespace {

template <class T>
Argument list_of(ArrayRef<T> items) {
  return Argument::List(items.begin(), items.end());
}

Argument literal_argument(const Arg& literal) {
  if (literal.is_number()) return literal.scalar();
  switch (literal.tag()) {
    case Arg::Tag::String:
      return std::string(literal.string());
    case Arg::Tag::ScalarType:
      return literal.dtype();
    case Arg::Tag::Device:
      return literal.device();
    case Arg::Tag::IntList:
      return list_of(literal.integers());
    case Arg::Tag::FloatList:
      return list_of(literal.reals());
    case Arg::Tag::BoolList:
      return list_of(literal.booleans());
    default:
      return {};
  }
}

}  // namespace

ValueNames::ValueNames(const Program& program) {
  const Graph& graph = *program.graph;
  for (const Input& input : graph.inputs) names_.push_back(input.name);
  for (const StateVariable& variable : graph.state) names_.push_back(variable.name);
  for (const Constant& constant : graph.constants) names_.push_back(constant.name);
  names_.resize(program.value_count(), "_");
  for (const Instruction& instruction : program.instructions) {
    const std::vector<std::string>& given = instruction.node->results;
    // Results that share one name get it from the instruction that packs them.
    if (given.size() != instruction.results.size()) continue;
    for (size_t i = 0; i < given.size(); ++i) names_[instruction.results[i]] = given[i];
  }
  taken_.insert(names_.begin(), names_.end());
}

ValueId ValueNames::find(const std::string& name) const {
  const auto found = std::ranges::find(names_, name);
  return found != names_.end() && name != "_" ? static_cast<ValueId>(found - names_.begin())
                                              : kNoValue;
}

std::string ValueNames::fresh(const std::string& wanted) {
  std::string name = wanted;
  while (!taken_.insert(name).second) name = format_text("{}.{}", name, taken_.size());
  return name;
}

Argument ValueNames::argument_for(const Term& term) const {
  if (term.value != kNoValue) return names_[term.value];
  if (!term.is_list) return literal_argument(term.literal);
  Argument::List items;
  for (const Term& item : term.items) items.push_back(argument_for(item));
  return items;
}

}  // namespace oploom::runtime
