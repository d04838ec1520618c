// Products and norms of vectors and matrices.

#include <algorithm>
#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

/// The largest or smallest sum of magnitudes along `summed`, over the dim `compared`.
Tensor extreme_sum(const Tensor& self, int64_t summed, int64_t compared, bool is_largest,
                   std::optional<ScalarType> dtype) {
  const Tensor sums = linalg_vector_norm(self, 1, {summed}, true, dtype);
  if (sums.size(compared) == 0 && is_largest) return sums.sum({compared}, true);
  return is_largest ? sums.amax({compared}, true) : sums.amin({compared}, true);
}

Tensor matrix_norm(const Tensor& self, double ord, IntList dims, bool keepdim,
                   std::optional<ScalarType> dtype) {
  reduced_dims(dims, self.dim());
  if (std::abs(ord) == 2) fail<NotImplementedError>("a spectral norm needs a factorisation");
  if (std::abs(ord) != 1 && !std::isinf(ord)) {
    fail<ValueError>("expected a matrix's ord to be 1, -1, inf, -inf or 'fro', but got {}", ord);
  }
  const int summed = std::isinf(ord) ? 1 : 0;
  const Tensor norms = extreme_sum(self, dims[summed], dims[1 - summed], ord > 0, dtype);
  return keepdim ? norms : norms.squeeze(dims);
}

void check_frobenius(std::string_view ord) {
  if (ord == "nuc") fail<NotImplementedError>("a nuclear norm needs a factorisation");
  if (ord != "fro") fail<ValueError>("expected a number or 'fro', but got '{}'", ord);
}

}  // namespace

Tensor decomposition::outer(const Tensor& self, const Tensor& vec2) {
  check_rank(self, 1, "self");
  check_rank(vec2, 1, "vec2");
  return self.unsqueeze(1).mul(vec2);
}

Tensor decomposition::mv(const Tensor& self, const Tensor& vec) {
  check_rank(self, 2, "self");
  check_rank(vec, 1, "vec");
  return self.matmul(vec);
}

Tensor decomposition::baddbmm(const Tensor& self, const Tensor& batch1, const Tensor& batch2,
                              Scalar beta, Scalar alpha) {
  check_same_dtype(batch1, self, "batch1");
  check_same_dtype(batch2, self, "batch2");
  Tensor result = widened(batch1).bmm(widened(batch2));
  check_broadcasts_to(self.sizes(), result.sizes(), "self");
  if (alpha.float64() != 1) result.mul_(alpha);
  if (beta.float64() != 0) result.add_(self, beta);
  return result.to(self.dtype());
}

Tensor decomposition::trace(const Tensor& self) {
  check_rank(self, 2, "self");
  return self.diagonal().sum();
}

Tensor decomposition::linalg_cross(const Tensor& self, const Tensor& other, int64_t dim) {
  check_least_rank(self, 1, "self");
  check_rank(other, self.dim(), "other");
  check_same_dtype(other, self, "other");
  if (self.size(dim) != 3 || other.size(dim) != 3) {
    fail<ValueError>("expected size 3 along dim {}, but got shapes {} and {}", dim, self.sizes(),
                     other.sizes());
  }
  const std::vector<Tensor> a = widened(self).unbind(dim);
  const std::vector<Tensor> b = widened(other).unbind(dim);
  const auto minor = [&](int i, int j) { return a[i].mul(b[j]).sub_(a[j].mul(b[i])); };
  return stack({minor(1, 2), minor(2, 0), minor(0, 1)}, dim).to(self.dtype());
}

Tensor decomposition::cross(const Tensor& self, const Tensor& other, std::optional<int64_t> dim) {
  const IntList sizes = self.sizes();
  const int64_t first = std::ranges::find(sizes, 3) - sizes.begin();
  if (!dim && first == self.dim()) fail<ValueError>("shape {} has no dim of size 3", self.sizes());
  return decomposition::linalg_cross(self, other, dim.value_or(first));
}

Tensor decomposition::norm(const Tensor& self, std::optional<Scalar> p, OptionalIntList dim,
                           bool keepdim, std::optional<ScalarType> dtype) {
  return linalg_vector_norm(self, p.value_or(2), dim, keepdim, dtype);
}

Tensor decomposition::norm(const Tensor& self, std::string_view p, OptionalIntList dim,
                           bool keepdim, std::optional<ScalarType> dtype) {
  check_frobenius(p);
  return linalg_vector_norm(self, 2, dim, keepdim, dtype);
}

Tensor decomposition::linalg_norm(const Tensor& self, std::optional<Scalar> ord,
                                  OptionalIntList dim, bool keepdim,
                                  std::optional<ScalarType> dtype) {
  const int64_t count = dim ? std::ssize(*dim) : self.dim();
  if ((dim || ord) && count != 1 && count != 2) {
    fail<ValueError>("expected a norm over 1 or 2 dims, but got {}", count);
  }
  if (!ord || count == 1) return linalg_vector_norm(self, ord.value_or(2), dim, keepdim, dtype);
  const Dims dims = dim ? Dims(*dim) : Dims{0, 1};
  return matrix_norm(self, ord->float64(), dims, keepdim, dtype);
}

Tensor decomposition::linalg_norm(const Tensor& self, std::string_view ord, OptionalIntList dim,
                                  bool keepdim, std::optional<ScalarType> dtype) {
  check_frobenius(ord);
  const int64_t count = dim ? std::ssize(*dim) : self.dim();
  if (count != 2) fail<ValueError>("expected a norm over 2 dims, but got {}", count);
  return linalg_vector_norm(self, 2, dim, keepdim, dtype);
}

Tensor decomposition::functional_normalize(const Tensor& input, double p, IntList dim, double eps) {
  const Tensor wide = widened(input);
  return wide.div(linalg_vector_norm(wide, p, dim, true).clamp_min(eps)).to(input.dtype());
}

Tensor decomposition::cosine_similarity(const Tensor& x1, const Tensor& x2, int64_t dim,
                                        double eps) {
  if (!(eps >= 0)) fail<ValueError>("expected eps to be at least 0, but got {}", eps);
  const ScalarType dtype = promote_types(x1.dtype(), x2.dtype());
  check_dtype(dtype, kFloats, "x1 or x2");
  Dims sizes(x1.sizes());
  broadcast_into(sizes, x2.sizes(), "x2");
  const int64_t along = wrap_dim(dim, std::ssize(sizes));
  // Each is broadcast only along `dim`, so that a vector is not normalised again for each partner.
  const auto unit = [&](const Tensor& tensor) {
    Tensor lines = tensor.to(compute_dtype(dtype));
    while (lines.dim() < std::ssize(sizes)) lines = lines.unsqueeze(0);
    Dims whole(lines.sizes());
    if (!whole.empty()) whole[along] = sizes[along];
    return decomposition::functional_normalize(lines.expand(whole), 2, along, eps);
  };
  return unit(x1).mul(unit(x2)).sum({along}).to(dtype);
}

}  // namespace oploom
