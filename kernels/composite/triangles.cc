// tril and triu: a copy, and then a few fills of strided views that tile the other triangle.

#include <algorithm>

#include "core/context.h"
#include "generated/composite_kernels.h"

namespace oploom {
namespace {

/// The dim that is `back` before the end.
struct Axis {
  Axis(const Tensor& out, int64_t back)
      : dim(out.dim() - back), size(out.size(dim)), stride(out.stride(dim)) {}

  int64_t dim;
  int64_t size;
  int64_t stride;
};

/// Copies every matrix, with zeros where the column exceeds the row by over `diagonal`.
void copy_below(const Tensor& out, const Tensor& self, Axis rows, Axis columns, int64_t diagonal) {
  // The rows, the columns, and then the dims along which a rectangle repeats.
  Dims sizes = {0, 0};
  Dims strides = {rows.stride, columns.stride};
  for (int64_t d = 0; d < out.dim() - 2; ++d) {
    if (out.sizes()[d] == 1) continue;
    sizes.push_back(out.sizes()[d]);
    strides.push_back(out.strides()[d]);
  }
  const auto zero = [&](int64_t row, int64_t column, int64_t height, int64_t width) {
    if (height == 0 || width == 0) return;
    sizes[0] = height;
    sizes[1] = width;
    const int64_t offset = row * rows.stride + column * columns.stride;
    fill_elements(strided_view(out, sizes, strides, offset), 0);
  };

  // Two rectangles leave the upper triangle of a square, whose corner is at (top, left).
  const int64_t first = std::clamp(diagonal, -rows.size, columns.size - 1) + 1;
  const int64_t top = std::max<int64_t>(-first, 0);
  const int64_t left = std::max<int64_t>(first, 0);
  int64_t side = std::min(rows.size - top, columns.size - left);
  const auto rest = [&](const Tensor& whole) {
    return narrowed(narrowed(whole, rows.dim, top, rows.size - top), columns.dim, 0, left + side);
  };
  if (top < rows.size && left + side > 0) copy_elements(rest(out), rest(self));
  zero(0, 0, top, columns.size);
  zero(top, left + side, side, columns.size - left - side);

  // A triangle is a square and two equal triangles of half its side, which one more dim spans.
  for (; side > 0; side /= 2) {
    const int64_t square = side - side / 2;
    zero(top, left + side / 2, square, square);
    sizes.push_back(2);
    strides.push_back(square * (rows.stride + columns.stride));
  }
}

}  // namespace

void composite::tril(const Context& /*context*/, const Tensor& self, int64_t diagonal,
                     Tensor& out) {
  if (out.numel() == 0) return;
  copy_below(out, self, {out, 2}, {out, 1}, diagonal);
}

void composite::triu(const Context& /*context*/, const Tensor& self, int64_t diagonal,
                     Tensor& out) {
  if (out.numel() == 0) return;
  copy_below(out, self, {out, 1}, {out, 2}, -std::max(diagonal, -INT64_MAX));
}

}  // namespace oploom
