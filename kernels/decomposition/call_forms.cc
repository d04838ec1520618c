// PyTorch's further ways to call ops that have kernels.

#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

/// With all its digits.
Tensor number_beside(const Tensor& tensor, Scalar number) {
  return scalar_tensor(number, number.dtype(), tensor.device());
}

/// A tensor with no dims, as an element of `self`.
Tensor element_for(const Tensor& self, const Tensor& value) {
  check_rank(value, 0, "value");
  return value.to(self.device(), self.dtype());
}

}  // namespace

Tensor decomposition::where(const Tensor& condition, Scalar self, Scalar other) {
  const ScalarType widest = promote_types(self.dtype(), other.dtype());
  const ScalarType dtype = widest == kFloat64 ? kFloat32 : widest;
  return oploom::where(condition.to(kBool), scalar_tensor(self, dtype, condition.device()), other);
}

Tensor decomposition::rsub(const Tensor& self, const Tensor& other, Scalar alpha) {
  return other.sub(self, alpha);
}

Tensor decomposition::round(const Tensor& self, int64_t decimals) {
  if (decimals == 0) return self.round();
  check_dtype(self.dtype(), kFloats, "self");
  const double scale = std::pow(10.0, std::abs(static_cast<double>(decimals)));
  const Tensor wide = widened(self);
  return (decimals > 0 ? wide.mul(scale).round_().div_(scale)
                       : wide.div(scale).round_().mul_(scale))
      .to(self.dtype());
}

Tensor decomposition::masked_fill(const Tensor& self, const Tensor& mask, const Tensor& value) {
  return oploom::where(mask, element_for(self, value), self);
}

Tensor decomposition::fill(const Tensor& self, const Tensor& value) {
  return element_for(self, value).expand(self.sizes()).clone();
}

Tensor decomposition::var(const Tensor& self, bool unbiased) {
  return self.var(std::nullopt, unbiased ? 1 : 0);
}

Tensor decomposition::deviation(const Tensor& self, OptionalIntList dim, bool unbiased,
                                bool keepdim) {
  return self.std(dim, unbiased ? 1 : 0, keepdim);
}

Tensor decomposition::deviation(const Tensor& self, bool unbiased) {
  return decomposition::deviation(self, std::nullopt, unbiased, false);
}

std::tuple<Tensor, Tensor> decomposition::var_mean(const Tensor& self, OptionalIntList dim,
                                                   bool unbiased, bool keepdim) {
  return oploom::var_mean(self, dim, unbiased ? 1 : 0, keepdim);
}

std::tuple<Tensor, Tensor> decomposition::var_mean(const Tensor& self, bool unbiased) {
  return decomposition::var_mean(self, std::nullopt, unbiased, false);
}

Tensor decomposition::searchsorted(const Tensor& sorted_sequence, Scalar self, bool out_int32,
                                   bool right, std::optional<std::string_view> side,
                                   const std::optional<Tensor>& sorter) {
  return oploom::searchsorted(sorted_sequence, number_beside(sorted_sequence, self), out_int32,
                              right, side, sorter);
}

Tensor decomposition::bucketize(const Tensor& self, const Tensor& boundaries, bool out_int32,
                                bool right) {
  check_rank(boundaries, 1, "boundaries");
  return oploom::searchsorted(boundaries, self, out_int32, right);
}

Tensor decomposition::bucketize(Scalar self, const Tensor& boundaries, bool out_int32, bool right) {
  return decomposition::bucketize(number_beside(boundaries, self), boundaries, out_int32, right);
}

Tensor decomposition::isin(const Tensor& elements, Scalar test_element, bool /*assume_unique*/,
                           bool invert) {
  return invert ? elements.ne(test_element) : elements.eq(test_element);
}

Tensor decomposition::isin(Scalar element, const Tensor& test_elements, bool /*assume_unique*/,
                           bool invert) {
  return invert ? test_elements.ne(element).all() : test_elements.eq(element).any();
}

Tensor decomposition::scatter(const Tensor& self, int64_t dim, const Tensor& index,
                              const Tensor& src, std::string_view reduce) {
  if (reduce != "add" && reduce != "multiply") {
    fail<ValueError>("expected reduce to be 'add' or 'multiply', but got '{}'", reduce);
  }
  return self.scatter_reduce(dim, index, src, reduce == "add" ? "sum" : "prod");
}

Tensor decomposition::scatter(const Tensor& self, int64_t dim, const Tensor& index, Scalar value,
                              std::string_view reduce) {
  const Tensor src = scalar_tensor(value, self.dtype(), self.device()).expand(index.sizes());
  return decomposition::scatter(self, dim, index, src, reduce);
}

std::tuple<Tensor, Tensor, Tensor, Tensor> decomposition::embedding_bag(
    const Tensor& weight, const Tensor& indices, const Tensor& offsets, bool scale_grad_by_freq,
    int64_t mode, bool sparse, const std::optional<Tensor>& per_sample_weights,
    bool include_last_offset) {
  return oploom::embedding_bag(weight, indices, offsets, scale_grad_by_freq, mode, sparse,
                               per_sample_weights, include_last_offset, std::nullopt);
}

}  // namespace oploom
