// cat and flatten_dense_tensors. Dense inputs are copied as bands of bytes, and those that need a
// cast or have gaps by their elements.

#include "kernels/shared/backend.h"
#include OPLOOM_FAMILY(index)

namespace oploom {

void backend::cat(const Context& /*context*/, TensorList tensors, int64_t dim, Tensor& out) {
  if (out.numel() == 0) return;
  dim = wrap_dim(dim, out.dim());
  plan::CatPlan plan{tensors, out};
  for (int64_t d = 0; d < dim; ++d) plan.height *= out.sizes()[d];
  PartCopier parts;
  int64_t start = 0;
  for (const Tensor& input : tensors) {
    if (input.numel() == 0) continue;  // It may have another rank.
    const int64_t length = input.sizes()[dim];
    if (!plan.is_byte_copy(input)) parts.copy(narrowed(out, dim, start, length), input);
    start += length;
  }
  parts.finish();
  copy_bands(plan);
}

void backend::flatten_dense_tensors(const Context& /*context*/, TensorList tensors, Tensor& out) {
  const plan::CatPlan plan{tensors, out};
  PartCopier parts;
  int64_t start = 0;
  for (const Tensor& input : tensors) {
    if (input.numel() == 0) continue;
    if (!plan.is_byte_copy(input)) parts.copy(reshaped(out, input.sizes(), start), input);
    start += input.numel();
  }
  parts.finish();
  copy_bands(plan);
}

}  // namespace oploom
