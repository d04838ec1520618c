#pragma once

// Calling a module or a session from Python. A Runner has run(), compiled(), and the member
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
void bind_tensor_files(nb::module_& module);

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

inline nb::dict to_dict(runtime::NamedTensors&& tensors) {
  nb::dict named;
  for (auto& [name, tensor] : tensors)
    named[nb::str(name.data(), name.size())] = wrap(std::move(tensor));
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
  const size_t count = self.compiled().outputs().size();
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

/// The inputs in the graph's order, with those that are given by keyword. Sets `out` too.
inline nb::list bind_keywords(const runtime::Module& module, nb::handle args,
                              const nb::dict& keywords, nb::object& out) {
  const std::vector<runtime::Input>& inputs = module.inputs();
  nb::list values(args);
  for (const auto& [key, value] : keywords) {
    const std::string_view name = utf8_of(key);
    const size_t place = std::ranges::find(inputs, name, &runtime::Input::name) - inputs.begin();
    if (place >= length_of(args) && place < inputs.size()) continue;
    if (name != "out") {
      fail<TypeError>(place < inputs.size() ? "the input {} is given twice"
                                            : "there is no input {}; the module has\n{}",
                      nb::repr(key).c_str(), module.describe());
    }
    out = nb::borrow(value);
  }
  for (size_t i = values.size(); i < inputs.size(); ++i) {
    const char* name = inputs[i].name.c_str();
    if (!keywords.contains(name)) fail<TypeError>("the input '{}' is missing", name);
    values.append(keywords[name]);
  }
  return values;
}

/// For __repr__.
inline nb::str describe_as(const char* type, const runtime::Module& module) {
  const nb::object indent = nb::module_::import_("textwrap").attr("indent");
  return nb::str("<{}\n{}>").format(type, indent(module.describe().c_str(), "  "));
}

/// A slot of the type, since a bound __call__ would add a tenth to the smallest models' time.
template <class Runner>
PyObject* call_runner(PyObject* self, PyObject* args, PyObject* keywords) {
  return guarded([&] {
    if (!nb::inst_ready(self)) fail<TypeError>("the {} was never initialised", describe_type(self));
    Runner& bound = *nb::inst_ptr<Runner>(self);
    nb::object out = nb::none();
    nb::object values = nb::borrow(args);
    if (keywords != nullptr) {
      values = bind_keywords(bound.compiled(), args, nb::borrow<nb::dict>(keywords), out);
    }
    const std::vector<Tensor> inputs = to_tensors(values, "input");
    if (!out.is_none()) return run_into(bound, inputs, out);
    std::vector<Tensor> outputs;
    run_yielding(bound, inputs, outputs);
    return tuple_of(outputs.size(), [&](size_t i) { return wrap(std::move(outputs[i])); });
  });
}

}  // namespace oploom::python
