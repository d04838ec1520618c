#pragma once

#include "core/op.h"

namespace oploom::meta {

/// Throws unless `tensor` has the sizes and the dtype of `result`, as that result's gradient does.
inline void check_like(const Tensor& tensor, const TensorSpec& result,
                       const char* argument = "grad_output") {
  check_dtype(tensor.dtype(), dtype_set(result.dtype), argument);
  if (tensor.sizes() == IntList(result.sizes)) return;
  fail<ValueError>("expected {} to have shape {}, but got {}", argument, result.sizes,
                   tensor.sizes());
}

}  // namespace oploom::meta
