#include "python/src/errors.h"

#include <algorithm>
#include <new>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace oploom::python {
namespace {

template <class E>
bool is(const std::exception& error) {
  return dynamic_cast<const E*>(&error) != nullptr;
}

PyObject* python_type_of(const std::exception& error) {
  if (is<IndexError>(error)) return PyExc_IndexError;
  if (is<TypeError>(error)) return PyExc_TypeError;
  if (is<ValueError>(error)) return PyExc_ValueError;
  if (is<NotImplementedError>(error)) return PyExc_NotImplementedError;
  if (is<FileError>(error)) return PyExc_OSError;
  if (is<BufferError>(error)) return PyExc_BufferError;
  if (is<OutOfMemoryError>(error) || is<std::bad_alloc>(error) || is<std::length_error>(error)) {
    return PyExc_MemoryError;
  }
  return PyExc_RuntimeError;
}

}  // namespace

void set_python_error(const std::exception& error) {
  // Unlike PyErr_SetString, this takes text that is not UTF-8, such as a path.
  PyErr_Format(python_type_of(error), "%s", error.what());
}

void register_error_translator() {
  nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
    try {
      std::rethrow_exception(thrown);
    } catch (const std::exception& error) {
      set_python_error(error);
    }
  });
}

std::string describe_type(nb::handle value) {
  PyObject* object = value.ptr();
  std::string text = Py_TYPE(object)->tp_name;
  if (!PyList_Check(object) && !PyTuple_Check(object)) return text;
  std::vector<std::string_view> seen;
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(object) && seen.size() < 4; ++i) {
    const std::string_view name = Py_TYPE(PySequence_Fast_GET_ITEM(object, i))->tp_name;
    if (std::ranges::find(seen, name) != seen.end()) continue;
    text.append(seen.empty() ? " of " : " and ").append(name);
    seen.push_back(name);
  }
  return text;
}

}  // namespace oploom::python
