#pragma once

// The one interpreter of derivatives. What a call of an op means is up to an Evaluator: running it,
// adding a node to a graph, or calling PyTorch.

#include "core/derivatives.h"
#include "runtime/graph/native_ops.h"

namespace oploom::runtime {

class Evaluator {
 public:
  /// There is an argument for each parameter. Several results, or a list of them, are one list.
  virtual Value call(const Op& op, const Value::List& args) = 0;
  /// Asked only if a symbol keeps the interpreter from computing it. `sort` is what it gives.
  virtual Value compute(const NativeOp& op, const Value::List& args, Symbol::Sort sort) = 0;
  /// Whether a gradient of 0 must stay 0 where a formula multiplies it by NaN or an infinity.
  virtual bool keeps_zeros() const { return true; }

 protected:
  ~Evaluator() = default;
};

/// A call, and the gradients that have reached its results.
struct ForwardCall {
  /// The entry that ran, after its `cases`.
  const Op& op;
  Value::List args;
  /// An op that gives a list has one result and one gradient.
  Value::List results;
  /// None where there is no gradient, in a list too.
  Value::List gradients;
};

/// The bit of `Needs::reads` for a result.
constexpr uint32_t result_bit(size_t result) { return uint32_t{1} << (kFirstResult + result); }

/// What differentiating a call by some of its arguments takes. Each has a bit for each argument or
/// result.
struct Needs {
  /// Those of the arguments whose gradient is not always 0.
  uint32_t arguments = 0;
  /// The results through which they get it.
  uint32_t results = 0;
  /// The tensors whose elements it reads. Of the others, the layout is enough.
  uint32_t reads = 0;
};

OPLOOM_API Needs needs_of(const Op& op, uint32_t arguments);

/// Whether the op states no rule, and gets its gradient from the ops that it calls.
bool is_traced(const Op& op);

/// For each argument, its gradient with its shape and dtype, or None if that is 0 or has no bit in
/// `wanted`. Throws NotImplementedError if the op has no rule for one.
OPLOOM_API Value::List input_gradients(Evaluator& evaluator, const ForwardCall& call,
                                       uint32_t wanted);

/// The gradient for a tensor that was broadcast and cast into another.
Value gradient_of_copy(Evaluator& evaluator, const Value& gradient, const Value& source);

const Op& op_for(Service service);

/// Calls the op for `service`. Defaults fill in the arguments.
Value serve(Evaluator& evaluator, Service service, Value::List args);

}  // namespace oploom::runtime
