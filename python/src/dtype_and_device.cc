#include "python/src/dtype_and_device.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <new>

#include "core/dtypes.h"

namespace oploom::python {
namespace {

using namespace nb::literals;

struct DType {
  ScalarType value;
};

PyObject* dtype_objects[kScalarTypeCount];

void bind_dtype(nb::module_& module) {
  nb::class_<DType> type(module, "dtype", "The type of a tensor's elements.", nb::is_final());
  type.def_prop_ro("name", [](DType self) { return dtype_name(self.value); })
      .def_prop_ro("itemsize", [](DType self) { return item_size(self.value); })
      .def_prop_ro("is_floating_point", [](DType self) { return is_floating(self.value); })
      .def_prop_ro("is_signed", [](DType self) { return self.value > kUInt8; })
      .def("__repr__", [](DType self) { return format_text("oploom.{}", self.value); })
      .def("__reduce__", [](DType self) { return dtype_name(self.value); })
      .attr("__module__") = "oploom";
  for (int i = 0; i < kScalarTypeCount; ++i) {
    const auto dtype = static_cast<ScalarType>(i);
    dtype_objects[i] = nb::cast(DType{dtype}).release().ptr();
    module.attr(dtype_name(dtype)) = dtype_object(dtype);
  }
}

void construct_device(Device* self, nb::handle type, std::optional<int64_t> index) {
  std::optional<Device> device = to_device(type);
  if (!device)
    fail<TypeError>("device: expected a str or a device, but got {}", describe_type(type));
  if (index && !(device->is_cpu() && *index == 0)) {
    const std::string name =
        PyUnicode_Check(type.ptr()) ? std::string(utf8_of(type)) : device->str();
    device = Device(format_text("{}:{}", name, *index));
  }
  new (self) Device(*device);
}

void bind_device(nb::module_& module) {
  nb::class_<Device> type(module, "device", "Where a tensor's memory is.", nb::is_final());
  type.def("__init__", construct_device, "type"_a, "index"_a = nb::none())
      .def_prop_ro("type", [](Device self) { return self.is_cpu() ? "cpu" : "cuda"; })
      .def_prop_ro("index",
                   [](Device self) { return self.is_cpu() ? nb::none() : nb::cast(+self.index); })
      .def(
          "__eq__", [](Device self, Device other) { return self == other; }, nb::is_operator())
      .def("__hash__", [](Device self) { return static_cast<int>(self.type) * 256 + self.index; })
      .def("__str__", &Device::str)
      .def("__repr__",
           [](Device self) {
             return self.is_cpu() ? "device(type='cpu')"
                                  : format_text("device(type='cuda', index={})", +self.index);
           })
      .def("__reduce__",
           [](Device self) {
             return nb::make_tuple(nb::type<Device>(), nb::make_tuple(self.str()));
           })
      .attr("__module__") = "oploom";
}

}  // namespace

void bind_dtype_and_device(nb::module_& module) {
  bind_dtype(module);
  bind_device(module);
}

nb::handle dtype_object(ScalarType dtype) { return dtype_objects[static_cast<int>(dtype)]; }

std::optional<ScalarType> to_dtype(nb::handle value) {
  for (int i = 0; i < kScalarTypeCount; ++i) {
    if (value.is(dtype_objects[i])) return static_cast<ScalarType>(i);
  }
  if (value.is(&PyBool_Type)) return kBool;
  if (value.is(&PyLong_Type)) return kInt64;
  if (value.is(&PyFloat_Type)) return kFloat64;
  return std::nullopt;
}

std::optional<Device> to_device(nb::handle value) {
  if (PyUnicode_Check(value.ptr())) return Device(utf8_of(value));
  if (nb::isinstance<Device>(value) && nb::inst_ready(value)) return *nb::inst_ptr<Device>(value);
  return std::nullopt;
}

std::string_view utf8_of(nb::handle text) {
  Py_ssize_t size = 0;
  const char* data = PyUnicode_AsUTF8AndSize(text.ptr(), &size);
  if (data == nullptr) nb::raise_python_error();
  return {data, static_cast<size_t>(size)};
}

std::optional<ScalarType> optional_dtype(nb::handle value) {
  const std::optional<ScalarType> dtype = to_dtype(value);
  if (dtype || value.is_none()) return dtype;
  fail<TypeError>("expected dtype to be an oploom.dtype, but got {}", describe_type(value));
}

std::optional<Device> optional_device(nb::handle value) {
  const std::optional<Device> device = to_device(value);
  if (device || value.is_none()) return device;
  fail<TypeError>("expected device to be a str or an oploom.device, but got {}",
                  describe_type(value));
}

}  // namespace oploom::python
