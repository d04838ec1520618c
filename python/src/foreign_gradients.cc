// Lets Python code evaluate an op's derivatives on another library's tensors.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include <deque>

#include "core/dispatch.h"
#include "python/src/bindings.h"
#include "python/src/dtype_and_device.h"
#include "python/src/numbers.h"
#include "python/src/op_schema.h"
#include "python/src/sequences.h"
#include "runtime/gradients/interpreter.h"

namespace oploom::python {
namespace {

using runtime::Symbol;
using runtime::Value;

/// Whatever is no plain number, text or list is a symbol: a tensor if it has a shape.
class ForeignEvaluator final : public runtime::Evaluator {
 public:
  /// `library` has the methods `call(schema, args)` and `compute(name, args)`.
  explicit ForeignEvaluator(nb::handle library) : library_(library) {}

  Value call(const Op& op, const Value::List& args) override {
    return value_of(library_.attr("call")(Schema{&op}, objects_of(args)));
  }
  Value compute(const runtime::NativeOp& op, const Value::List& args,
                Symbol::Sort /*sort*/) override {
    return value_of(library_.attr("compute")(op.name, objects_of(args)));
  }
  /// The op then treats NaN as the library's own do.
  bool keeps_zeros() const override { return false; }

  Value::List values_of(nb::handle sequence) {
    Value::List values;
    for (const nb::handle item : sequence) values.push_back(value_of(item));
    return values;
  }

  nb::list objects_of(const Value::List& values) const {
    nb::list objects;
    for (const Value& value : values) objects.append(object_of(value));
    return objects;
  }

 private:
  Value value_of(nb::handle object) {
    if (object.is_none()) return {};
    if (is_list_or_tuple(object)) return Value(values_of(object));
    if (const std::optional<Scalar> number = builtin_number(object)) return Value(Arg(*number));
    objects_.push_back(nb::borrow(object));
    if (PyUnicode_Check(object.ptr())) return Value(Arg(nb::cast<std::string_view>(object)));
    return Value(Symbol{static_cast<int32_t>(objects_.size()) - 1,
                        nb::hasattr(object, "shape") ? Symbol::OfTensor : Symbol::OfNumber});
  }

  nb::object object_of(const Value& value) const {
    if (value.symbol() != nullptr) return objects_[value.symbol()->number];
    return value.list() != nullptr ? objects_of(*value.list()) : literal_object(*value.plain());
  }

  nb::handle library_;
  std::deque<nb::object> objects_;
};

/// The entry that the call ran, and as many of the arguments as that takes.
std::pair<const Op*, Value::List> entry_of(const Op& op, Value::List args) {
  if (args.size() != op.params.size()) fail<TypeError>("expected a value for each parameter");
  Arg literals[kMaxArguments];
  if (op.case_arg >= 0 && args[op.case_arg].plain() != nullptr) {
    literals[op.case_arg] = *args[op.case_arg].plain();
  }
  const Op& entry = select_case(op, literals);
  args.resize(entry.params.size());
  return {&entry, std::move(args)};
}

/// A bit for each argument, and for each result, whose elements the gradients need.
std::pair<uint32_t, uint32_t> tensors_to_save(const Schema& schema, const nb::list& args,
                                              uint32_t wanted) {
  ForeignEvaluator evaluator(nb::none());
  const uint32_t reads =
      runtime::needs_of(*entry_of(*schema.op, evaluator.values_of(args)).first, wanted).reads;
  return {reads & ((1U << kMaxArguments) - 1), reads >> kFirstResult};
}

nb::list gradients_of(const Schema& schema, nb::handle library, const nb::list& args,
                      const nb::list& results, const nb::list& gradients, uint32_t wanted) {
  ForeignEvaluator evaluator(library);
  auto [op, values] = entry_of(*schema.op, evaluator.values_of(args));
  if (results.size() != op->results.size() || gradients.size() != results.size()) {
    fail<TypeError>("expected a value and a gradient for each result");
  }
  const runtime::ForwardCall call{*op, std::move(values), evaluator.values_of(results),
                                  evaluator.values_of(gradients)};
  return evaluator.objects_of(runtime::input_gradients(evaluator, call, wanted));
}

}  // namespace

void bind_foreign_gradients(nb::module_& schemas) {
  schemas.def("tensors_to_save", tensors_to_save);
  schemas.def("gradients_of", gradients_of);
}

}  // namespace oploom::python
