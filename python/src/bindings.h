#pragma once

// The parts of the module, each defined in the file that it is named for.

#include "python/src/errors.h"

namespace oploom::python {

void bind_op_table(nb::module_& module);
void bind_op_schema(nb::module_& module);
/// bind_op_schema() calls it.
void bind_foreign_gradients(nb::module_& schemas);
void bind_func(nb::module_& module);
void bind_tensor_attributes();
void bind_raw_bytes(nb::module_& module);
void bind_settings(nb::module_& module);
void bind_cuda(nb::module_& module);
void bind_profiler(nb::module_& module);
/// In runtime_module.cc. It calls the next two.
void bind_runtime(nb::module_& module);
void bind_runtime_graph(nb::module_& module);
void bind_runtime_report(nb::module_& module);

}  // namespace oploom::python
