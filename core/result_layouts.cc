#include "core/result_layouts.h"

#include "core/channels_last.h"
#include "core/dispatch.h"
#include "core/tensor_layout.h"

namespace oploom {

Tensor layout_only(IntList sizes, IntList strides, ScalarType dtype) {
  if (sizes.size() != strides.size()) {
    fail<ValueError>("expected a stride for each of the sizes {}, but got {}", sizes, strides);
  }
  return strided_view(placeholder_tensor(sizes, dtype, kCPU), sizes, strides);
}

std::vector<ResultLayout> result_layouts(const Op& op, const Arg* args) {
  try {
    if (op.is_view() || op.is_decomposition()) {
      fail<NotImplementedError>("a {} has no shape rule", op.kind);
    }
    Call call(select_case(op, args), args);
    prepare_call(call);
    std::vector<ResultLayout> layouts(op.results.size());
    for (size_t i = 0; i < layouts.size(); ++i) {
      const TensorSpec& spec = call.specs[i];
      layouts[i].dtype = spec.dtype;
      if (call.is_dynamic()) continue;
      Tensor result = placeholder_tensor(spec.allocated_sizes(), spec.dtype, kCPU, spec.like);
      apply_memory_format(spec, result);
      layouts[i].sized = true;
      layouts[i].sizes.assign(result.sizes());
      layouts[i].strides.assign(result.strides());
    }
    return layouts;
  } catch (Error& error) {
    error.add_context(op.name);
    throw;
  }
}

}  // namespace oploom
