#pragma once

#include "core/boxed_call.h"
#include "runtime/gradients/interpreter.h"
#include "runtime/graph/call_arguments.h"

namespace oploom::runtime {

/// Runs each call at once. An outer tape records those calls, which gives higher derivatives.
class EagerEvaluator final : public Evaluator {
 public:
  /// A factory makes its result on `device`.
  explicit EagerEvaluator(Device device) : device_(device) {}

  Value call(const Op& op, const Value::List& args) override {
    if (is_identity(op, args)) return args[0];
    const CallArguments arguments(op, args, device_);
    std::vector<Tensor> results = run_boxed(op, Form::Functional, arguments.args());
    if (!op.returns_list && results.size() == 1) return Value(std::move(results[0]));
    return Value(as_values(std::move(results)));
  }

  Value compute(const NativeOp& op, const Value::List& args, Symbol::Sort /*sort*/) override {
    return evaluate(op, args);
  }

 private:
  Device device_;
};

}  // namespace oploom::runtime
