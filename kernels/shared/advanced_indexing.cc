// NumPy's advanced indexing: index, index_put, masked_select and nonzero. Masks become coordinates,
// and all the indices of `base[indices]` are then added up into one.

#include <algorithm>
#include <numeric>

#include "core/scratch_list.h"
#include "kernels/shared/index_steps.h"

namespace oploom {
namespace {

/// Checked positions along one dim, or along several whose strides merge into one.
struct Term {
  Tensor index;
  int64_t size;
  int64_t stride;
  bool has_negative = false;
};

Term term_of_index(const Context& context, const Tensor& base, int64_t dim, const Tensor& index) {
  const int64_t size = base.sizes()[dim];
  Term term{index, size, broadcast_stride(base, dim, base.dim())};
  term.has_negative = index.numel() > 0 && backend::find_outside(context, index, 0, size - 1);
  if (!term.has_negative) return term;
  if (const auto bad = backend::find_outside(context, index, -size, size - 1)) {
    backend::fail_index(*bad, dim, size);
  }
  return term;
}

void add_terms_of_mask(const Context& context, const Tensor& base, int64_t dim, const Tensor& mask,
                       ScratchList<Term>& terms) {
  LoopNest loops;
  for (int64_t d = dim + mask.dim() - 1; d >= dim; --d) {
    loops.push_back({base.sizes()[d], {base.strides()[d]}});
  }
  merge_loops(loops);
  std::ranges::reverse(loops);
  Dims sizes;
  for (const LoopDim& loop : loops) sizes.push_back(loop.size);
  const Tensor found = backend::find_nonzero(context, context.contiguous(mask), sizes);
  const int64_t columns = std::ssize(loops);
  for (int64_t c = 0; c < columns; ++c) {
    terms.push_back(
        {strided_view(found, {found.sizes()[0]}, {columns}, c), loops[c].size, loops[c].stride[0]});
  }
}

plan::CheckedIndex sum_of(const Context& context, const ScratchList<Term>& terms) {
  const Term& first = terms[0];
  if (terms.size() == 1 && !first.has_negative) {
    return {first.index, first.stride, 0, first.size - 1};
  }
  Dims sizes;
  int64_t unit = 0;
  for (const Term& term : terms) {
    meta::broadcast_index(sizes, term.index.sizes());
    unit = std::gcd(unit, term.stride);
  }
  plan::CheckedIndex sum{context.temporary(sizes, kInt64), std::max<int64_t>(unit, 1)};
  if (sum.values.numel() == 0) return sum;
  fill_elements(sum.values, 0);
  for (const Term& term : terms) {
    const int64_t scale = term.stride / sum.scale;
    backend::add_positions(sum.values, term.index, term.size, scale);
    (scale < 0 ? sum.low : sum.high) += (term.size - 1) * scale;
  }
  return sum;
}

struct Selection {
  DimSet indexed = 0;
  plan::CheckedIndex index;
};

/// Throws IndexError for an index out of range, or masks whose counts do not broadcast.
Selection merge_indices(const Context& context, const Tensor& base, TensorList indices) {
  Selection selection;
  // A term for each dim at most, and one for each mask that has no dims.
  ScratchList<Term> terms(base.dim() + indices.size());
  bool masked = false;
  int64_t dim = 0;
  for (const Tensor& index : indices) {
    if (!index.defined()) {
      ++dim;
    } else if (index.dtype() == kBool) {
      add_terms_of_mask(context, base, dim, index, terms);
      masked = true;
      for (int64_t d = 0; d < index.dim(); ++d) selection.indexed |= DimSet{1} << dim++;
    } else {
      terms.push_back(term_of_index(context, base, dim, index));
      selection.indexed |= DimSet{1} << dim++;
    }
  }
  selection.index = sum_of(context, terms);
  // Beside another index, a mask's positions may be broadcast.
  selection.index.distinct = masked && std::ranges::count_if(indices, &Tensor::defined) == 1;
  return selection;
}

Tensor expanded(const Tensor& tensor, IntList sizes) {
  const int64_t rank = std::ssize(sizes);
  Dims strides;
  for (int64_t d = 0; d < rank; ++d) strides.push_back(broadcast_stride(tensor, d, rank));
  return strided_view(tensor, sizes, strides);
}

}  // namespace

void backend::index(const Context& context, const Tensor& self, TensorList indices, Tensor& out) {
  const auto [indexed, merged] = merge_indices(context, self, indices);
  if (!out.defined()) {
    out = context.result(meta::indexed_sizes(self.sizes(), indexed, merged.values.sizes()),
                         self.dtype());
  }
  if (out.numel() > 0) run_gather(plan::plan_slices(out, self, indexed, merged));
}

void backend::index_put(const Context& context, const Tensor& self, TensorList indices,
                        const Tensor& values, bool accumulate, Tensor& out) {
  const auto [indexed, merged] = merge_indices(context, out, indices);
  const Dims sizes = meta::indexed_sizes(out.sizes(), indexed, merged.values.sizes());
  checked_numel(sizes);
  check_broadcasts_to(values.sizes(), sizes, "values");
  // One value for whole rows becomes a row, since those are moved as blocks.
  const bool fills_rows = values.numel() == 1 && out.dim() > 0 &&
                          !has_dim(indexed, out.dim() - 1) && merged.values.numel() > 1;
  const Tensor row = fills_rows ? context.temporary({sizes.back()}, values.dtype()) : values;
  if (fills_rows) copy_elements(row, reshaped(values, {1}));
  scatter_into_copy(context, self, plan::plan_slices(row, out, indexed, merged),
                    accumulate ? ScatterReduction(meta::Combining{}) : std::nullopt);
}

void backend::masked_select(const Context& context, const Tensor& self, const Tensor& mask,
                            Tensor& out) {
  Dims sizes{1};
  broadcast_into(sizes, self.sizes(), "self");
  broadcast_into(sizes, mask.sizes(), "mask");
  index(context, expanded(self, sizes), {expanded(mask, sizes)}, out);
}

void backend::nonzero(const Context& context, const Tensor& self, Tensor& out) {
  out = find_nonzero(context, context.contiguous(self), self.sizes());
}

}  // namespace oploom
