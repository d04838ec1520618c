#pragma once

// Matrices in memory, and batches of them.

#include "kernels/plan/loop_nest.h"

namespace oploom {

/// Strides are in elements. A matrix with no data is absent.
struct Matrix {
  std::byte* data = nullptr;
  ScalarType dtype = kFloat32;
  int64_t row_stride = 0;
  int64_t column_stride = 0;

  Matrix shifted(int64_t offset) const {
    return {data + offset * item_size(dtype), dtype, row_stride, column_stride};
  }
  /// The part that starts at that element.
  Matrix from(int64_t row, int64_t column) const {
    return shifted(row * row_stride + column * column_stride);
  }
  Matrix transposed() const { return {data, dtype, column_stride, row_stride}; }
};

/// The last two dims of `tensor`, broadcast as they would be.
inline Matrix matrix_of(const Tensor& tensor) {
  const int64_t rank = tensor.dim() > 2 ? tensor.dim() : 2;
  return {tensor.data_ptr(), tensor.dtype(), broadcast_stride(tensor, rank - 2, rank),
          broadcast_stride(tensor, rank - 1, rank)};
}

using NestOffsets = std::array<int64_t, kMaxStrided>;

/// Each operand's offset at trip `position` of the nest's loops from `first` on.
inline NestOffsets offsets_at(const LoopNest& nest, int64_t position, size_t first = 0) {
  NestOffsets offsets{};
  for (size_t d = first; d < nest.size() && position > 0; ++d) {
    const int64_t outer = d + 1 < nest.size() ? position / nest[d].size : 0;
    const int64_t here = position - outer * nest[d].size;
    for (int k = 0; k < kMaxStrided; ++k) offsets[k] += here * nest[d].stride[k];
    position = outer;
  }
  return offsets;
}

}  // namespace oploom
