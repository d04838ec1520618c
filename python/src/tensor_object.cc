#include "python/src/tensor_object.h"

#include <structmember.h>

#include <cstddef>
#include <new>

#include "python/src/indexing.h"

namespace oploom::python {

PyTypeObject* tensor_type = nullptr;

namespace {

TensorObject* allocate_object() {
  TensorObject* object = PyObject_New(TensorObject, tensor_type);
  if (object == nullptr) nb::raise_python_error();
  object->weak_references = nullptr;
  return object;
}

void deallocate(PyObject* self) {
  auto* object = reinterpret_cast<TensorObject*>(self);
  if (object->weak_references != nullptr) PyObject_ClearWeakRefs(self);
  if (PyErr_Occurred() != nullptr) [[unlikely]] {
    const nb::error_scope set_aside;  // The owner of imported memory may run Python code.
    object->tensor = Tensor();
  }
  object->tensor.~Tensor();
  PyObject_Free(self);
  Py_DECREF(tensor_type);
}

PyObject* refuse_new(PyTypeObject* /*type*/, PyObject* /*args*/, PyObject* /*kwargs*/) {
  PyErr_SetString(PyExc_TypeError, "use oploom.tensor(data) to make a Tensor");
  return nullptr;
}

Py_ssize_t length(PyObject* self) {
  if (tensor_of(self).dim() > 0) return tensor_of(self).sizes()[0];
  PyErr_SetString(PyExc_TypeError, "len() of a tensor with no dims");
  return -1;
}

PyObject* subscript(PyObject* self, PyObject* index) {
  return guarded([&] { return wrap(get_item(tensor_of(self), index)); });
}

int assign_subscript(PyObject* self, PyObject* index, PyObject* value) {
  const nb::object done = nb::steal(guarded([&] {
    if (value == nullptr) fail<TypeError>("the elements of a tensor cannot be deleted");
    set_item(tensor_of(self), index, value);
    return nb::none();
  }));
  return done.is_valid() ? 0 : -1;
}

}  // namespace

void create_tensor_type(nb::module_& module) {
  static PyMemberDef members[] = {
      {"__weaklistoffset__", T_PYSSIZET, offsetof(TensorObject, weak_references), READONLY,
       nullptr},
      {},
  };
  PyType_Slot slots[] = {
      {Py_tp_doc, const_cast<char*>("A strided view of shared memory.")},
      {Py_tp_new, reinterpret_cast<void*>(refuse_new)},
      {Py_tp_dealloc, reinterpret_cast<void*>(deallocate)},
      {Py_tp_members, members},
      {Py_mp_length, reinterpret_cast<void*>(length)},
      {Py_mp_subscript, reinterpret_cast<void*>(subscript)},
      {Py_mp_ass_subscript, reinterpret_cast<void*>(assign_subscript)},
      {},
  };
  PyType_Spec spec = {"oploom.Tensor", sizeof(TensorObject), 0, Py_TPFLAGS_DEFAULT, slots};
  tensor_type = reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&spec)).release().ptr());
  // A metaclass of its own, which oploom/_missing.py gives a __dir__.
  PyType_Slot meta_slots[] = {{Py_tp_base, &PyType_Type}, {}};
  PyType_Spec meta = {"oploom._TensorType", 0, 0, Py_TPFLAGS_DEFAULT, meta_slots};
  Py_SET_TYPE(tensor_type,
              reinterpret_cast<PyTypeObject*>(checked(PyType_FromSpec(&meta)).release().ptr()));
  module.attr("Tensor") = nb::handle(tensor_type);
}

nb::object new_tensor_object() {
  TensorObject* object = allocate_object();
  new (&object->tensor) Tensor;
  return nb::steal(&object->header);
}

nb::object wrap(Tensor&& tensor) {
  TensorObject* object = allocate_object();
  new (&object->tensor) Tensor(std::move(tensor));
  return nb::steal(&object->header);
}

}  // namespace oploom::python
