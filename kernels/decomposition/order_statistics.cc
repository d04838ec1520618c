// Medians, quantiles and histograms. The radix sort is about as quick as PyTorch's selection, and
// of a long line only the elements near the wanted rank are sorted.

#include <algorithm>
#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

using Pair = std::tuple<Tensor, Tensor>;

constexpr int64_t kLongLine = 16384;

Tensor order_of(const Tensor& lines, int64_t dim) { return std::get<1>(lines.sort(dim)); }

/// `order_of(line, 0)[rank]`. A sample gives bounds that the element almost surely lies between.
Tensor select_in_line(const Tensor& line, int64_t rank) {
  // Odd, so that it does not keep to one channel or column of the usual widths.
  const int64_t step = static_cast<int64_t>(std::cbrt(line.numel())) | 1;
  const Tensor sample = std::get<0>(line.slice(0, 0, line.numel(), step).sort(0));
  // Four standard deviations of the rank within the sample.
  const auto margin = static_cast<int64_t>(2 * std::sqrt(sample.numel()));
  const Tensor below = line.lt(sample.select(0, std::max<int64_t>(rank / step - margin, 0)));
  const int64_t passed = rank / step > margin ? below.sum().item<int64_t>() : 0;
  Tensor between = passed > 0 ? below.logical_not() : below.new_ones(below.sizes());
  if (rank / step + margin < sample.numel()) {
    between.logical_and_(line.le(sample.select(0, rank / step + margin)));
  }
  const Tensor places = between.nonzero().flatten();
  if (rank < passed || rank - passed >= places.numel()) return order_of(line, 0).narrow(0, rank, 1);
  const Tensor order = order_of(line.index_select(0, places), 0);
  return places.index_select(0, order.narrow(0, rank - passed, 1));
}

/// A tensor with no dims is one line.
Tensor lines_of(const Tensor& self, int64_t dim) {
  Tensor lines = oploom::atleast_1d(self).detach();
  if (lines.size(dim) == 0) fail<IndexError>("expected dim {} to have elements", dim);
  return lines;
}

/// The index of the element of each line that sorts to `rank`, with `dim` kept.
Tensor index_of_rank(const Tensor& lines, int64_t dim, int64_t rank) {
  const int64_t length = lines.size(dim);
  if (length < kLongLine || lines.numel() == 0) {
    return order_of(lines, dim).narrow(dim, rank, 1).clone();
  }
  std::vector<Tensor> indices = lines.movedim(dim, -1).reshape({-1, length}).contiguous().unbind(0);
  for (Tensor& line : indices) line = select_in_line(line, rank);
  return oploom::cat(indices).reshape(reduced_sizes(lines.sizes(), DimSet{1} << dim, true));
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
  const Tensor lines = lines_of(self, dim);
  if (k < 1 || k > lines.size(dim)) {
    fail<IndexError>("expected k in [1, {}], but got {}", lines.size(dim), k);
  }
  return picked(self, dim, index_of_rank(lines, dim, k - 1), keepdim);
}

Pair decomposition::median(const Tensor& self, int64_t dim, bool keepdim) {
  dim = wrap_dim(dim, self.dim());
  const Tensor lines = lines_of(self, dim);
  const Tensor middle = index_of_rank(lines, dim, (lines.size(dim) - 1) / 2);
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
