// Sorting and selection. A lane is the elements along the dim that they work on.

#include <algorithm>
#include <numeric>

#include "kernels/shared/backend.h"
#include OPLOOM_FAMILY(sort)

namespace oploom {
namespace {

/// The view of `tensor` with `dim` moved to the end. A 0-d tensor counts as having one dim.
Tensor with_dim_last(const Tensor& tensor, int64_t dim) {
  if (tensor.dim() == 0) return reshaped(tensor, 1);
  Dims sizes(tensor.sizes());
  Dims strides(tensor.strides());
  std::rotate(&sizes[dim], &sizes[dim] + 1, sizes.end());
  std::rotate(&strides[dim], &strides[dim] + 1, strides.end());
  return strided_view(tensor, sizes, strides);
}

/// A lane that repeats one element is already in order. The host writes its indices.
void copy_expanded_lanes(const Context& context, const Tensor& input, const Tensor& values,
                         const Tensor& indices) {
  const int64_t last = input.dim() - 1;
  const int64_t k = values.size(last);
  const Tensor numbers = context.temporary({k}, kInt64);
  std::iota(elements<int64_t>(numbers), elements<int64_t>(numbers) + k, int64_t{0});
  Dims strides(input.dim(), 0);
  strides[last] = 1;
  copy_elements(values, narrowed(input, last, 0, k));
  copy_elements(indices, strided_view(numbers, indices.sizes(), strides));
}

/// Calls `loop(input, values, indices)` on tensors that are contiguous with `dim` last. They are
/// the given ones where those already have that layout, and temporaries otherwise.
template <class Loop>
void on_contiguous_lanes(const Context& context, const Tensor& self, int64_t dim,
                         const Tensor& values, const Tensor& indices, const Loop& loop) {
  const Tensor lanes = with_dim_last(self, dim);
  const Tensor values_out = with_dim_last(values, dim);
  const Tensor indices_out = with_dim_last(indices, dim);
  if (lanes.stride(-1) == 0 && context.device().is_cpu()) {
    return copy_expanded_lanes(context, lanes, values_out, indices_out);
  }
  const Tensor input = context.contiguous(lanes);
  if (values_out.is_contiguous()) return loop(input, values_out, indices_out);
  const Tensor value_lanes = context.temporary(values_out.sizes(), values.dtype());
  const Tensor index_lanes = context.temporary(indices_out.sizes(), kInt64);
  loop(input, value_lanes, index_lanes);
  copy_elements(values_out, value_lanes);
  copy_elements(indices_out, index_lanes);
}

}  // namespace

void backend::sort(const Context& context, const Tensor& self, int64_t dim, bool descending,
                   Tensor& values, Tensor& indices) {
  if (self.numel() == 0) return;
  dim = wrap_dim(dim, self.dim());
  if (kSortsAlongAnyDim) {
    return sort_lanes(context, context.contiguous(self), dim, descending, values, indices);
  }
  on_contiguous_lanes(context, self, dim, values, indices,
                      [&](const Tensor& input, const Tensor& sorted, const Tensor& order) {
                        sort_lanes(context, input, input.dim() - 1, descending, sorted, order);
                      });
}

void backend::sort(const Context& context, const Tensor& self, std::optional<bool> /*stable*/,
                   int64_t dim, bool descending, Tensor& values, Tensor& indices) {
  sort(context, self, dim, descending, values, indices);
}

void backend::topk(const Context& context, const Tensor& self, int64_t /*k*/, int64_t dim,
                   bool largest, bool /*sorted*/, Tensor& values, Tensor& indices) {
  if (values.numel() == 0) return;
  on_contiguous_lanes(context, self, wrap_dim(dim, self.dim()), values, indices,
                      [&](const Tensor& input, const Tensor& best, const Tensor& order) {
                        select_top(context, input, largest, best, order);
                      });
}

void backend::kth_index(const Context& context, const Tensor& self, int64_t k, Tensor& out) {
  if (out.numel() == 0) return;
  if (self.stride(-1) == 0) return fill_elements(out, k - 1);
  select_rank(context, context.contiguous(self), k - 1, out);
}

}  // namespace oploom
