#include "kernels/plan/selection.h"

#include <algorithm>
#include <numeric>

#include "core/scratch_list.h"

namespace oploom::plan {
namespace {

/// Checked positions along one dim, or along several that lie in memory as one.
struct Term {
  Tensor index;
  int64_t size;
  int64_t stride;
  bool has_negative = false;
};

Term term_of_index(const Context& context, const IndexCores& cores, const Tensor& base, int64_t dim,
                   const Tensor& index) {
  const int64_t size = base.sizes()[dim];
  Term term{index, size, broadcast_stride(base, dim, base.dim())};
  term.has_negative = index.numel() > 0 && cores.find_outside(context, index, 0, size - 1);
  if (!term.has_negative) return term;
  if (const auto bad = cores.find_outside(context, index, -size, size - 1)) {
    refuse_index(*bad, dim, size);
  }
  return term;
}

void add_terms_of_mask(const Context& context, const IndexCores& cores, const Tensor& base,
                       int64_t dim, const Tensor& mask, ScratchList<Term>& terms) {
  LoopNest loops;
  for (int64_t d = dim + mask.dim() - 1; d >= dim; --d) {
    loops.push_back({base.sizes()[d], {base.strides()[d]}});
  }
  merge_loops(loops);
  std::ranges::reverse(loops);
  Dims sizes;
  for (const LoopDim& loop : loops) sizes.push_back(loop.size);
  const Tensor found = cores.nonzero(context, context.contiguous(mask), sizes);
  const int64_t columns = std::ssize(loops);
  for (int64_t c = 0; c < columns; ++c) {
    terms.push_back(
        {strided_view(found, {found.sizes()[0]}, {columns}, c), loops[c].size, loops[c].stride[0]});
  }
}

Positions sum_of(const Context& context, const IndexCores& cores, const ScratchList<Term>& terms) {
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
  Positions sum{context.temporary(sizes, kInt64), std::max<int64_t>(unit, 1)};
  if (sum.values.numel() == 0) return sum;
  fill_elements(sum.values, 0);
  for (const Term& term : terms) {
    const int64_t scale = term.stride / sum.scale;
    cores.add_positions(sum.values, term.index, term.size, scale);
    (scale < 0 ? sum.low : sum.high) += (term.size - 1) * scale;
  }
  return sum;
}

}  // namespace

void refuse_index(int64_t index, int64_t dim, int64_t size) {
  fail<IndexError>("index {} is out of range for dim {} of size {}", index, dim, size);
}

Selection select_positions(const Context& context, const IndexCores& cores, const Tensor& base,
                           TensorList indices) {
  Selection selection;
  // A term for each dim at most, and one for each mask that has no dims.
  ScratchList<Term> terms(base.dim() + indices.size());
  bool masked = false;
  int64_t dim = 0;
  for (const Tensor& index : indices) {
    if (!index.defined()) {
      ++dim;
    } else if (index.dtype() == kBool) {
      add_terms_of_mask(context, cores, base, dim, index, terms);
      masked = true;
      for (int64_t d = 0; d < index.dim(); ++d) selection.indexed |= DimSet{1} << dim++;
    } else {
      terms.push_back(term_of_index(context, cores, base, dim, index));
      selection.indexed |= DimSet{1} << dim++;
    }
  }
  selection.positions = sum_of(context, cores, terms);
  // Beside another index, a mask's positions may be broadcast.
  selection.positions.distinct = masked && std::ranges::count_if(indices, &Tensor::defined) == 1;
  return selection;
}

}  // namespace oploom::plan
