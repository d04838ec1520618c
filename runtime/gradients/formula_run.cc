#include "runtime/gradients/formula_run.h"

#include <algorithm>

#include "core/boxed_call.h"

namespace oploom::runtime {
namespace {

using enum Symbol::Sort;

Symbol::Sort sort_of(const Value& value) {
  if (value.symbol() != nullptr) return value.symbol()->sort;
  if (value.list() == nullptr) return value.is_tensor() ? OfTensor : OfNumber;
  return std::ranges::any_of(*value.list(), &Value::is_tensor) ? OfTensors : OfNumbers;
}

bool is_list(const Value& value) { return sort_of(value) >= OfTensors; }

Symbol::Sort sort_of_result(const NativeOp& op, const Value::List& args) {
  const auto is_any = [&](Symbol::Sort sort) {
    return std::ranges::count(args, sort, sort_of) > 0;
  };
  if (op.result == Sort::List) return is_any(OfTensors) ? OfTensors : OfNumbers;
  if (op.result == Sort::Number) return OfNumber;
  return is_any(OfTensor) || is_any(OfTensors) ? OfTensor : OfNumber;
}

/// Only the sizes of lists matter to most functions of them.
bool needs_evaluator(const NativeOp& op, const Value::List& args) {
  const auto has_symbol = [](const Value::List& values) {
    return std::ranges::any_of(values, &Value::symbol);
  };
  return has_symbol(args) || (op.name == "graph::prod" && has_symbol(*args[0].list()));
}

/// A test for None, or a comparison of text.
std::optional<bool> compare_other_than_numbers(const Value& a, const Value& b) {
  if (a.is_none() || b.is_none()) return a.is_none() == b.is_none();
  if (a.plain() == nullptr || a.plain()->tag() != Arg::Tag::String) return std::nullopt;
  return a.plain()->string() == b.plain()->string();
}

}  // namespace

Value FormulaRun::evaluate(const Formula& formula) {
  if (formula.kind == Formula::Kind::Literal) return Value(formula.literal);
  if (formula.kind == Formula::Kind::Variable) {
    if (!variables_.contains(formula.name)) variables_[formula.name] = variable_(formula.name);
    return variables_[formula.name];
  }
  if (const auto found = known_.find(&formula); found != known_.end()) return found->second;
  Value value = evaluate_anew(formula);
  return known_[&formula] = std::move(value);
}

Value::List FormulaRun::evaluate_all(ArrayRef<const Formula*> formulas) {
  Value::List values;
  values.reserve(formulas.size());
  for (const Formula* each : formulas) values.push_back(evaluate(*each));
  return values;
}

Value FormulaRun::evaluate_anew(const Formula& formula) {
  switch (formula.kind) {
    case Formula::Kind::Call:
      return call(*find_op(formula.op).op, evaluate_all(formula.operands));
    case Formula::Kind::Native:
      return compute(formula.op, evaluate_all(formula.operands));
    case Formula::Kind::Conditional:
      return choose(formula);
    case Formula::Kind::ForEach:
      return for_each(formula);
    default:
      return Value(evaluate_all(formula.operands));
  }
}

Value FormulaRun::call(const Op& op, Value::List args) {
  // On numbers alone, the op would compute in float32.
  if (op.is_pointwise() && std::ranges::none_of(args, &Value::is_tensor)) {
    args[0] = serve(evaluator_, Service::WrapNumber, {args[0], Value(Arg(kFloat64))});
  }
  return evaluator_.call(op, args);
}

Value FormulaRun::compute(std::string_view name, const Value::List& args) {
  if (name == "graph::eq" || name == "graph::ne") {
    if (const std::optional<bool> same = compare_other_than_numbers(args[0], args[1])) {
      return Value(Arg(*same == (name == "graph::eq")));
    }
  }
  const NativeOp& op = *find_native_op(name);
  return needs_evaluator(op, args) ? evaluator_.compute(op, args, sort_of_result(op, args))
                                   : runtime::evaluate(op, args);
}

/// A graph knows some conditions only once it has shapes. It then computes both branches.
Value FormulaRun::choose(const Formula& conditional) {
  Value test = evaluate(*conditional.operands[0]);
  if (test.is_none()) test = Value(Arg(false));
  if (is_list(test)) test = compute("graph::len", {test});
  test = compute("graph::ne", {test, Value(Arg(0))});
  if (test.symbol() == nullptr) {
    return evaluate(*conditional.operands[test.plain()->boolean() ? 1 : 2]);
  }
  const Value::List args{test, evaluate(*conditional.operands[1]),
                         evaluate(*conditional.operands[2])};
  return compute(is_list(args[1]) || is_list(args[2]) ? "graph::choose_list" : "graph::choose",
                 args);
}

Value FormulaRun::for_each(const Formula& loop) {
  const Value::List lists = evaluate_all({loop.operands.data() + 1, loop.operands.size() - 1});
  const auto sized = std::ranges::find_if(lists, &Value::list);
  if (sized == lists.end()) {
    fail<NotImplementedError>(
        "its formula loops over a list whose length the graph does not state");
  }
  const std::map<const Formula*, Value> outside = known_;
  Value::List items;
  for (int64_t i = 0; i < std::ssize(*sized->list()); ++i) {
    for (int k = 0; k < std::ssize(lists); ++k) {
      variables_[loop.name + k] = compute("graph::get", {lists[k], Value(Arg(i))});
    }
    items.push_back(evaluate(*loop.operands[0]));
    known_ = outside;
  }
  return Value(std::move(items));
}

}  // namespace oploom::runtime
