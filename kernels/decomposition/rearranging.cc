// Joining, repeating and picking elements.

#include <algorithm>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {

Tensor decomposition::hstack(TensorList tensors) {
  const std::vector<Tensor> parts = oploom::atleast_1d(tensors);
  return cat(parts, !parts.empty() && parts[0].dim() > 1 ? 1 : 0);
}

Tensor decomposition::vstack(TensorList tensors) { return cat(oploom::atleast_2d(tensors), 0); }

Tensor decomposition::tile(const Tensor& self, IntList dims) {
  Dims repeats(std::max<int64_t>(self.dim() - std::ssize(dims), 0), 1);
  for (const int64_t count : dims) repeats.push_back(count);
  return self.repeat(repeats);
}

Tensor decomposition::take_along_dim(const Tensor& self, const Tensor& indices,
                                     std::optional<int64_t> dim) {
  if (!dim) return self.flatten().gather(0, indices.flatten());
  check_dtype(indices.dtype(), dtype_set(kInt64), "indices");
  check_least_rank(self, 1, "self");
  const int64_t along = wrap_dim(*dim, self.dim());
  check_rank(indices, self.dim(), "indices");
  Dims sizes(self.sizes());
  sizes[along] = indices.size(along);
  broadcast_into(sizes, indices.sizes(), "indices");
  const Tensor positions =
      oploom::where(indices.lt(0), indices.add(self.size(along)), indices).expand(sizes);
  sizes[along] = self.size(along);
  return self.expand(sizes).gather(along, positions);
}

Tensor decomposition::diag_embed(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  check_least_rank(self, 1, "self");
  dim1 = wrap_dim(dim1, self.dim() + 1, "dim1");
  dim2 = wrap_dim(dim2, self.dim() + 1, "dim2");
  if (dim1 == dim2) fail<ValueError>("expected two dims, but both are {}", dim1);
  // Anything this far out is too large for memory.
  const int64_t side = self.size(-1) + std::abs(std::clamp(offset, -INT64_MAX / 2, INT64_MAX / 2));
  Dims sizes(IntList(self.sizes().data(), self.dim() - 1));
  sizes.insert(std::min(dim1, dim2), side);
  sizes.insert(std::max(dim1, dim2), side);
  Tensor result = zeros(sizes, self.dtype(), self.device());
  result.diagonal(offset, dim1, dim2).copy_(self);
  return result;
}

Tensor decomposition::diag(const Tensor& self, int64_t diagonal) {
  if (self.dim() == 1) return decomposition::diag_embed(self, diagonal, 0, 1);
  check_rank(self, 2, "self, unless it is a vector,");
  return self.diagonal(diagonal).clone();
}

Tensor decomposition::diff(const Tensor& self, int64_t n, int64_t dim,
                           const std::optional<Tensor>& prepend,
                           const std::optional<Tensor>& append) {
  check_least_rank(self, 1, "self");
  dim = wrap_dim(dim, self.dim());
  if (n < 0) fail<ValueError>("expected n to be at least 0, but got {}", n);
  std::vector<Tensor> parts;
  if (prepend) parts.push_back(*prepend);
  parts.push_back(self);
  if (append) parts.push_back(*append);
  for (const Tensor& part : parts) check_rank(part, self.dim(), "prepend and append");
  Tensor result = parts.size() > 1 ? cat(parts, dim) : self;
  if (n == 0 || result.size(dim) == 0) return (n == 0 ? self : result).clone();
  const ScalarType dtype = result.dtype();
  if (n > 1) result = widened(result);
  for (; n > 0 && result.size(dim) > 0; --n) {
    const Tensor later = result.slice(dim, 1);
    const Tensor earlier = result.slice(dim, 0, -1);
    result = result.dtype() == kBool ? later.ne(earlier) : later.sub(earlier);
  }
  return result.to(dtype);
}

std::vector<Tensor> decomposition::where(const Tensor& condition) {
  return nonzero(oploom::atleast_1d(condition)).t().contiguous().unbind(0);
}

Tensor decomposition::pixel_shuffle(const Tensor& self, int64_t upscale_factor) {
  check_least_rank(self, 3, "self");
  const int64_t factor = upscale_factor;
  if (factor <= 0 || factor > INT32_MAX || self.size(-3) % (factor * factor) != 0) {
    fail<ValueError>("expected a factor whose square divides the {} channels, but got {}",
                     self.size(-3), factor);
  }
  const Tensor blocks = self.unflatten(-3, {self.size(-3) / (factor * factor), factor, factor});
  return blocks.movedim({-4, -3}, {-3, -1}).contiguous().flatten(-2).flatten(-3, -2);
}

Tensor decomposition::one_hot(const Tensor& self, int64_t num_classes) {
  if (self.numel() > 0) {
    const auto [least, greatest] = self.aminmax();
    const int64_t low = least.item<int64_t>();
    const int64_t high = greatest.item<int64_t>();
    if (num_classes == -1) num_classes = std::min(high, INT64_MAX - 1) + 1;
    if (low < 0 || high >= num_classes) {
      fail<IndexError>("expected classes in [0, {}), but got {}", num_classes,
                       low < 0 ? low : high);
    }
  } else if (num_classes <= 0) {
    fail<ValueError>("there are no classes to count; give num_classes");
  }
  Dims sizes(self.sizes());
  sizes.push_back(num_classes);
  return zeros(sizes, kInt64, self.device()).scatter_(-1, self.unsqueeze(-1), 1);
}

}  // namespace oploom
