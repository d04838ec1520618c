#pragma once

#include <algorithm>
#include <vector>

#include "core/number_lists.h"
#include "runtime/graph/program.h"

namespace oploom::runtime {

/// An op's checked arguments, and the memory that they borrow. Moving this moves none of it.
class CallArguments {
 public:
  CallArguments() = default;
  /// A factory that is given no device makes its result on `device`. An argument whose bit is
  /// clear in `wanted` is left as None.
  CallArguments(const Op& op, const Value::List& values, Device device, unsigned wanted = ~0U);
  CallArguments(CallArguments&&) = default;
  CallArguments& operator=(CallArguments&&) = default;
  ~CallArguments() = default;

  const Arg* args() const { return args_.data(); }

  /// Every tensor that the arguments refer to, in order. None in a list is an undefined one.
  std::vector<Tensor> tensors;

 private:
  Arg bind(const Param& param, const Value& value);

  NumberLists numbers_;
  std::vector<Arg> args_;
};

/// The instruction's arguments, given `value_of(ValueId)`.
template <class ValueOf>
Value::List argument_values(const Instruction& instruction, const ValueOf& value_of) {
  const auto append = [&](Value::List& list, const Term& term) {
    term.value != kNoValue ? list.emplace_back(value_of(term.value))
                           : list.emplace_back(term.literal);
  };
  Value::List values;
  values.reserve(instruction.args.size());
  for (const Term& term : instruction.args) {
    if (!term.is_list) {
      append(values, term);
      continue;
    }
    Value::List items;
    items.reserve(term.items.size());
    for (const Term& item : term.items) append(items, item);
    if (std::ranges::any_of(items, [](const Value& item) { return item.list() != nullptr; })) {
      evaluate(list_packing_op(), items);  // It refuses them.
    }
    values.emplace_back(std::move(items));
  }
  return values;
}

/// Whether an op with the trait `same_size_is_identity` would only copy its first argument.
bool is_identity(const Op& op, const Value::List& args);

/// Runs the instruction as an eager call would, and gives a value for each of its results. A native
/// one may be given placeholders.
Value::List evaluate_eagerly(const Instruction& instruction, const Value::List& args,
                             Device device);

}  // namespace oploom::runtime
