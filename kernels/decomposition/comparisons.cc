#include <algorithm>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {

bool decomposition::equal(const Tensor& self, const Tensor& other) {
  constexpr int64_t kProbed = 64;
  const auto agree = [](const Tensor& a, const Tensor& b) { return a.eq(b).all().item<bool>(); };
  const auto start_of = [&](const Tensor& x) {
    return x.as_strided({std::min(x.size(-1), kProbed)}, {x.stride(-1)});
  };
  if (self.sizes() != other.sizes()) return false;
  // Tensors that differ mostly do so from the start. On a GPU, that look would cost another wait.
  const bool probes = self.device().is_cpu() && self.numel() >= kProbed * kProbed * 4;
  return (!probes || agree(start_of(self), start_of(other))) && agree(self, other);
}

Tensor decomposition::isclose(const Tensor& self, const Tensor& other, double rtol, double atol,
                              bool equal_nan) {
  check_same_dtype(other, self, "other");
  if (!(rtol >= 0 && atol >= 0)) {
    fail<ValueError>("expected tolerances of at least 0, but got {} and {}", rtol, atol);
  }
  Tensor close = self.eq(other);
  if (equal_nan) close.logical_or_(self.isnan().logical_and(other.isnan()));
  if (rtol == 0 && atol == 0) return close;
  const ScalarType dtype = is_floating(self.dtype()) ? self.dtype() : kFloat32;
  const Tensor reference = other.detach().to(dtype);
  const Tensor error = self.detach().to(dtype).sub(reference).abs_();
  const Tensor allowed = reference.mul(rtol).abs_().add_(atol);
  return close.logical_or_(error.le(allowed).logical_and_(error.isfinite()));
}

bool decomposition::allclose(const Tensor& self, const Tensor& other, double rtol, double atol,
                             bool equal_nan) {
  return decomposition::isclose(self, other, rtol, atol, equal_nan).all().item<bool>();
}

}  // namespace oploom
