// The attributes of a Tensor that need C++ and are not ops. oploom/_tensor.py adds the rest.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "core/boxed_call.h"
#include "core/dispatch.h"
#include "python/src/bindings.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/nested_lists.h"
#include "python/src/numbers.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

using namespace nb::literals;

template <class Function, class... Extras>
void add_method(const char* name, Function function, const Extras&... extras) {
  nb::cpp_function_def(function, nb::scope(tensor_type), nb::name(name), nb::is_method(),
                       extras...);
}

template <class Getter>
void add_property(const char* name, Getter getter, const char* doc) {
  const nb::object function = nb::cpp_function(getter, nb::is_method());
  nb::handle(tensor_type).attr(name) =
      nb::handle(&PyProperty_Type)(function, nb::none(), nb::none(), doc);
}

Tensor with_dims_reversed(const Tensor& tensor) {
  static const Op& permute = *find_op("permute").op;
  Dims dims;
  for (int64_t d = tensor.dim(); d-- > 0;) dims.push_back(d);
  const Arg args[] = {tensor, IntList(dims)};
  Tensor view;
  dispatch_view(permute, args, &view, nullptr);
  return view;
}

nb::object size(const Tensor& self, std::optional<int64_t> dim) {
  return dim ? nb::int_(self.size(*dim)) : tuple_of(self.sizes());
}

nb::object stride(const Tensor& self, std::optional<int64_t> dim) {
  return dim ? nb::int_(self.stride(*dim)) : tuple_of(self.strides());
}

}  // namespace

void bind_tensor_attributes() {
  using Self = const Tensor&;
  add_property(
      "shape", [](Self self) { return tuple_of(self.sizes()); }, "The size of each dim.");
  add_property(
      "ndim", [](Self self) { return self.dim(); }, "The number of dims.");
  add_property(
      "dtype", [](Self self) { return dtype_object(self.dtype()); }, "The type of the elements.");
  add_property(
      "device", [](Self self) { return self.device(); }, "Where the memory is.");
  add_property("T", with_dims_reversed, "A view with the dims in reverse order.");

  add_method("size", size, "dim"_a = nb::none(), "The size of `dim`, or of every dim.");
  add_method("stride", stride, "dim"_a = nb::none(),
             "The stride, in elements, of `dim` or of all.");
  add_method("dim", [](Self self) { return self.dim(); });
  add_method("numel", [](Self self) { return self.numel(); });
  add_method("element_size", [](Self self) { return item_size(self.dtype()); });
  add_method("data_ptr", [](Self self) { return reinterpret_cast<uintptr_t>(self.data_ptr()); });
  add_method("is_contiguous", [](Self self) { return self.is_contiguous(); });
  add_method("is_floating_point", [](Self self) { return is_floating(self.dtype()); });
  add_method("is_read_only", [](Self self) { return self.is_read_only(); });
  add_method("item", [](Self self) { return to_python(self.item()); });
  add_method("tolist", tensor_to_lists, "The elements as nested lists.");
  add_method("__repr__", [](Self self) { return to_string(self); });
  add_method("__dlpack__", export_capsule, nb::kw_only(), "stream"_a = nb::none(),
             "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none());
  add_method("__dlpack_device__", [](Self self) {
    const dlpack::Device device = to_dlpack_device(self.device());
    return nb::make_tuple(device.device_type, device.device_id);
  });
}

}  // namespace oploom::python
