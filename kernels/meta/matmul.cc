// Shape rules of the matrix products.

#include "generated/shape_rules.h"
#include "kernels/meta/fill_value.h"

namespace oploom {
namespace {

struct Named {
  const Tensor& tensor;
  const char* name;
};

void check_rank(Named operand, int64_t rank) {
  if (operand.tensor.dim() == rank) return;
  fail<ValueError>("expected {} to be {}-d, but got shape {}", operand.name, rank,
                   operand.tensor.sizes());
}

void check_same_dtype(Named a, Named b) {
  if (a.tensor.dtype() == b.tensor.dtype()) return;
  fail<TypeError>("expected {} and {} to have one dtype, but got {} and {}", a.name, b.name,
                  a.tensor.dtype(), b.tensor.dtype());
}

/// The result of `left @ right`, or with `transposed` of `left @ right.mT`.
TensorSpec product_of(Named left, Named right, bool transposed = false) {
  for (const Named& operand : {left, right}) {
    if (operand.tensor.dim() > 0) continue;
    fail<ValueError>("expected {} to have at least 1 dim, but it is 0-d", operand.name);
  }
  check_same_dtype(left, right);
  const IntList a = left.tensor.sizes();
  const IntList b = right.tensor.sizes();
  const size_t summed = b.size() - (b.size() == 1 || transposed ? 1 : 2);
  if (a[a.size() - 1] != b[summed]) {
    fail<ValueError>("expected dim {} of {} to match dim {} of {}, but their shapes are {} and {}",
                     a.size() - 1, left.name, summed, right.name, a, b);
  }
  TensorSpec spec(IntList(a.data(), a.size() > 2 ? a.size() - 2 : 0), left.tensor.dtype());
  if (b.size() > 2) broadcast_into(spec.sizes, IntList(b.data(), b.size() - 2), right.name);
  if (a.size() > 1) spec.sizes.push_back(a[a.size() - 2]);
  if (b.size() > 1) spec.sizes.push_back(b[b.size() - (transposed ? 2 : 1)]);
  return spec;
}

TensorSpec product_of_rank(int64_t rank, Named left, Named right) {
  check_rank(left, rank);
  check_rank(right, rank);
  return product_of(left, right);
}

}  // namespace

TensorSpec meta::matmul(const Tensor& self, const Tensor& other) {
  return product_of({self, "self"}, {other, "other"});
}

TensorSpec meta::dot(const Tensor& self, const Tensor& tensor) {
  return product_of_rank(1, {self, "self"}, {tensor, "tensor"});
}

TensorSpec meta::mm(const Tensor& self, const Tensor& mat2) {
  return product_of_rank(2, {self, "self"}, {mat2, "mat2"});
}

TensorSpec meta::bmm(const Tensor& self, const Tensor& mat2) {
  if (self.dim() == 3 && mat2.dim() == 3 && self.sizes()[0] != mat2.sizes()[0]) {
    fail<ValueError>("expected self and mat2 to hold equally many matrices, but got {} and {}",
                     self.sizes()[0], mat2.sizes()[0]);
  }
  return product_of_rank(3, {self, "self"}, {mat2, "mat2"});
}

TensorSpec meta::addmm(const Tensor& self, const Tensor& mat1, const Tensor& mat2, Scalar beta,
                       Scalar alpha) {
  TensorSpec spec = product_of_rank(2, {mat1, "mat1"}, {mat2, "mat2"});
  check_same_dtype({self, "self"}, {mat1, "mat1"});
  check_broadcasts_to(self.sizes(), spec.sizes, "self");
  check_fill_value(beta, compute_dtype(spec.dtype), "beta");
  check_fill_value(alpha, compute_dtype(spec.dtype), "alpha");
  return spec;
}

TensorSpec meta::linear(const Tensor& input, const Tensor& weight,
                        const std::optional<Tensor>& bias) {
  if (weight.dim() != 1) check_rank({weight, "weight"}, 2);
  TensorSpec spec = product_of({input, "input"}, {weight, "weight"}, true);
  if (bias) {
    check_same_dtype({input, "input"}, {*bias, "bias"});
    check_broadcasts_to(bias->sizes(), spec.sizes, "bias");
  }
  return spec;
}

}  // namespace oploom
