#include "python/src/bindings.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/nested_lists.h"
#include "python/src/op_function.h"
#include "python/src/tensor_object.h"

NB_MODULE(_C, module) {
  using namespace oploom::python;
  // The types and the dtypes live as long as the process, which nanobind would report as a leak.
  nb::set_leak_warnings(false);
  module.attr("__version__") = OPLOOM_VERSION;
  register_error_translator();
  bind_dtype_and_device(module);
  create_tensor_type(module);
  bind_tensor_attributes();
  bind_from_dlpack(module);
  bind_nested_lists(module);
  bind_raw_bytes(module);
  create_op_function_types(module);
  bind_op_table(module);
  bind_op_schema(module);
  bind_func(module);
  bind_settings(module);
  bind_cuda(module);
  bind_profiler(module);
  bind_runtime(module);
}
