#include "python/src/op_function.h"

#include <structmember.h>

#include <algorithm>
#include <cstddef>
#include <memory>

#include "core/dispatch.h"
#include "core/packs.h"
#include "core/selection.h"
#include "python/src/op_call.h"
#include "python/src/sequences.h"

namespace oploom::python {
namespace {

struct Binding {
  std::string path;
  Style style;
  std::vector<Overload> overloads;
};

struct OpFunction {
  PyObject header;
  vectorcallfunc vectorcall;
  Binding* binding;
};

// They differ only in that the second binds to an instance, so a function can be a class attribute.
PyTypeObject* function_type = nullptr;
PyTypeObject* method_type = nullptr;

const Binding& binding_of(PyObject* self) { return *reinterpret_cast<OpFunction*>(self)->binding; }

[[noreturn]] void refuse(const Binding& binding, const PythonCall& call, ArrayRef<Mismatch> found) {
  const Overload& first = binding.overloads[0];
  if (found.size() == 1) {
    fail<TypeError>("{}: {}", form_name(*first.op, first.form), found[0].explain(first, call));
  }
  std::string text = format_text("{}{}: the arguments fit no overload", base_name(*first.op),
                                 first.form == Form::InPlace ? "_" : "");
  for (size_t i = 0; i < found.size(); ++i) {
    const Overload& overload = binding.overloads[i];
    text += format_text("\n  {}\n    {}", overload.op->signature, found[i].explain(overload, call));
  }
  throw TypeError(text);
}

[[gnu::noinline]] nb::object convert_and_run(const Binding& binding, const PythonCall& call,
                                             Arguments& arguments) {
  SmallVector<Mismatch, 8> mismatches;
  for (const Overload& overload : binding.overloads) {
    if (arguments.match(overload, call, Matching::Converting)) return run_call(overload, arguments);
    mismatches.push_back(arguments.mismatch());
  }
  // The row of an op that was left out has no parameters, so nothing fits it.
  for (const Overload& overload : binding.overloads) check_selected(*overload.op);
  if (binding.style >= Style::Operator) return nb::borrow(Py_NotImplemented);
  refuse(binding, call, mismatches);
}

PyObject* vectorcall(PyObject* self, PyObject* const* values, size_t flags, PyObject* keywords) {
  return guarded([&] {
    const Binding& binding = binding_of(self);
    PythonCall call{values, static_cast<size_t>(PyVectorcall_NARGS(flags)), keywords};
    PyObject* swapped[2];
    if (binding.style == Style::Reflected) {
      if (call.positional_count != 2 || (keywords != nullptr && PyTuple_GET_SIZE(keywords) > 0)) {
        fail<TypeError>("{}: expected two operands", binding.path);
      }
      swapped[0] = values[1];
      swapped[1] = values[0];
      call.values = swapped;
    }
    Arguments arguments;
    for (const Overload& overload : binding.overloads) {
      if (arguments.match(overload, call, Matching::Exact)) return run_call(overload, arguments);
    }
    return convert_and_run(binding, call, arguments);
  });
}

void deallocate(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  delete reinterpret_cast<OpFunction*>(self)->binding;
  PyObject_Free(self);
  Py_DECREF(type);
}

PyObject* bind_to_instance(PyObject* self, PyObject* instance, PyObject* /*type*/) {
  return instance == nullptr ? Py_NewRef(self) : PyMethod_New(self, instance);
}

/// Being a descriptor is what makes help() and `inspect` treat a function as a routine.
PyObject* stay_unbound(PyObject* self, PyObject* /*instance*/, PyObject* /*type*/) {
  return Py_NewRef(self);
}

PyObject* represent(PyObject* self) {
  return PyUnicode_FromFormat("<op oploom.%s>", binding_of(self).path.c_str());
}

PyObject* get_name(PyObject* self, void* /*closure*/) {
  const std::string& path = binding_of(self).path;
  return PyUnicode_FromString(path.c_str() + (path.rfind('.') + 1));
}

PyObject* get_path(PyObject* self, void* /*closure*/) {
  return PyUnicode_FromString(binding_of(self).path.c_str());
}

/// A string tells pickle and copy to find the object by that name.
PyObject* reduce(PyObject* self, PyObject* /*unused*/) { return get_path(self, nullptr); }

PyObject* get_signatures(PyObject* self, void* /*closure*/) {
  return guarded([&] {
    const std::vector<Overload>& overloads = binding_of(self).overloads;
    return tuple_of(overloads.size(),
                    [&](size_t i) { return nb::str(overloads[i].op->signature); });
  });
}

/// The texts of the built-in ops are loaded only when asked for.
nb::object doc_of(const Op& op) {
  const OpPack* pack = find_pack(namespace_of(op.name));
  if (pack == nullptr) return nb::module_::import_("oploom._op_docs").attr("DOCS")[op.name];
  const auto index = std::find(pack->ops.begin(), pack->ops.end(), &op) - pack->ops.begin();
  return nb::str(format_text("{}\n    {}", op.signature, pack->docs[index]).c_str());
}

PyObject* get_doc(PyObject* self, void* /*closure*/) {
  return guarded([&] {
    nb::list parts;
    for (const Overload& overload : binding_of(self).overloads) parts.append(doc_of(*overload.op));
    return nb::str("\n\n").attr("join")(parts);
  });
}

PyTypeObject* create_type(const char* name, descrgetfunc get, unsigned flags) {
  static PyMemberDef members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(OpFunction, vectorcall), READONLY, nullptr},
      {},
  };
  static PyGetSetDef properties[] = {
      {"__name__", get_name, nullptr, nullptr, nullptr},
      {"__qualname__", get_path, nullptr, nullptr, nullptr},
      {"__doc__", get_doc, nullptr, nullptr, nullptr},
      {"signatures", get_signatures, nullptr, "The overloads, in the order they are tried.",
       nullptr},
      {},
  };
  static PyMethodDef methods[] = {{"__reduce__", reduce, METH_NOARGS, nullptr}, {}};
  PyType_Slot slots[] = {
      {Py_tp_call, reinterpret_cast<void*>(PyVectorcall_Call)},
      {Py_tp_dealloc, reinterpret_cast<void*>(deallocate)},
      {Py_tp_descr_get, reinterpret_cast<void*>(get)},
      {Py_tp_repr, reinterpret_cast<void*>(represent)},
      {Py_tp_members, members},
      {Py_tp_getset, properties},
      {Py_tp_methods, methods},
      {},
  };
  flags |= Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE |
           Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyType_Spec spec = {name, sizeof(OpFunction), 0, flags, slots};
  return reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
}

}  // namespace

void create_op_function_types(nb::module_& module) {
  function_type = create_type("oploom.OpFunction", stay_unbound, 0);
  method_type = create_type("oploom.OpMethod", bind_to_instance, Py_TPFLAGS_METHOD_DESCRIPTOR);
  module.attr("OpFunction") = nb::handle(function_type);
  module.attr("OpMethod") = nb::handle(method_type);
}

nb::object make_op_function(std::string path, Style style, std::vector<Overload> overloads) {
  auto binding = std::make_unique<Binding>(Binding{std::move(path), style, std::move(overloads)});
  OpFunction* function =
      PyObject_New(OpFunction, style == Style::Function ? function_type : method_type);
  if (function == nullptr) nb::raise_python_error();
  function->vectorcall = vectorcall;
  function->binding = binding.release();
  return nb::steal(&function->header);
}

}  // namespace oploom::python
