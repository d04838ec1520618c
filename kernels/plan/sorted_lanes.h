#pragma once

// A lane is the elements along the dim that sort or topk works on.

#include <algorithm>

#include "core/context.h"

namespace oploom {

/// The view of `tensor` with `dim` moved to the end. A 0-d tensor counts as having one dim.
inline Tensor with_dim_last(const Tensor& tensor, int64_t dim) {
  if (tensor.dim() == 0) return reshaped(tensor, 1);
  Dims sizes(tensor.sizes());
  Dims strides(tensor.strides());
  std::rotate(&sizes[dim], &sizes[dim] + 1, sizes.end());
  std::rotate(&strides[dim], &strides[dim] + 1, strides.end());
  return strided_view(tensor, sizes, strides);
}

/// Calls `kernel(input, values, indices)` on tensors that are contiguous with `dim` last. They are
/// the given ones where those already lie so, and temporaries otherwise.
template <class Kernel>
void on_contiguous_lanes(const Context& context, const Tensor& self, int64_t dim,
                         const Tensor& values, const Tensor& indices, const Kernel& kernel) {
  dim = wrap_dim(dim, self.dim());
  const Tensor input = context.contiguous(with_dim_last(self, dim));
  Tensor values_out = with_dim_last(values, dim);
  Tensor indices_out = with_dim_last(indices, dim);
  if (values_out.is_contiguous()) return kernel(input, values_out, indices_out);
  Tensor value_lanes = context.temporary(values_out.sizes(), values.dtype());
  Tensor index_lanes = context.temporary(indices_out.sizes(), kInt64);
  kernel(input, value_lanes, index_lanes);
  copy_elements(values_out, value_lanes);
  copy_elements(indices_out, index_lanes);
}

}  // namespace oploom
