#include "kernels/plan/index_plan.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <numeric>

namespace oploom::plan {
namespace {

constexpr int64_t kLongWalk = 16;

/// Takes the loops outermost first, and without strides for the plain tensor.
IndexPlan finish(const Tensor& plain, const Tensor& base, const CheckedIndex& index,
                 LoopNest nest) {
  const int64_t rank = std::ssize(nest);
  for (int64_t d = 0; d < rank; ++d) nest[d].stride[kPlain] = broadcast_stride(plain, d, rank);
  std::ranges::reverse(nest);
  merge_loops(nest);
  // For transposed operands, walk along the indices. Each destination keeps its order of writes.
  if (nest.size() > 1 && nest[1].stride[kBase] == 0 && nest[1].size >= kLongWalk &&
      std::abs(index.scale) == 1 && std::abs(nest[0].stride[kBase]) > 1 &&
      std::abs(nest[1].stride[kPlain]) <= 1) {
    std::swap(nest[0], nest[1]);
  }
  return {plain, base, index, std::move(nest)};
}

}  // namespace

bool IndexPlan::order_matters() const {
  return !index.distinct && std::ranges::any_of(nest, [](const LoopDim& loop) {
    return loop.stride[kBase] == 0 && loop.stride[kPlain] != 0;
  });
}

IndexPlan plan_elements(const Tensor& plain, const Tensor& base, int64_t dim,
                        const CheckedIndex& index) {
  LoopNest nest;
  for (int64_t d = 0; d < index.values.dim(); ++d) {
    const int64_t in_base = d == dim ? 0 : base.strides()[d];
    nest.push_back({index.values.sizes()[d], {0, in_base, index.values.strides()[d]}});
  }
  return finish(plain, base, index, std::move(nest));
}

IndexPlan plan_slices(const Tensor& plain, const Tensor& base, DimSet indexed,
                      const CheckedIndex& index) {
  LoopNest nest;
  for (int64_t d = 0; d < base.dim(); ++d) {
    if (!has_dim(indexed, d)) nest.push_back({base.sizes()[d], {0, base.strides()[d], 0}});
  }
  const int64_t place = meta::place_of_indices(indexed);
  for (int64_t d = 0; d < index.values.dim(); ++d) {
    nest.insert(place + d, {index.values.sizes()[d], {0, 0, index.values.strides()[d]}});
  }
  return finish(plain, base, index, std::move(nest));
}

Grouping::Grouping(const IndexPlan& plan) : unit(std::abs(plan.index.scale)) {
  for (const LoopDim& loop : plan.nest) {
    const bool in_row = loop.stride[kIndex] == 0 && loop.stride[kBase] != 0;
    (in_row ? row : items).push_back(loop);
    if (!in_row) unit = std::gcd(unit, loop.stride[kBase]);
  }
  merge_loops(items);
  merge_loops(row);
  if (unit == 0) unit = 1;
  scale = plan.index.scale / unit;
  low = std::min(plan.index.low * scale, plan.index.high * scale);
  int64_t high = std::max(plan.index.low * scale, plan.index.high * scale);
  for (LoopDim& loop : items) {
    loop.stride[kBase] /= unit;
    (loop.stride[kBase] < 0 ? low : high) += (loop.size - 1) * loop.stride[kBase];
  }
  bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(high - low)));
}

LoopNest loops_over_index(const Tensor& index) {
  LoopNest nest;
  for (int64_t d = index.dim() - 1; d >= 0; --d) {
    if (index.strides()[d] != 0) nest.push_back({index.sizes()[d], {0, 0, index.strides()[d]}});
  }
  sort_loops(nest, kIndex);
  merge_loops(nest);
  return nest;
}

}  // namespace oploom::plan
