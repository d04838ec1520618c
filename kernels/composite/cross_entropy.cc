// Cross-entropy and its gradient. With classes for a target, only one pass writes a tensor of the
// logits' size.

#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "kernels/composite/widening.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

enum Reduction : uint8_t { kNone, kMean, kSum };

/// All its tensors broadcast against the logits.
struct Target {
  int64_t dim;
  /// What the loss multiplies each class's log-probability by, if more than one class counts.
  Tensor spread;
  /// For a target of classes: each sample's class, its factor, and whether the sample is ignored.
  Tensor classes;
  Tensor factors;
  Tensor ignored;
  /// What a mean divides by.
  Tensor count;
};

Dims sample_sizes(const Tensor& logits, int64_t dim) {
  Dims sizes(logits.sizes());
  sizes[dim] = 1;
  return sizes;
}

Target read_target(const Context& context, const Tensor& logits, const Tensor& target,
                   const std::optional<Tensor>& weight, int64_t ignore_index, double smoothing) {
  Target read{};
  read.dim = logits.dim() > 1 ? 1 : 0;
  const ScalarType dtype = compute_dtype(logits.dtype());
  const int64_t classes = logits.size(read.dim);
  const double floor = smoothing / static_cast<double>(classes);
  const Dims samples = sample_sizes(logits, read.dim);
  Dims along(logits.dim(), 1);
  along[read.dim] = classes;
  const Tensor weights = context.temporary(along, dtype);
  weight ? copy_elements(reshaped(weights, {classes}), *weight) : fill_elements(weights, 1);
  if (is_floating(target.dtype())) {
    read.spread = widened(context, target);
    if (smoothing != 0) {
      Tensor smoothed = mul_out(Fresh(), read.spread, 1 - smoothing);
      read.spread = add_(smoothed, floor);
    }
    // The weights also widen a target that is narrower than the logits.
    if (weight || read.spread.dtype() != dtype) {
      read.spread = mul_out(Fresh(), read.spread, weights);
    }
    read.count =
        full_out(Fresh(), {}, classes > 0 ? checked_numel(samples) : 0, dtype, context.device());
    return read;
  }
  read.classes = context.temporary(samples, kInt64);
  copy_elements(reshaped(read.classes, target.sizes()), target);
  read.ignored = eq_out(Fresh(), read.classes, ignore_index);
  masked_fill_(read.classes, read.ignored, 0);
  Dims everywhere(samples);
  everywhere[read.dim] = classes;
  read.factors = gather_out(Fresh(), weights.expand(everywhere), read.dim, read.classes);
  read.count = sum_out(Fresh(), masked_fill_(read.factors, read.ignored, 0));
  if (smoothing == 0) return read;
  mul_(read.factors, 1 - smoothing);
  read.spread = mul_out(Fresh(), weights, floor);
  return read;
}

}  // namespace

void composite::cross_entropy(const Context& context, const Tensor& self, const Tensor& target,
                              const std::optional<Tensor>& weight, int64_t reduction,
                              int64_t ignore_index, double label_smoothing, Tensor& out) {
  const Target read = read_target(context, self, target, weight, ignore_index, label_smoothing);
  const Tensor logs = log_softmax_out(Fresh(), self, read.dim, compute_dtype(out.dtype()));
  Tensor losses = zeros_out(Fresh(), sample_sizes(self, read.dim), logs.dtype(), logs.device());
  if (read.spread.defined()) {
    sub_(losses, sum_out(Fresh(), mul_out(Fresh(), logs, read.spread), {read.dim}, true));
  }
  if (read.classes.defined()) {
    addcmul_(losses, gather_out(Fresh(), logs, read.dim, read.classes), read.factors, -1);
    masked_fill_(losses, read.ignored, 0);
  }
  if (reduction == kNone) return copy_elements(reshaped(out, losses.sizes()), losses);
  const Tensor total = sum_out(Fresh(), losses);
  copy_elements(out, reduction == kMean ? div_out(Fresh(), total, read.count) : total);
}

void composite::cross_entropy_backward(const Context& context, const Tensor& grad_output,
                                       const Tensor& self, const Tensor& target,
                                       const std::optional<Tensor>& weight, int64_t reduction,
                                       int64_t ignore_index, double label_smoothing, Tensor& out) {
  const Target read = read_target(context, self, target, weight, ignore_index, label_smoothing);
  const ScalarType dtype = compute_dtype(out.dtype());
  Tensor seeds = context.temporary(sample_sizes(self, read.dim), dtype);
  copy_elements(reduction == kNone ? reshaped(seeds, grad_output.sizes()) : seeds, grad_output);
  if (reduction == kMean) div_(seeds, read.count);
  if (read.ignored.defined()) masked_fill_(seeds, read.ignored, 0);

  // The probabilities times the sum of a sample's factors, less each class's own factor.
  Tensor totals = zeros_like_out(Fresh(), seeds);
  if (read.spread.defined()) add_(totals, sum_out(Fresh(), read.spread, {read.dim}, true));
  if (read.classes.defined()) add_(totals, read.factors);
  Tensor slopes = dtype == out.dtype() ? out : context.temporary(out.sizes(), dtype);
  mul_(softmax_out(slopes, self, read.dim, dtype), mul_(totals, seeds));
  if (read.spread.defined()) addcmul_(slopes, read.spread, seeds, -1);
  if (read.classes.defined()) {
    scatter_add_(slopes, read.dim, read.classes, neg_(mul_(seeds, read.factors)));
  }
  if (dtype != out.dtype()) copy_elements(out, slopes);
}

}  // namespace oploom
