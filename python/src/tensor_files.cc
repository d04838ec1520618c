// What oploom.save and oploom.load call.

#include <nanobind/stl/filesystem.h>

#include "oploom/runtime/files.h"
#include "python/src/runtime_calls.h"

namespace oploom::python {

void bind_tensor_files(nb::module_& module) {
  using Path = const std::filesystem::path&;
  module.def("_load_npy", runtime::load_npy, nb::call_guard<ReleasedGil>());
  module.def("_load_safetensors", [](Path path) {
    return to_dict([&] {
      const ReleasedGil released;
      return runtime::load_safetensors(path);
    }());
  });
  module.def("_save_npy", [](nb::handle array, Path path) {
    const Tensor tensor = as_tensor(array);
    const ReleasedGil released;
    runtime::save_npy(tensor, path);
  });
  module.def("_save_safetensors", [](const nb::dict& arrays, Path path) {
    const runtime::NamedTensors tensors = to_named_tensors(arrays);
    const ReleasedGil released;
    runtime::save_safetensors(tensors, path);
  });
}

}  // namespace oploom::python
