// The ops that bring a gradient to the shape of its argument.

#include <algorithm>

#include "core/context.h"
#include "core/overlap.h"
#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "kernels/composite/widening.h"
#include "oploom/ops.h"

namespace oploom {

void composite::sum_to_size(const Context& /*context*/, const Tensor& self, IntList size,
                            Tensor& out) {
  Dims kept(size);
  while (std::ssize(kept) < self.dim()) kept.insert(0, 1);
  Dims dims;
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (kept[d] != self.size(d)) dims.push_back(d);
  }
  Tensor target = reshaped(out, kept);
  if (dims.empty()) return copy_elements(target, self);
  sum_out(target, self, dims, true);
}

void composite::pad_to_size(const Context& /*context*/, const Tensor& self, IntList /*size*/,
                            Tensor& out) {
  fill_elements(out, 0);
  if (self.numel() == 0) return;
  Tensor from = self.dim() > 0 ? self : self.unsqueeze(0);
  Tensor to = out.dim() > 0 ? out : out.unsqueeze(0);
  for (int64_t d = 0; d < to.dim(); ++d) {
    const int64_t length = std::min(from.size(d), to.size(d));
    from = narrowed(from, d, 0, length);
    to = narrowed(to, d, 0, length);
  }
  copy_elements(to, from);
}

void composite::straight_through(const Context& /*context*/, const Tensor& self,
                                 const Tensor& /*source*/, Tensor& out) {
  copy_elements(out, self);
}

void composite::add_strided(const Context& context, const Tensor& self, const Tensor& source,
                            IntList stride, int64_t offset, Tensor& out) {
  copy_elements(out, self);
  if (source.numel() == 0) return;
  Dims expanded;
  for (int64_t d = 0; d < source.dim(); ++d) {
    if (stride[d] == 0) expanded.push_back(d);
  }
  const Tensor sums = expanded.empty()
                          ? source
                          : sum_out(Fresh(), source, expanded, true, compute_dtype(source.dtype()));
  Tensor view = strided_view(out, sums.sizes(), stride, offset);
  if (!overlaps_itself(view)) {
    add_(view, sums);
    return;
  }
  const Tensor all = arange_out(Fresh(), out.numel(), kInt64, out.device());
  const Tensor places = context.contiguous(strided_view(all, sums.sizes(), stride, offset));
  Tensor totals = widened(context, out);
  index_add_(totals, 0, reshaped(places, {places.numel()}),
             reshaped(context.contiguous(widened(context, sums)), {places.numel()}));
  if (totals.dtype() != out.dtype()) copy_elements(out, totals);
}

}  // namespace oploom
