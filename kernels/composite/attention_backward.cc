// Attention's gradients. The weights are computed again for a block of queries at a time, so the
// memory does not grow with the square of the length.

#include <algorithm>
#include <cmath>
#include <limits>

#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "kernels/composite/widening.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

constexpr int64_t kBlockScores = int64_t{1} << 20;
/// Fewer would leave the products no work between their loads.
constexpr int64_t kFewestQueries = 48;
constexpr double kHidden = -std::numeric_limits<double>::infinity();

/// Keys or values, with a head for each of the queries'.
Tensor for_each_head(const Context& context, const Tensor& tensor, int64_t heads) {
  Tensor wide = widened(context, tensor);
  if (heads == 0 || tensor.size(-3) == heads) return wide;
  return repeat_interleave_out(Fresh(), wide, heads / tensor.size(-3), -3);
}

/// Sums over the dims that were broadcast, and over the heads that share one of `out`.
void sum_into(const Context& context, const Tensor& out, Tensor gradient, bool is_grouped) {
  if (out.numel() == 0) return;
  if (is_grouped && out.size(-3) != gradient.size(-3)) {
    Dims sizes(gradient.sizes());
    sizes[sizes.size() - 3] /= out.size(-3);
    sizes.insert(sizes.size() - 3, out.size(-3));
    gradient = sum_out(Fresh(), reshaped(context.contiguous(gradient), sizes), {-3});
  }
  if (gradient.sizes() != out.sizes()) gradient = sum_to_size_out(Fresh(), gradient, out.sizes());
  if (gradient.data_ptr() != out.data_ptr()) copy_elements(out, gradient);
}

/// Where the gradient of `out` is summed: in `out` itself, if that has all the heads.
Tensor total_for(const Context& context, const Tensor& out, const Tensor& grad_output) {
  Dims sizes(grad_output.sizes());
  sizes[sizes.size() - 2] = out.size(-2);
  sizes.back() = out.size(-1);
  const ScalarType dtype = compute_dtype(out.dtype());
  return IntList(sizes) == out.sizes() && dtype == out.dtype() ? out
                                                               : context.temporary(sizes, dtype);
}

/// Adds `a @ b` to the first rows of `total`, which holds nothing yet if the block `is_first`.
void add_product(const Tensor& total, const Tensor& a, const Tensor& b, bool is_first) {
  const int64_t rows = a.size(-2);
  Tensor part = narrowed(total, total.dim() - 2, 0, rows);
  is_first ? matmul_out(part, a, b) : add_(part, matmul_out(Fresh(), a, b));
  if (is_first) fill_elements(narrowed(total, total.dim() - 2, rows, total.size(-2) - rows), 0);
}

/// Masks the scores of the queries from `first` on, and gives their softmax.
Tensor weights_of(Tensor scores, const Tensor& mask, bool is_causal, int64_t first) {
  if (is_causal) {
    Tensor hidden = full_out(Fresh(), {scores.size(-2), scores.size(-1)}, kHidden, scores.dtype(),
                             scores.device());
    add_(scores, triu_(hidden, first + 1));
  }
  if (!mask.defined()) return softmax_out(Fresh(), scores, -1);
  mask.dtype() == kBool ? where_out(scores, mask, scores, kHidden) : add_(scores, mask);
  const Tensor has_no_key = eq_out(Fresh(), amax_out(Fresh(), scores, {-1}, true), kHidden);
  Tensor weights = softmax_out(Fresh(), scores, -1);
  return masked_fill_(weights, has_no_key, 0);
}

}  // namespace

void composite::attention_backward(const Context& context, const Tensor& grad_output,
                                   const Tensor& query, const Tensor& key, const Tensor& value,
                                   const std::optional<Tensor>& attn_mask, bool is_causal,
                                   std::optional<double> scale, bool enable_gqa, bool for_mask,
                                   Tensor& out0, Tensor& out1, Tensor& out2, Tensor& out3) {
  fill_elements(out3, 0);
  if (grad_output.numel() == 0 || value.numel() == 0) {
    for (const Tensor* out : {&out0, &out1, &out2}) fill_elements(*out, 0);
    return;
  }
  const int64_t rows = grad_output.dim() - 2;
  const int64_t queries = query.size(-2);
  const int64_t depth = query.size(-1);
  const double factor = depth > 0 ? scale.value_or(1 / std::sqrt(static_cast<double>(depth))) : 1;
  const Tensor gradient = widened(context, grad_output);
  const Tensor keys = for_each_head(context, key, enable_gqa ? query.size(-3) : 0);
  const Tensor values = for_each_head(context, value, enable_gqa ? query.size(-3) : 0);
  const Tensor query_total = total_for(context, out0, gradient);
  const Tensor key_total = total_for(context, out1, gradient);
  const Tensor value_total = total_for(context, out2, gradient);
  Tensor scaled = context.temporary(query_total.sizes(), gradient.dtype());
  mul_out(scaled, widened(context, query).expand(scaled.sizes()), factor);
  Dims all_scores(gradient.sizes());
  all_scores.back() = key.size(-2);
  const Tensor mask_total =
      for_mask ? zeros_out(Fresh(), all_scores, gradient.dtype(), context.device()) : Tensor();

  const int64_t step =
      std::max(kBlockScores / (checked_numel(all_scores) / queries), kFewestQueries);
  for (int64_t first = 0; first < queries; first += step) {
    const int64_t count = std::min(step, queries - first);
    const int64_t seen = is_causal ? std::min(key.size(-2), first + count) : key.size(-2);
    const auto block_of = [&](const Tensor& tensor) {
      return narrowed(tensor, rows, first, count);
    };
    const auto scores_of = [&](const Tensor& all) { return block_of(all).narrow(-1, 0, seen); };
    const Tensor seen_keys = keys.narrow(-2, 0, seen);
    const Tensor weights = weights_of(
        matmul_out(Fresh(), block_of(scaled), seen_keys.transpose(-2, -1)),
        attn_mask ? scores_of(attn_mask->expand(all_scores)) : Tensor(), is_causal, first);
    add_product(value_total, weights.transpose(-2, -1), block_of(gradient), first == 0);
    const Tensor slopes = _softmax_backward_out(
        Fresh(),
        matmul_out(Fresh(), block_of(gradient), values.narrow(-2, 0, seen).transpose(-2, -1)),
        weights, -1);
    add_product(key_total, slopes.transpose(-2, -1), block_of(scaled), first == 0);
    Tensor query_block = block_of(query_total);
    mul_(matmul_out(query_block, slopes, seen_keys), factor);
    if (for_mask) copy_elements(scores_of(mask_total), slopes);
  }
  sum_into(context, out0, query_total, false);
  sum_into(context, out1, key_total, enable_gqa);
  sum_into(context, out2, value_total, enable_gqa);
  if (for_mask) sum_into(context, out3, mask_total, false);
}

}  // namespace oploom
