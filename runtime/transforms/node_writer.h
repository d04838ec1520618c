#pragma once

// An evaluator of formulas that appends their calls to a graph.

#include <map>

#include "runtime/gradients/interpreter.h"
#include "runtime/transforms/graph_editing.h"

namespace oploom::runtime {

class NodeWriter final : public Evaluator {
 public:
  NodeWriter(Graph& graph, ValueNames& names) : graph_(graph), names_(names) {}

  /// The symbol for a value of the graph.
  Value symbol(std::string name, Symbol::Sort sort = Symbol::OfTensor);
  const std::string& name_of(const Value& value) const { return symbols_[value.symbol()->number]; }
  /// The next nodes get names like this one.
  void set_stem(std::string stem) { stem_ = std::move(stem); }

  Value call(const Op& op, const Value::List& args) override;
  Value compute(const NativeOp& op, const Value::List& args, Symbol::Sort sort) override;

 private:
  Argument argument_for(const Value& value) const;

  Graph& graph_;
  ValueNames& names_;
  std::string stem_;
  std::vector<std::string> symbols_;
  /// What a function of one symbol gave, which would otherwise fill the graph with its copies.
  std::map<std::pair<const NativeOp*, std::string>, Value> computed_;
};

}  // namespace oploom::runtime
