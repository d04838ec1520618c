#pragma once

// Calling a module or a session from Python. A Runner has run(), output_count(), and the member
// short_run_elements: runs on up to that many input elements have been short. The inputs alone
// cannot tell, since a few tokens may go through a large model.

#include <algorithm>
#include <chrono>

#include "oploom/runtime/module.h"
#include "python/src/bindings.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/gil.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"

namespace oploom::python {

// Getting the GIL back from a busy thread takes a switch interval, 5 ms, so short runs keep it.
inline constexpr std::chrono::microseconds kLongRun{100};

nb::object wrap_module(const runtime::Module& module);
nb::object new_session(const runtime::Module& module);
void bind_runtime_session(nb::module_& module);

inline std::vector<Tensor> to_tensors(nb::handle values, const char* role) {
  std::vector<Tensor> tensors;
  tensors.reserve(length_of(values));
  for (size_t i = 0; i < length_of(values); ++i) {
    const nb::object value = item_of(values, i);
    if (is_tensor(value)) {
      tensors.push_back(tensor_of(value));
    } else if (is_array(value)) {
      tensors.push_back(as_tensor(value));
    } else {
      fail<TypeError>("expected {} {} to be a Tensor, but got {}", role, i, describe_type(value));
    }
  }
  return tensors;
}

inline runtime::NamedTensors to_named_tensors(const nb::dict& values) {
  runtime::NamedTensors named;
  for (const nb::handle item : values.items()) {
    const nb::object name = item[0];
    const nb::object value = item[1];
    if (!PyUnicode_Check(name.ptr()) || !is_array(value)) {
      fail<TypeError>("expected a name and a Tensor, but got {} and {}", describe_type(name),
                      describe_type(value));
    }
    named.emplace_back(utf8_of(name), as_tensor(value));
  }
  return named;
}

template <class Runner>
void run_yielding(Runner& self, TensorList inputs, std::vector<Tensor>& outputs) {
  int64_t elements = 0;
  for (const Tensor& input : inputs) elements += std::min<int64_t>(input.numel(), INT32_MAX);
  std::optional<ReleasedGil> released;
  if (elements > self.short_run_elements) released.emplace();
  const auto start = std::chrono::steady_clock::now();
  self.run(inputs, outputs);
  const bool was_short = std::chrono::steady_clock::now() - start < kLongRun;
  released.reset();
  self.short_run_elements = was_short ? std::max(self.short_run_elements, elements)
                                      : std::min(self.short_run_elements, elements - 1);
}

template <class Runner>
nb::object run_into(Runner& self, TensorList inputs, nb::handle out) {
  nb::object targets =
      is_list_or_tuple(out) ? checked(PySequence_Tuple(out.ptr())) : nb::make_tuple(out);
  const size_t count = self.output_count();
  if (length_of(targets) != count) {
    fail<TypeError>("expected out to have {} tensors, but got {}", count, length_of(targets));
  }
  std::vector<Tensor> outputs = to_tensors(targets, "out");
  // See Note [Tensors with elements never change].
  SmallVector<size_t, 8> resized;
  for (size_t i = 0; i < count; ++i) {
    const nb::object target = item_of(targets, i);
    if (outputs[i].numel() > 0 || !is_tensor(target)) continue;
    for (const size_t earlier : resized) {
      if (target.is(item_of(targets, earlier))) fail<ValueError>("out has one tensor twice");
    }
    resized.push_back(i);
  }
  run_yielding(self, inputs, outputs);
  for (const size_t i : resized) {
    Tensor& target = tensor_of(item_of(targets, i));
    if (target.numel() > 0) fail<Error>("another call resized out");
    target = std::move(outputs[i]);
  }
  return targets;
}

inline nb::handle find_out(PyObject* keywords) {
  nb::handle out = Py_None;
  if (keywords == nullptr) return out;
  for (const auto& [name, value] : nb::borrow<nb::dict>(keywords)) {
    if (!PyUnicode_Check(name.ptr()) || utf8_of(name) != "out") {
      fail<TypeError>("a module takes its inputs by position, but got the keyword {}",
                      nb::repr(name).c_str());
    }
    out = value;
  }
  return out;
}

/// A slot of the type, since a bound __call__ would add a tenth to the smallest models' time.
template <class Runner>
PyObject* call_runner(PyObject* self, PyObject* args, PyObject* keywords) {
  return guarded([&] {
    if (!nb::inst_ready(self)) fail<TypeError>("the {} was never initialised", describe_type(self));
    Runner& bound = *nb::inst_ptr<Runner>(self);
    const nb::object out = nb::borrow(find_out(keywords));
    const std::vector<Tensor> inputs = to_tensors(args, "input");
    if (!out.is_none()) return run_into(bound, inputs, out);
    std::vector<Tensor> outputs;
    run_yielding(bound, inputs, outputs);
    return tuple_of(outputs.size(), [&](size_t i) { return wrap(std::move(outputs[i])); });
  });
}

}  // namespace oploom::python
