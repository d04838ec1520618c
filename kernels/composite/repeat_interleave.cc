// Repeating each slice of a tensor: a broadcast if all are repeated alike, else an index_select.

#include "core/context.h"
#include "generated/composite_kernels.h"
#include "oploom/ops.h"

namespace oploom {

void composite::repeat_interleave(const Context& context, const Tensor& self, int64_t repeats,
                                  std::optional<int64_t> dim,
                                  std::optional<int64_t> /*output_size*/, Tensor& out) {
  if (out.numel() == 0) return;
  const int64_t after = dim ? wrap_dim(*dim, self.dim()) + 1 : self.dim();
  // A copy cannot both repeat single elements and transpose at speed.
  const Tensor source = after == self.dim() && repeats > 1 ? context.contiguous(self) : self;
  Dims sizes(source.sizes());
  Dims strides(source.strides());
  sizes.insert(after, repeats);
  strides.insert(after, 0);
  copy_elements(reshaped(out, sizes), strided_view(source, sizes, strides));
}

void composite::repeat_interleave(const Context& context, const Tensor& self, const Tensor& repeats,
                                  std::optional<int64_t> dim, std::optional<int64_t> output_size,
                                  Tensor& out) {
  if (repeats.numel() == 1) {
    repeat_interleave_out(out, self, repeats.item<int64_t>(), dim, output_size);
    return;
  }
  Tensor index = output_size ? context.temporary({*output_size}, repeats.dtype()) : Tensor();
  repeat_interleave_out(index, repeats, output_size);
  const Tensor slices = dim ? self : reshaped(context.contiguous(self), {self.numel()});
  index_select_out(out, slices, dim.value_or(0), index);
}

}  // namespace oploom
