// Shape rules of the ops that formulas call. Most run the rule of the op that they differentiate.

#include "kernels/meta/gradients.h"

#include "generated/shape_rules.h"

namespace oploom {

using Parameter = std::optional<Tensor>;

TensorSpec meta::sum_to_size(const Tensor& self, IntList size) {
  checked_numel(size);
  check_broadcasts_to(size, self.sizes(), "size");
  // As in PyTorch, integers are promoted only if there is something to sum.
  return {size, is_floating(self.dtype()) || size == self.sizes() ? self.dtype() : kInt64};
}

TensorSpec meta::pad_to_size(const Tensor& self, IntList size) {
  if (self.numel() > 0 && std::max<int64_t>(self.dim(), 1) != std::max<int64_t>(size.size(), 1)) {
    fail<ValueError>("expected a size for each dim of shape {}, but got {}", self.sizes(), size);
  }
  return {size, self.dtype()};
}

TensorSpec meta::straight_through(const Tensor& self, const Tensor& source) {
  TensorSpec spec(self.sizes(), self.dtype());
  check_like(source, spec, "source");
  return spec;
}

TensorSpec meta::add_strided(const Tensor& self, const Tensor& source, IntList stride,
                             int64_t offset) {
  check_dtype(source.dtype(), dtype_set(self.dtype()), "source");
  if (self.dim() != 1 || std::ssize(stride) != source.dim()) {
    fail<ValueError>("expected self to be 1-d, and a stride for each dim of source");
  }
  if (source.numel() > 0) {
    const Extent extent = extent_of(source.sizes(), stride);
    if (offset < -extent.low || offset >= self.numel() - extent.high) {
      fail<IndexError>("the view reaches outside the {} elements of self", self.numel());
    }
  }
  return {self.sizes(), self.dtype()};
}

TensorSpec meta::product_of_others(const Tensor& self, int64_t dim) {
  wrap_dim(dim, self.dim());
  return {self.sizes(), self.dtype()};
}

TensorSpec meta::line_backward(const Tensor& grad_output, const Tensor& output, int64_t dim) {
  TensorSpec spec = product_of_others(output, dim);
  check_like(grad_output, spec);
  return spec;
}

TensorSpec meta::logcumsumexp_backward(const Tensor& grad_output, const Tensor& self,
                                       const Tensor& output, int64_t dim) {
  check_like(output, {self.sizes(), self.dtype()}, "output");
  return line_backward(grad_output, self, dim);
}

TensorSpec meta::layer_norm_backward(const Tensor& grad_output, const Tensor& input,
                                     IntList normalized_shape, const Parameter& weight,
                                     std::optional<double> eps, bool /*centred*/) {
  TensorSpec spec = rms_norm(input, normalized_shape, weight, eps);
  check_like(grad_output, spec);
  return spec;
}

TensorSpecs<3> meta::batch_norm_training(const Tensor& input, const Parameter& weight,
                                         const Parameter& bias, double eps) {
  TensorSpecs<3> specs = native_batch_norm(input, weight, bias, true, 0, eps);
  specs[1].dtype = specs[2].dtype = compute_dtype(input.dtype());
  return specs;
}

TensorSpecs<3> meta::channel_norm_backward(const Tensor& grad_output, const Tensor& input,
                                           const Parameter& weight, const Parameter& mean,
                                           const Parameter& variance, int64_t groups, bool fixed,
                                           double eps) {
  const TensorSpec spec = batch_norm(input, weight, {}, {}, {}, true, 0, eps, false);
  check_like(grad_output, spec);
  batch_norm(input, {}, {}, mean, variance, !fixed, 0, eps, false);
  if (groups < 0 || (groups > 0 && (mean || input.size(1) % groups != 0))) {
    fail<ValueError>("expected 0 groups, or with no statistics a divisor of {}, but got {}",
                     input.size(1), groups);
  }
  const TensorSpec vector({input.size(1)}, compute_dtype(input.dtype()));
  return {spec, vector, vector};
}

TensorSpecs<4> meta::attention_backward(const Tensor& grad_output, const Tensor& query,
                                        const Tensor& key, const Tensor& value,
                                        const Parameter& attn_mask, bool is_causal,
                                        std::optional<double> scale, bool enable_gqa,
                                        bool for_mask) {
  check_like(grad_output, attention(query, key, value, attn_mask, 0, is_causal, scale, enable_gqa));
  if (for_mask && !attn_mask) fail<ValueError>("expected an attn_mask, since for_mask is set");
  const ScalarType dtype = query.dtype();
  return {TensorSpec(query.sizes(), dtype), TensorSpec(key.sizes(), dtype),
          TensorSpec(value.sizes(), dtype),
          for_mask ? TensorSpec(attn_mask->sizes(), dtype) : TensorSpec({0}, dtype)};
}

TensorSpec meta::cross_entropy_backward(const Tensor& grad_output, const Tensor& self,
                                        const Tensor& target, const Parameter& weight,
                                        int64_t reduction, int64_t ignore_index,
                                        double label_smoothing) {
  check_like(grad_output,
             cross_entropy(self, target, weight, reduction, ignore_index, label_smoothing));
  return {self.sizes(), self.dtype()};
}

}  // namespace oploom
