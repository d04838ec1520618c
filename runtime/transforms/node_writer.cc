#include "runtime/transforms/node_writer.h"

namespace oploom::runtime {

Value NodeWriter::symbol(std::string name, Symbol::Sort sort) {
  symbols_.push_back(std::move(name));
  return Value(Symbol{static_cast<int32_t>(symbols_.size()) - 1, sort});
}

Argument NodeWriter::argument_for(const Value& value) const {
  if (value.symbol() != nullptr) return name_of(value);
  if (value.list() == nullptr) return names_.argument_for({*value.plain()});
  Argument::List items;
  for (const Value& item : *value.list()) items.push_back(argument_for(item));
  return items;
}

Value NodeWriter::call(const Op& op, const Value::List& args) {
  Node node{.op = op.name, .args = {}, .keywords = {}, .results = {}};
  for (const Value& arg : args) node.args.push_back(argument_for(arg));
  Value::List results;
  for (size_t i = 0; i < op.results.size(); ++i) {
    results.push_back(symbol(node.results.emplace_back(names_.fresh(stem_)),
                             op.returns_list ? Symbol::OfTensors : Symbol::OfTensor));
  }
  graph_.nodes.push_back(std::move(node));
  return results.size() == 1 ? results[0] : Value(std::move(results));
}

Value NodeWriter::compute(const NativeOp& op, const Value::List& args, Symbol::Sort sort) {
  const bool is_unary = args.size() == 1 && args[0].symbol() != nullptr;
  Value unshared;
  Value& result = is_unary ? computed_[{&op, name_of(args[0])}] : unshared;
  if (!result.is_none()) return result;
  Node node{.op = std::string(op.name), .args = {}, .keywords = {}, .results = {}};
  for (size_t i = 0; i < args.size(); ++i) {
    // Only a parameter that must be a list takes one in brackets.
    const bool packs = args[i].list() != nullptr && op.params[i] != Sort::List;
    node.args.push_back(argument_for(
        packs ? compute(list_packing_op(), *args[i].list(), Symbol::OfNumbers) : args[i]));
  }
  if (op.results == NativeOp::Results::One) {
    result = symbol(node.results.emplace_back(names_.fresh(stem_)), sort);
  }
  graph_.nodes.push_back(std::move(node));
  return result;
}

}  // namespace oploom::runtime
