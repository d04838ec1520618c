#include "kernels/plan/indexer.h"

#include <algorithm>

#include "kernels/plan/selection.h"

namespace oploom::plan {
namespace {

Tensor at_least_1d(const Tensor& tensor) {
  return tensor.dim() > 0 ? tensor : strided_view(tensor, {1}, {1});
}

Tensor broadcast_to(const Tensor& tensor, IntList sizes) {
  const int64_t rank = std::ssize(sizes);
  Dims strides;
  for (int64_t d = 0; d < rank; ++d) strides.push_back(broadcast_stride(tensor, d, rank));
  return strided_view(tensor, sizes, strides);
}

/// On the CPU, picking much of a transposed tensor along its last dim would miss the cache at every
/// element. A tiled copy costs less.
Tensor ready_to_pick(const Context& context, const Tensor& self, int64_t dim, const Tensor& out) {
  const bool transposed = dim > 0 && dim == self.dim() - 1 && self.strides()[dim - 1] == 1 &&
                          self.strides()[dim] >= 16 && self.sizes()[dim - 1] >= 16;
  const bool pays = transposed && context.device().is_cpu() && 2 * out.numel() >= self.numel();
  return pays ? context.contiguous(self) : self;
}

}  // namespace

Positions Indexer::checked(const Tensor& base, int64_t dim, const Tensor& index) const {
  const int64_t size = meta::size_along(base, dim);
  if (index.numel() > 0) {
    if (const auto bad = cores_.find_outside(context_, index, 0, size - 1)) {
      refuse_index(*bad, dim, size);
    }
  }
  return {index, size > 1 ? base.strides()[dim] : 0, 0, size - 1};
}

void Indexer::update(const Tensor& self, const IndexPlan& plan, const Update& how) const {
  // In place, this copies nothing.
  if (self.numel() > 0) copy_elements(plan.base, self);
  if (trip_count(plan.nest) == 0) return;
  how ? cores_.combine(context_, plan, *how) : cores_.scatter(context_, plan);
}

Tensor Indexer::constant(Scalar value, ScalarType dtype) const {
  Tensor tensor = context_.temporary({}, dtype);
  fill_elements(tensor, value);
  return tensor;
}

void Indexer::gather(const Tensor& self, int64_t dim, const Tensor& index,
                     const Tensor& out) const {
  dim = wrap_dim(dim, self.dim());
  const Tensor base = ready_to_pick(context_, self, dim, out);
  const Positions positions = checked(base, dim, index);
  if (out.numel() > 0) cores_.gather(plan_elements(out, base, dim, positions));
}

void Indexer::scatter(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& src,
                      const Update& how, const Tensor& out) const {
  dim = wrap_dim(dim, self.dim());
  const Positions positions = checked(out, dim, index);
  update(self, plan_elements(src, out, dim, positions), how);
}

void Indexer::scatter(const Tensor& self, int64_t dim, const Tensor& index, Scalar value,
                      const Tensor& out) const {
  scatter(self, dim, index, constant(value, self.dtype()), std::nullopt, out);
}

void Indexer::scatter_reduce(const Tensor& self, int64_t dim, const Tensor& index,
                             const Tensor& src, std::string_view reduce, bool include_self,
                             const Tensor& out) const {
  scatter(self, dim, index, src, meta::combining_of(reduce, include_self), out);
}

void Indexer::index_select(const Tensor& self, int64_t dim, const Tensor& index,
                           const Tensor& out) const {
  dim = wrap_dim(dim, self.dim());
  const Tensor base = ready_to_pick(context_, self, dim, out);
  // A 0-d index keeps the dim in index_select, and drops it in embedding.
  const Positions positions =
      checked(base, dim, out.dim() == self.dim() ? at_least_1d(index) : index);
  if (out.numel() > 0) cores_.gather(plan_slices(out, base, DimSet{1} << dim, positions));
}

void Indexer::index_add(const Tensor& self, int64_t dim, const Tensor& index, const Tensor& source,
                        Scalar alpha, const Tensor& out) const {
  dim = wrap_dim(dim, self.dim());
  const Positions positions = checked(out, dim, at_least_1d(index));
  if (self.dtype() == kBool) alpha = alpha.int64() != 0;
  update(self, plan_slices(source, out, DimSet{1} << dim, positions),
         meta::Combining{.alpha = alpha});
}

void Indexer::index(const Tensor& self, TensorList indices, Tensor& out) const {
  const auto [indexed, positions] = select_positions(context_, cores_, self, indices);
  if (!out.defined()) {
    out = context_.result(meta::indexed_sizes(self.sizes(), indexed, positions.values.sizes()),
                          self.dtype());
  }
  if (out.numel() > 0) cores_.gather(plan_slices(out, self, indexed, positions));
}

void Indexer::index_put(const Tensor& self, TensorList indices, const Tensor& values,
                        bool accumulate, const Tensor& out) const {
  const auto [indexed, positions] = select_positions(context_, cores_, out, indices);
  const Dims sizes = meta::indexed_sizes(out.sizes(), indexed, positions.values.sizes());
  checked_numel(sizes);
  check_broadcasts_to(values.sizes(), sizes, "values");
  update(self, plan_slices(values, out, indexed, positions),
         accumulate ? Update(meta::Combining{}) : std::nullopt);
}

void Indexer::masked_select(const Tensor& self, const Tensor& mask, Tensor& out) const {
  Dims sizes{1};
  broadcast_into(sizes, self.sizes(), "self");
  broadcast_into(sizes, mask.sizes(), "mask");
  index(broadcast_to(self, sizes), {broadcast_to(mask, sizes)}, out);
}

void Indexer::nonzero(const Tensor& self, Tensor& out) const {
  out = cores_.nonzero(context_, context_.contiguous(self), self.sizes());
}

void Indexer::bincount(const Tensor& self, const std::optional<Tensor>& weights, int64_t minlength,
                       Tensor& out) const {
  int64_t bins = 0;
  if (self.numel() > 0) {
    if (const auto bad = cores_.find_outside(context_, self, 0, INT64_MAX - 1)) {
      fail<ValueError>("expected self to hold bin numbers from 0 on, but got {}", *bad);
    }
    bins = cores_.greatest(context_, self) + 1;
  }
  const ScalarType dtype = !weights ? kInt64 : weights->dtype() == kFloat32 ? kFloat32 : kFloat64;
  out = context_.result({std::max(bins, minlength)}, dtype);
  if (out.numel() > 0) fill_elements(out, 0);
  if (bins == 0) return;
  const Tensor used = narrowed(out, 0, 0, bins);
  const Tensor values = weights ? *weights : constant(1, kInt64);
  const Positions positions{self, 1, 0, bins - 1};
  cores_.combine(context_, plan_elements(values, used, 0, positions), {});
}

void Indexer::repeat_interleave(const Tensor& repeats, std::optional<int64_t> output_size,
                                Tensor& out) const {
  const int64_t count = repeats.numel();
  const Tensor ends = context_.temporary({count}, kInt64);
  int64_t length = 0;
  if (count > 0) {
    // The upper bound keeps the sum from overflowing.
    if (const auto bad = cores_.find_outside(context_, repeats, 0, INT64_MAX / count)) {
      fail<ValueError>("expected repeats in [0, {}], but got {}", INT64_MAX / count, *bad);
    }
    copy_elements(ends, repeats);
    length = cores_.running_sum(context_, elements<int64_t>(ends), count);
  }
  if (output_size && *output_size != length) {
    fail<ValueError>("expected output_size to be {}, but got {}", length, *output_size);
  }
  if (!out.defined()) out = context_.result({length}, repeats.dtype());
  if (length > 0) cores_.number_runs(elements<int64_t>(ends), count, out);
}

}  // namespace oploom::plan
