// Ops that are one copy or fill, which the backend does itself.

#include <algorithm>
#include <numeric>

#include "core/context.h"
#include "generated/composite_kernels.h"

namespace oploom {
namespace {

/// Writes `from`, cast to `dtype`, to `out`.
void copy_as(const Context& context, const Tensor& from, ScalarType dtype, const Tensor& out) {
  if (dtype == from.dtype() || dtype == out.dtype()) return copy_elements(out, from);
  // With three dtypes there are two casts, and the first may round or truncate. They go a piece at
  // a time, so that a cast never needs a whole-tensor temporary.
  constexpr int64_t kPieceElements = int64_t{1} << 18;
  if (from.numel() <= kPieceElements) {
    const Tensor cast = context.temporary(from.sizes(), dtype);
    copy_elements(cast, from);
    return copy_elements(out, cast);
  }
  int64_t dim = 0;
  while (from.sizes()[dim] == 1) ++dim;
  const int64_t size = from.sizes()[dim];
  for (const auto& [start, end] : {std::pair(int64_t{0}, size / 2), std::pair(size / 2, size)}) {
    copy_as(context, narrowed(from, dim, start, end - start), dtype,
            narrowed(out, dim + out.dim() - from.dim(), start, end - start));
  }
}

}  // namespace

void composite::copy(const Context& context, const Tensor& self, const Tensor& src,
                     bool /*non_blocking*/, Tensor& out) {
  copy_as(context, src, self.dtype(), out);
}

void composite::to_copy(const Context& context, const Tensor& self, std::optional<ScalarType> dtype,
                        std::optional<Device> /*device*/, bool /*non_blocking*/, Tensor& out) {
  copy_as(context, self, dtype.value_or(self.dtype()), out);
}

void composite::clone(const Context& /*context*/, const Tensor& self, Tensor& out) {
  copy_elements(out, self);
}

void composite::fill(const Context& /*context*/, const Tensor& /*self*/, Scalar value,
                     Tensor& out) {
  fill_elements(out, value);
}

void composite::zero(const Context& /*context*/, const Tensor& /*self*/, Tensor& out) {
  fill_elements(out, 0);
}

void composite::fill_diagonal(const Context& /*context*/, const Tensor& self, Scalar fill_value,
                              bool wrap, Tensor& out) {
  copy_elements(out, self);
  if (out.numel() == 0) return;
  const int64_t step = std::reduce(out.strides().begin(), out.strides().end());
  const int64_t rows = out.size(0);
  const int64_t columns = out.size(1);
  for (int64_t row = 0; row < (wrap ? rows : 1); row += columns + 1) {
    const int64_t length = std::min(rows - row, columns);
    fill_elements(strided_view(out, {length}, {step}, row * out.stride(0)), fill_value);
  }
}

}  // namespace oploom
