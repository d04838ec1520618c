// Shape rules of the losses.

#include "generated/shape_rules.h"
#include "kernels/meta/gradients.h"

namespace oploom {

TensorSpec meta::cross_entropy(const Tensor& self, const Tensor& target,
                               const std::optional<Tensor>& weight, int64_t reduction,
                               int64_t ignore_index, double label_smoothing) {
  check_dtype(self.dtype(), kFloats, "self");
  if (self.dim() == 0) fail<IndexError>("expected self to have a dim of classes, but it is 0-d");
  if (reduction < 0 || reduction > 2) {
    fail<ValueError>("expected reduction 0 (none), 1 (mean) or 2 (sum), but got {}", reduction);
  }
  if (!(label_smoothing >= 0 && label_smoothing <= 1)) {
    fail<ValueError>("expected label_smoothing from 0 to 1, but got {}", label_smoothing);
  }
  const int64_t dim = self.dim() > 1 ? 1 : 0;
  if (weight) check_like(*weight, {{self.size(dim)}, self.dtype()}, "weight");
  Dims sizes(self.sizes());
  sizes.erase(dim);
  if (target.sizes() == self.sizes() && (self.numel() != 1 || is_floating(target.dtype()))) {
    check_dtype(target.dtype(), kFloats, "a target of probabilities");
    if (ignore_index >= 0) fail<ValueError>("a target of probabilities takes no ignore_index");
    return {reduction == 0 ? sizes : Dims(), promote_types(self.dtype(), target.dtype())};
  }
  check_dtype(target.dtype(), dtype_set(kUInt8, kInt64), "a target of classes");
  if (target.sizes() != IntList(sizes) && (self.dim() > 1 || target.sizes() != IntList{1})) {
    fail<ValueError>("expected target to have shape {} or {}, but got {}", sizes, self.sizes(),
                     target.sizes());
  }
  return {reduction == 0 ? sizes : Dims(), self.dtype()};
}

}  // namespace oploom
