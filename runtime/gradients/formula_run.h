#pragma once

// Evaluates formulas. Arithmetic on the sizes and lists that are known is done here, and so never
// reaches the evaluator.

#include <functional>
#include <map>

#include "runtime/gradients/interpreter.h"

namespace oploom::runtime {

class FormulaRun {
 public:
  /// `variable` is asked at most once for each name, and only if a formula needs it.
  FormulaRun(Evaluator& evaluator, std::function<Value(int)> variable)
      : evaluator_(evaluator), variable_(std::move(variable)) {}

  /// A part that several formulas share is evaluated once.
  Value evaluate(const Formula& formula);
  /// One of the runtime's own functions, such as "graph::sizes".
  Value compute(std::string_view name, const Value::List& args);

 private:
  Value evaluate_anew(const Formula& formula);
  Value::List evaluate_all(ArrayRef<const Formula*> formulas);
  Value call(const Op& op, Value::List args);
  Value choose(const Formula& conditional);
  Value for_each(const Formula& loop);

  Evaluator& evaluator_;
  std::function<Value(int)> variable_;
  std::map<int, Value> variables_;
  std::map<const Formula*, Value> known_;
};

}  // namespace oploom::runtime
