// Medians, quantiles and histograms.

#include <algorithm>
#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

using Pair = std::tuple<Tensor, Tensor>;

/// A tensor with no dims is one line.
Tensor lines_of(const Tensor& self, int64_t dim) {
  Tensor lines = oploom::atleast_1d(self).detach();
  if (lines.size(dim) == 0) fail<IndexError>("expected dim {} to have elements", dim);
  return lines;
}

/// The index of the `k`-th smallest element of each line, with `dim` kept.
Tensor index_of_kth(const Tensor& lines, int64_t dim, int64_t k) {
  return _kth_index(lines.movedim(dim, -1), k).unsqueeze(dim);
}

/// The elements of `self` that `indices` names, one from each line, and those indices.
Pair picked(const Tensor& self, int64_t dim, const Tensor& indices, bool keepdim) {
  const Tensor values = oploom::atleast_1d(self).gather(dim, indices);
  if (keepdim && self.dim() > 0) return {values, indices};
  return {values.squeeze(dim), indices.squeeze(dim)};
}

Tensor whole_ranks(const Tensor& ranks, std::string_view interpolation) {
  if (interpolation == "higher") return ranks.ceil().to(kInt64);
  if (interpolation == "nearest") return ranks.round().to(kInt64);
  if (interpolation == "linear" || interpolation == "midpoint" || interpolation == "lower") {
    return ranks.to(kInt64);
  }
  fail<ValueError>(
      "expected interpolation to be linear, lower, higher, midpoint or nearest, but got '{}'",
      interpolation);
}

}  // namespace

Pair decomposition::kthvalue(const Tensor& self, int64_t k, int64_t dim, bool keepdim) {
  dim = wrap_dim(dim, self.dim());
  return picked(self, dim, index_of_kth(lines_of(self, dim), dim, k), keepdim);
}

Pair decomposition::median(const Tensor& self, int64_t dim, bool keepdim) {
  dim = wrap_dim(dim, self.dim());
  const Tensor lines = lines_of(self, dim);
  const Tensor middle = index_of_kth(lines, dim, (lines.size(dim) + 1) / 2);
  if (!is_floating(self.dtype()) || lines.numel() == 0 || !std::isnan(lines.max().item<double>())) {
    return picked(self, dim, middle, keepdim);
  }
  const Tensor has_nan = lines.isnan().any(dim, true);
  return picked(self, dim, oploom::where(has_nan, lines.argmax(dim, true), middle), keepdim);
}

Tensor decomposition::median(const Tensor& self) {
  if (self.numel() == 0) {
    return self.new_full({}, is_floating(self.dtype()) ? NAN : 0.0F);
  }
  return std::get<0>(decomposition::median(self.flatten(), 0, false));
}

Tensor decomposition::quantile(const Tensor& self, const Tensor& q, std::optional<int64_t> dim,
                               bool keepdim, std::string_view interpolation) {
  if (q.dim() > 0) check_rank(q, 1, "q");
  check_same_dtype(q, self, "q");
  const int64_t along = dim ? wrap_dim(*dim, self.dim()) : 0;
  if (self.numel() == 0) fail<ValueError>("expected self to have elements");
  if (!q.ge(0).logical_and_(q.le(1)).all().item<bool>()) fail<ValueError>("expected q in [0, 1]");

  const Tensor lines = dim && self.dim() > 0 ? self.movedim(along, -1) : self.flatten();
  const Tensor sorted = std::get<0>(lines.sort(-1));
  const int64_t last = sorted.size(-1) - 1;
  const Tensor ranks = q.flatten().to(last < 1 << 24 ? q.dtype() : kFloat64).mul(last);
  const Tensor below = whole_ranks(ranks, interpolation);
  Tensor result = sorted.index_select(-1, below);
  if (interpolation == "linear" || interpolation == "midpoint") {
    const Tensor above = sorted.index_select(-1, ranks.ceil().to(kInt64));
    result = interpolation == "linear" ? result.lerp(above, ranks.sub(below).to(q.dtype()))
                                       : result.lerp(above, 0.5);
  }
  result = result.masked_fill(sorted.slice(-1, -1).isnan(), NAN);

  Dims sizes = reduced_sizes(self.sizes(), dim ? DimSet{1} << along : ~DimSet{0}, keepdim);
  if (q.dim() > 0) sizes.insert(0, q.numel());
  return result.movedim(-1, 0).reshape(sizes).contiguous();
}

Tensor decomposition::quantile(const Tensor& self, double q, std::optional<int64_t> dim,
                               bool keepdim, std::string_view interpolation) {
  if (!(q >= 0 && q <= 1)) fail<ValueError>("expected q in [0, 1], but got {}", q);
  return decomposition::quantile(self, self.new_full({}, q), dim, keepdim, interpolation);
}

Tensor decomposition::histc(const Tensor& self, int64_t bins, Scalar min, Scalar max) {
  if (bins <= 0 || bins > INT32_MAX) fail<ValueError>("expected 1 to 2^31 bins, but got {}", bins);
  const Tensor values = widened(self.detach()).flatten();
  double low = min.float64();
  double high = max.float64();
  if (low == high && values.numel() > 0) {
    const auto [least, greatest] = values.aminmax();
    low = least.item<double>();
    high = greatest.item<double>();
  }
  if (low == high) {
    --low;
    ++high;
  }
  if (!(low < high) || !std::isfinite(low) || !std::isfinite(high)) {
    fail<ValueError>("expected a finite range, but got {} to {}", low, high);
  }
  const Tensor inside = values.ge(low).logical_and_(values.le(high));
  const Tensor width = values.new_full({}, high).sub_(low);
  Tensor places = values.sub(low).mul_(bins).div_(width).to(kInt32).clamp_(0, bins - 1);
  // What is outside goes to one more bin.
  const Tensor counts = oploom::where(inside, places, bins).bincount(std::nullopt, bins + 1);
  return counts.narrow(0, 0, bins).to(self.dtype());
}

}  // namespace oploom
