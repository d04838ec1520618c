// The losses of nn.functional.

#include "core/promotion.h"
#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

/// ATen's numbers.
enum Reduction : uint8_t { kNone, kMean, kSum };

/// `size_average` and `reduce` are PyTorch's older way to say it, and take precedence.
Reduction reduction_of(std::optional<bool> size_average, std::optional<bool> reduce,
                       std::string_view name) {
  if (size_average || reduce) {
    return !reduce.value_or(true) ? kNone : size_average.value_or(true) ? kMean : kSum;
  }
  if (name != "none" && name != "mean" && name != "sum") {
    fail<ValueError>("expected reduction to be 'none', 'mean' or 'sum', but got '{}'", name);
  }
  return name == "none" ? kNone : name == "mean" ? kMean : kSum;
}

/// A mean divides by the sum of `weights`, if there are any.
Tensor reduced(const Tensor& losses, Reduction reduction, ScalarType dtype,
               const std::optional<Tensor>& weights = std::nullopt) {
  if (reduction == kNone) return losses.to(dtype);
  if (reduction == kSum) return losses.sum().to(dtype);
  return (weights ? losses.sum().div(widened(*weights).sum()) : losses.mean()).to(dtype);
}

void check_same_shape(const Tensor& tensor, const Tensor& input, const char* name) {
  if (tensor.sizes() == input.sizes()) return;
  fail<ValueError>("expected {} to have shape {}, but got {}", name, input.sizes(), tensor.sizes());
}

Tensor errors_of(const Tensor& input, const Tensor& target) {
  return widened(input).sub(widened(target));
}

ScalarType dtype_for(const Tensor& input, const Tensor& target) {
  Promotion promotion;
  promotion.add(input);
  promotion.add(target);
  check_dtype(promotion.result(), kFloats, "input or target");
  return promotion.result();
}

Tensor weighted(const Tensor& losses, const std::optional<Tensor>& weight, Reduction reduction,
                ScalarType dtype) {
  if (weight) check_same_shape(*weight, losses, "weight");
  return reduced(weight ? losses.mul(*weight) : losses, reduction, dtype, weight);
}

}  // namespace

Tensor decomposition::functional_cross_entropy(const Tensor& input, const Tensor& target,
                                               const std::optional<Tensor>& weight,
                                               std::optional<bool> size_average,
                                               int64_t ignore_index, std::optional<bool> reduce,
                                               std::string_view reduction, double label_smoothing) {
  return cross_entropy_loss(input, target, weight, reduction_of(size_average, reduce, reduction),
                            ignore_index, label_smoothing);
}

Tensor decomposition::functional_nll_loss(const Tensor& input, const Tensor& target,
                                          const std::optional<Tensor>& weight,
                                          std::optional<bool> size_average, int64_t ignore_index,
                                          std::optional<bool> reduce, std::string_view reduction) {
  const Reduction how = reduction_of(size_average, reduce, reduction);
  check_least_rank(input, 1, "input");
  check_dtype(target.dtype(), dtype_set(kInt64, kUInt8), "target");
  const int64_t dim = input.dim() > 1 ? 1 : 0;
  const Dims samples = reduced_sizes(input.sizes(), DimSet{1} << dim, false);
  if (target.sizes() != IntList(samples)) {
    fail<ValueError>("expected target to have shape {}, but got {}", samples, target.sizes());
  }
  const Tensor ignored = target.eq(ignore_index);
  const Tensor classes = target.to(kInt64).masked_fill(ignored, 0);
  Tensor losses = widened(input.gather(dim, classes.unsqueeze(dim))).squeeze(dim).neg();
  Tensor factors = ignored.logical_not();
  if (weight) {
    check_same_dtype(*weight, input, "weight");
    if (weight->sizes() != IntList(input.size(dim))) {
      fail<ValueError>("expected a weight for each of {} classes, but got shape {}",
                       input.size(dim), weight->sizes());
    }
    factors = weight->index_select(0, classes.flatten()).view(samples).masked_fill(ignored, 0);
    losses = losses.mul(widened(factors));
  }
  return reduced(losses.masked_fill_(ignored, 0), how, input.dtype(), factors);
}

Tensor decomposition::functional_mse_loss(const Tensor& input, const Tensor& target,
                                          std::optional<bool> size_average,
                                          std::optional<bool> reduce, std::string_view reduction,
                                          const std::optional<Tensor>& weight) {
  return weighted(errors_of(input, target).square_(), weight,
                  reduction_of(size_average, reduce, reduction), dtype_for(input, target));
}

Tensor decomposition::functional_l1_loss(const Tensor& input, const Tensor& target,
                                         std::optional<bool> size_average,
                                         std::optional<bool> reduce, std::string_view reduction,
                                         const std::optional<Tensor>& weight) {
  return weighted(errors_of(input, target).abs_(), weight,
                  reduction_of(size_average, reduce, reduction), dtype_for(input, target));
}

Tensor decomposition::functional_smooth_l1_loss(const Tensor& input, const Tensor& target,
                                                std::optional<bool> size_average,
                                                std::optional<bool> reduce,
                                                std::string_view reduction, double beta) {
  if (!(beta >= 0)) fail<ValueError>("expected beta to be at least 0, but got {}", beta);
  return reduced(_smooth_l1(widened(input), widened(target), beta),
                 reduction_of(size_average, reduce, reduction), dtype_for(input, target));
}

Tensor decomposition::functional_kl_div(const Tensor& input, const Tensor& target,
                                        std::optional<bool> size_average,
                                        std::optional<bool> reduce, std::string_view reduction,
                                        bool log_target) {
  check_dtype(target.dtype(), kFloats, "target");
  const bool is_by_batch = reduction == "batchmean";
  const Reduction how = reduction_of(size_average, reduce, is_by_batch ? "sum" : reduction);
  const Tensor wide = widened(target);
  // A probability of 0 adds nothing, whatever its logarithm.
  const Tensor logs = log_target ? wide : wide.masked_fill(wide.eq(0), 1).log_();
  const Tensor losses = logs.sub(widened(input)).mul_(log_target ? wide.exp() : wide);
  Tensor total = reduced(losses, how, losses.dtype());
  if (is_by_batch && input.dim() > 0) total = total.div(input.size(0));
  return total.to(dtype_for(input, target));
}

Tensor decomposition::functional_binary_cross_entropy_with_logits(
    const Tensor& input, const Tensor& target, const std::optional<Tensor>& weight,
    std::optional<bool> size_average, std::optional<bool> reduce, std::string_view reduction,
    const std::optional<Tensor>& pos_weight) {
  check_dtype(target.dtype(), kFloats, "target");
  check_same_shape(target, input, "target");
  const Tensor logits = input.to(compute_dtype(dtype_for(input, target)));
  const Tensor chances = widened(target);
  Tensor logs = oploom::functional_logsigmoid(logits);
  if (pos_weight) logs.mul_(widened(*pos_weight).sub(1).mul(chances).add_(1));
  Tensor losses = oploom::rsub(chances, 1).mul_(logits).sub_(logs);
  if (weight) losses.mul_(*weight);
  return reduced(losses, reduction_of(size_average, reduce, reduction), target.dtype());
}

}  // namespace oploom
