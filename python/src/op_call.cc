#include "python/src/op_call.h"

#include "core/dispatch.h"
#include "python/src/dlpack.h"
#include "python/src/gil.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

nb::handle result_type(const Overload& overload) {
  if (overload.result_type == nullptr) {
    const Op& op = *overload.op;
    const nb::object fields =
        tuple_of(op.results.size(), [&](size_t i) { return nb::str(op.results[i].name); });
    const nb::object find = nb::module_::import_("oploom.return_types").attr("_type_for");
    overload.result_type = find(op.name, fields).release().ptr();
  }
  return overload.result_type;
}

nb::object pack(const Overload& overload, nb::object* results) {
  const size_t count = overload.op->results.size();
  if (count == 1) return std::move(results[0]);
  nb::object tuple = tuple_of(count, [&](size_t i) { return std::move(results[i]); });
  const nb::handle type = result_type(overload);
  if (type.is_none()) return tuple;
  // tuple.__new__(type, tuple), which a named tuple's own constructor reaches through Python code.
  auto* named = reinterpret_cast<PyTypeObject*>(type.ptr());
  return checked(PyTuple_Type.tp_new(named, nb::make_tuple(tuple).ptr(), nullptr));
}

bool holds_view(nb::handle value, const Tensor& view) {
  if (!value.is_valid() || !is_tensor(value)) return false;
  const Tensor& held = tensor_of(value);
  return held.data_ptr() == view.data_ptr() && held.dtype() == view.dtype() &&
         held.sizes() == view.sizes() && held.strides() == view.strides();
}

nb::object run_view(const Op& op, const Arguments& arguments) {
  const Arg* args = arguments.args();
  if (op.returns_list) {
    std::vector<Tensor> views;
    dispatch_view_yielding(op, args, nullptr, &views);
    return tuple_of(views.size(), [&](size_t i) { return wrap(std::move(views[i])); });
  }
  nb::object view = new_tensor_object();
  dispatch_view_yielding(op, args, &tensor_of(view), nullptr);
  // As with PyTorch's contiguous(), an op that copies only when it must may return its input.
  if (op.may_copy && holds_view(arguments.first(), tensor_of(view)))
    return nb::borrow(arguments.first());
  return view;
}

nb::object run_functional(const Overload& overload, const Arg* args) {
  nb::object results[kMaxResults];
  Tensor* outs[kMaxResults] = {};
  for (size_t i = 0; i < overload.op->results.size(); ++i) {
    results[i] = new_tensor_object();
    outs[i] = &tensor_of(results[i]);
  }
  dispatch_yielding(*overload.op, Form::Functional, args, outs);
  if (overload.op->returns_bool) return nb::bool_(outs[0]->item<bool>());
  return pack(overload, results);
}

nb::object run_in_place(const Op& op, const Arguments& arguments) {
  // The dispatcher writes the elements of `self`, and never the Tensor.
  Tensor* outs[] = {const_cast<Tensor*>(&arguments.args()[0].tensor())};
  dispatch_yielding(op, Form::InPlace, arguments.args(), outs);
  return nb::borrow(arguments.first());
}

/// Takes the tensor or array for each result from the value of `out=`.
void unpack_out(const Op& op, nb::handle out, nb::object* targets) {
  const size_t count = op.results.size();
  bool valid = count == 1 || (is_list_or_tuple(out) && length_of(out) == count);
  for (size_t i = 0; i < count && valid; ++i) {
    targets[i] = count == 1 ? nb::borrow(out) : item_of(out, i);
    valid = is_array(targets[i]);
  }
  if (valid) return;
  fail<TypeError>("{}: expected out to be {}, but got {}", form_name(op, Form::Out),
                  count == 1 ? "a Tensor" : format_text("a tuple of {} Tensors", count),
                  describe_type(out));
}

nb::object run_out(const Overload& overload, const Arguments& arguments) {
  const Op& op = *overload.op;
  const size_t count = op.results.size();
  nb::object targets[kMaxResults];
  unpack_out(op, arguments.out(), targets);

  // See Note [Tensors with elements never change].
  std::optional<Tensor> copies[kMaxResults];
  Tensor* outs[kMaxResults] = {};
  for (size_t i = 0; i < count; ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (targets[earlier].is(targets[i])) outs[i] = outs[earlier];  // The dispatcher refuses it.
    }
    if (outs[i] != nullptr) continue;
    const bool fixed = is_tensor(targets[i]) && tensor_of(targets[i]).numel() > 0;
    outs[i] = fixed ? &tensor_of(targets[i]) : &copies[i].emplace(as_tensor(targets[i]));
  }
  dispatch_yielding(op, Form::Out, arguments.args(), outs);
  for (size_t i = 0; i < count; ++i) {
    if (!copies[i] || !is_tensor(targets[i])) continue;
    Tensor& target = tensor_of(targets[i]);
    if (target.numel() > 0) fail<Error>("{}: another call resized out", form_name(op, Form::Out));
    target = std::move(*copies[i]);
  }
  return pack(overload, targets);
}

}  // namespace

nb::object run_call(const Overload& overload, const Arguments& arguments) {
  if (overload.op->is_view() || overload.op->returns_list) return run_view(*overload.op, arguments);
  if (overload.form == Form::InPlace) return run_in_place(*overload.op, arguments);
  if (arguments.out().is_valid()) return run_out(overload, arguments);
  return run_functional(overload, arguments.args());
}

}  // namespace oploom::python
