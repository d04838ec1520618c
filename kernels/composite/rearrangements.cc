// Ops that only move elements, as copies between views.

#include <algorithm>

#include "core/context.h"
#include "core/scratch_list.h"
#include "generated/composite_kernels.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

struct Rotation {
  int64_t dim;
  /// Above 0, and below the size of the dim.
  int64_t shift;
};

using Rotations = SmallVector<Rotation, 8>;

/// One for each dim that moves, however often it is named.
Rotations net_rotations(IntList sizes, IntList shifts, IntList dims) {
  Dims net(sizes.size(), 0);
  for (size_t i = 0; i < dims.size(); ++i) {
    const int64_t dim = wrap_dim(dims[i], std::ssize(sizes));
    net[dim] = (net[dim] + shifts[i] % sizes[dim] + sizes[dim]) % sizes[dim];
  }
  Rotations rotations;
  for (int64_t dim = 0; dim < std::ssize(sizes); ++dim) {
    if (net[dim] != 0) rotations.push_back({dim, net[dim]});
  }
  return rotations;
}

/// Each rotation cuts every block in two, and swaps the parts.
void copy_rotated(const Tensor& to, const Tensor& from, ArrayRef<Rotation> rotations) {
  if (rotations.empty()) return copy_elements(to, from);
  const auto [dim, shift] = rotations[0];
  const int64_t rest = from.sizes()[dim] - shift;
  const ArrayRef<Rotation> others(rotations.data() + 1, rotations.size() - 1);
  copy_rotated(narrowed(to, dim, 0, shift), narrowed(from, dim, rest, shift), others);
  copy_rotated(narrowed(to, dim, shift, rest), narrowed(from, dim, 0, rest), others);
}

/// Copies the elements of `from` that are numbered from `begin` to `end`, in row-major order, to
/// the contiguous `to` from `offset` on. Its dims before `dim` have size 1.
void copy_flattened(const Tensor& to, int64_t offset, const Tensor& from, int64_t dim,
                    int64_t begin, int64_t end) {
  if (begin == end) return;
  if (end - begin == from.numel()) return copy_elements(reshaped(to, from.sizes(), offset), from);
  const int64_t each = from.numel() / from.sizes()[dim];
  // At most three parts: the end of a slice, some whole slices, and the start of another.
  while (begin < end) {
    const int64_t skipped = begin % each;
    const int64_t slices = skipped == 0 ? std::max<int64_t>((end - begin) / each, 1) : 1;
    const int64_t count = std::min(slices * each - skipped, end - begin);
    copy_flattened(to, offset, narrowed(from, dim, begin / each, slices), dim + 1, skipped,
                   skipped + count);
    begin += count;
    offset += count;
  }
}

}  // namespace

void composite::stack(const Context& /*context*/, TensorList tensors, int64_t dim, Tensor& out) {
  ScratchList<Tensor> slices(tensors.size());
  for (const Tensor& tensor : tensors) slices.push_back(unsqueeze(tensor, dim));
  cat_out(out, slices, dim);
}

void composite::flip(const Context& /*context*/, const Tensor& self, IntList dims, Tensor& out) {
  if (self.dim() == 0) return copy_elements(out, self);
  Dims strides(self.strides());
  int64_t offset = 0;
  for (const int64_t dim : dims) {
    offset += (self.size(dim) - 1) * self.stride(dim);
    strides[wrap_dim(dim, self.dim())] *= -1;
  }
  copy_elements(out, strided_view(self, self.sizes(), strides, offset));
}

void composite::roll(const Context& context, const Tensor& self, IntList shifts, IntList dims,
                     Tensor& out) {
  if (dims.empty()) {
    const int64_t count = self.numel();
    const int64_t remainder = shifts[0] % count;
    const int64_t shift = remainder < 0 ? remainder + count : remainder;
    const Tensor from = self.is_contiguous() ? reshaped(self, count) : self;
    copy_flattened(out, 0, from, 0, count - shift, count);
    return copy_flattened(out, shift, from, 0, 0, count - shift);
  }
  // Each rotation in a pass doubles its number of copies.
  constexpr size_t kRotationsPerPass = 4;
  const Rotations rotations = net_rotations(self.sizes(), shifts, dims);
  Tensor source = self;
  size_t done = 0;
  for (; rotations.size() - done > kRotationsPerPass; done += kRotationsPerPass) {
    Tensor rotated = context.temporary(self.sizes(), self.dtype());
    copy_rotated(rotated, source, {rotations.data() + done, kRotationsPerPass});
    source = std::move(rotated);
  }
  copy_rotated(out, source, {rotations.data() + done, rotations.size() - done});
}

void composite::repeat(const Context& /*context*/, const Tensor& self, IntList repeats,
                       Tensor& out) {
  // Each dim of `out` is two: which tile, and where in it. Leaving out those of size 1 keeps the
  // rank within its limit.
  Dims sizes;
  Dims strides;
  const auto add_dim = [&](int64_t size, int64_t stride) {
    if (size == 1) return;
    sizes.push_back(size);
    strides.push_back(stride);
  };
  for (int64_t d = 0; d < out.dim(); ++d) {
    add_dim(repeats[d], 0);
    add_dim(out.sizes()[d] / repeats[d], broadcast_stride(self, d, out.dim()));
  }
  copy_elements(reshaped(out, sizes), strided_view(self, sizes, strides));
}

void composite::constant_pad_nd(const Context& /*context*/, const Tensor& self, IntList pad,
                                Scalar value, Tensor& out) {
  // Peeling the borders off from the outermost dim writes each element once, in the longest runs.
  Tensor inner = out;
  Tensor kept = self;
  for (int64_t pair = std::ssize(pad) / 2 - 1; pair >= 0; --pair) {
    const int64_t dim = self.dim() - 1 - pair;
    const int64_t before = std::max<int64_t>(pad[2 * pair], 0);
    const int64_t after = std::max<int64_t>(pad[2 * pair + 1], 0);
    const int64_t length = out.sizes()[dim] - before - after;
    if (before > 0) fill_elements(narrowed(inner, dim, 0, before), value);
    if (after > 0) fill_elements(narrowed(inner, dim, before + length, after), value);
    inner = narrowed(inner, dim, before, length);
    kept = narrowed(kept, dim, std::max<int64_t>(-pad[2 * pair], 0), length);
  }
  copy_elements(inner, kept);
}

}  // namespace oploom
