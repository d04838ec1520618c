// What the op table says of one op, for the parts of the package that translate to and from
// PyTorch.

#include "python/src/op_schema.h"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "core/boxed_call.h"
#include "core/packs.h"
#include "core/result_layouts.h"
#include "python/src/arguments.h"
#include "python/src/bindings.h"
#include "python/src/dtype_and_device.h"
#include "python/src/numbers.h"
#include "python/src/op_function.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"
#include "runtime/graph/backward_op.h"

namespace oploom::python {
namespace {

/// Keeps a tensor with no memory out of the reach of Python code.
struct Layout {
  Tensor tensor;
};

nb::object find_schema(std::string_view name) {
  try {
    if (name.starts_with(runtime::kBackwardPrefix))
      return nb::cast(Schema{&runtime::find_backward_op(name)});
    const auto [op, form] = find_op(name);
    return form == Form::Functional ? nb::cast(Schema{op}) : nb::none();
  } catch (const NotImplementedError&) {
    return nb::none();
  }
}

template <class T>
nb::object list_of(ArrayRef<T> items) {
  return nb::list(tuple_of(items.size(), [&](size_t i) { return to_python(Scalar(items[i])); }));
}

nb::object with_tensors(nb::handle value) {
  if (nb::isinstance<Layout>(value)) return wrap(Tensor(nb::cast<const Layout&>(value).tensor));
  if (!is_list_or_tuple(value)) return nb::borrow(value);
  return tuple_of(length_of(value), [&](size_t i) { return with_tensors(item_of(value, i)); });
}

/// `values` has one for each parameter, with a Layout for each tensor.
nb::object infer(const Schema& self, const nb::list& values) {
  const Op& op = *self.op;
  if (values.size() != op.params.size()) {
    fail<TypeError>("{}: expected {} values, but got {}", op.name, op.params.size(), values.size());
  }
  const nb::object held = with_tensors(values);
  const nb::object names = tuple_of(op.params.size(), [&](size_t i) {
    return checked(PyUnicode_InternFromString(op.params[i].name));
  });
  const Overload overload(op, Form::Functional, false);
  const PythonCall call{PySequence_Fast_ITEMS(held.ptr()), 0, names.ptr()};
  Arguments arguments;
  if (!arguments.match(overload, call, Matching::Converting)) {
    fail<TypeError>("{}: {}", op.name, arguments.mismatch().explain(overload, call));
  }
  const std::vector<ResultLayout> results = result_layouts(op, arguments.args());
  return tuple_of(results.size(), [&](size_t i) {
    const ResultLayout& result = results[i];
    return nb::make_tuple(dtype_object(result.dtype),
                          result.sized ? tuple_of(result.sizes) : nb::none(),
                          tuple_of(result.strides));
  });
}

void bind_parameter(nb::module_& module) {
  nb::class_<Param>(module, "Parameter")
      .def_ro("name", &Param::name)
      .def_prop_ro("type", [](const Param& self) { return type_name(self); })
      .def_ro("keyword_only", &Param::keyword_only)
      .def_ro("length", &Param::length)
      .def_ro("written", &Param::written)
      .def_prop_ro("takes_number", [](const Param& self) { return accepts(self, Arg(0)); })
      .def_ro("has_default", &Param::has_default)
      .def_prop_ro("default", [](const Param& self) { return literal_object(self.default_value); });
}

}  // namespace

nb::object literal_object(const Arg& value) {
  if (value.is_number()) return to_python(value.scalar());
  switch (value.tag()) {
    case Arg::Tag::IntList:
      return list_of(value.integers());
    case Arg::Tag::FloatList:
      return list_of(value.reals());
    case Arg::Tag::BoolList:
      return list_of(value.booleans());
    case Arg::Tag::String:
      return nb::cast(value.string());
    case Arg::Tag::ScalarType:
      return nb::borrow(dtype_object(value.dtype()));
    case Arg::Tag::Device:
      return nb::cast(value.device().str());
    default:
      return nb::none();
  }
}

void bind_op_schema(nb::module_& module) {
  nb::module_ schemas = module.def_submodule("schemas");
  bind_parameter(schemas);
  nb::class_<Layout>(schemas, "Layout")
      .def("__init__", [](Layout* self, const std::vector<int64_t>& sizes,
                          const std::vector<int64_t>& strides, nb::handle dtype) {
        new (self) Layout{layout_only(sizes, strides, optional_dtype(dtype).value_or(kFloat32))};
      });
  nb::class_<Schema>(schemas, "Schema")
      .def_prop_ro("name", [](const Schema& self) { return self.op->name; })
      .def_prop_ro("in_place_name", [](const Schema& self) { return in_place_name(*self.op); })
      .def_prop_ro("signature", [](const Schema& self) { return self.op->signature; })
      .def_prop_ro("kind", [](const Schema& self) { return self.op->kind; })
      .def_prop_ro("parameters",
                   [](const Schema& self) {
                     return std::vector<Param>(self.op->params.begin(), self.op->params.end());
                   })
      .def_prop_ro("results",
                   [](const Schema& self) {
                     const ArrayRef<Result> results = self.op->results;
                     return tuple_of(results.size(),
                                     [&](size_t i) { return nb::str(results[i].name); });
                   })
      .def_prop_ro("sizes", [](const Schema& self) { return self.op->sizes; })
      .def_prop_ro("has_out", [](const Schema& self) { return self.op->has_out; })
      .def_prop_ro("has_inplace", [](const Schema& self) { return self.op->has_inplace; })
      .def_prop_ro("random", [](const Schema& self) { return self.op->random; })
      .def_prop_ro("literal_dims", [](const Schema& self) { return self.op->literal_dims; })
      .def("function",
           [](const Schema& self, bool in_place) {
             if (in_place && !self.op->has_inplace) {
               fail<NotImplementedError>("{} has no in-place form", self.op->name);
             }
             const Form form = in_place ? Form::InPlace : Form::Functional;
             return make_op_function(self.op->name, Style::Function,
                                     {Overload(*self.op, form, false)});
           })
      .def("infer", infer);
  schemas.def("find", find_schema);
  bind_foreign_gradients(schemas);
}

}  // namespace oploom::python
