// Random draws, from rand, randn and randint.

#include <cmath>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

void check_deviation(double deviation) {
  if (!(deviation >= 0)) fail<ValueError>("expected std to be at least 0, but got {}", deviation);
}

/// NaN is in no range.
bool lies_between(const Tensor& tensor, double low, double high) {
  if (tensor.numel() == 0) return true;
  const auto [least, greatest] = tensor.detach().aminmax();
  return least.item<double>() >= low && greatest.item<double>() <= high;
}

/// Uniform in [0, 1), and fine enough to compare with `like`.
Tensor draws_for(const Tensor& like) {
  return rand(like.sizes(), like.dtype() == kFloat64 ? kFloat64 : kFloat32, like.device());
}

}  // namespace

Tensor decomposition::randint_like(const Tensor& self, int64_t low, int64_t high,
                                   std::optional<ScalarType> dtype, std::optional<Device> device) {
  return randint(low, high, self.sizes(), dtype.value_or(self.dtype()),
                 device.value_or(self.device()));
}

Tensor decomposition::randint_like(const Tensor& self, int64_t high,
                                   std::optional<ScalarType> dtype, std::optional<Device> device) {
  return decomposition::randint_like(self, 0, high, dtype, device);
}

Tensor decomposition::normal(double mean, double std, IntList size, std::optional<ScalarType> dtype,
                             std::optional<Device> device) {
  check_deviation(std);
  const ScalarType wanted = dtype.value_or(kFloat32);
  return randn(size, compute_dtype(wanted), device).mul_(std).add_(mean).to(wanted);
}

Tensor decomposition::normal_functional(const Tensor& self, double mean, double std) {
  return decomposition::normal(mean, std, self.sizes(), self.dtype(), self.device());
}

Tensor decomposition::normal(const Tensor& mean, double std) {
  check_deviation(std);
  return mean.detach().add(randn_like(mean), std);
}

Tensor decomposition::normal(const Tensor& mean, const Tensor& std) {
  if (!lies_between(std, 0, INFINITY)) fail<ValueError>("expected all of std to be at least 0");
  Dims sizes(mean.sizes());
  broadcast_into(sizes, std.sizes(), "std");
  const Tensor draws = randn(sizes, mean.dtype(), mean.device());
  return mean.detach().addcmul(draws, std.detach()).to(mean.dtype());
}

Tensor decomposition::normal(double mean, const Tensor& std) {
  return decomposition::normal(scalar_tensor(mean, std.dtype(), std.device()), std);
}

Tensor decomposition::uniform(const Tensor& self, double from, double to) {
  if (!(from <= to) || !std::isfinite(to - from)) {
    fail<ValueError>("expected a finite range, but got {} to {}", from, to);
  }
  Tensor draws = draws_for(self).mul_(to - from).add_(from).to(self.dtype());
  return draws.masked_fill_(draws.ge(to), from);  // Rounding may reach the open end.
}

Tensor decomposition::bernoulli(const Tensor& self, const Tensor& p) {
  check_dtype(p.dtype(), kFloats, "p");
  if (!lies_between(p, 0, 1)) fail<ValueError>("expected every probability to be in [0, 1]");
  check_broadcasts_to(p.sizes(), self.sizes(), "p");
  return draws_for(p.expand(self.sizes())).lt(p).to(self.dtype());
}

Tensor decomposition::bernoulli(const Tensor& self) { return decomposition::bernoulli(self, self); }

Tensor decomposition::bernoulli(const Tensor& self, double p) {
  if (!(p >= 0 && p <= 1)) fail<ValueError>("expected p in [0, 1], but got {}", p);
  return draws_for(self).lt(p).to(self.dtype());
}

Tensor decomposition::multinomial(const Tensor& self, int64_t num_samples, bool replacement) {
  if (self.dim() != 1) check_rank(self, 2, "self, unless it is a vector,");
  if (num_samples <= 0 || (!replacement && num_samples > self.size(-1))) {
    fail<ValueError>("cannot draw {} samples from {} categories", num_samples, self.size(-1));
  }
  const Tensor weights = self.detach();
  const Tensor totals = weights.sum({-1}, true, kFloat64);
  if (!lies_between(weights, 0, INFINITY) ||
      !lies_between(totals, std::numeric_limits<double>::min(),
                    std::numeric_limits<double>::max())) {
    fail<ValueError>("expected finite weights of at least 0, and one above 0 in each row");
  }
  if (replacement || num_samples == 1) {
    Dims sizes(self.sizes());
    sizes.back() = num_samples;
    // A draw is under 1, so the product is under the last sum, and never past the last category.
    const Tensor sums = weights.cumsum(-1, kFloat64);
    const Tensor draws = rand(sizes, kFloat64, self.device()).mul_(sums.slice(-1, -1));
    return oploom::searchsorted(sums, draws, false, true);
  }
  // The categories arrive after exponential times, at rates that are their weights.
  Tensor times = rand(self.sizes(), kFloat64, self.device()).log_().neg_();
  return std::get<1>(weights.div(totals).div_(times).topk(num_samples));
}

Tensor decomposition::functional_dropout(const Tensor& self, double p, bool training) {
  if (!(p >= 0 && p <= 1)) fail<ValueError>("expected p in [0, 1], but got {}", p);
  return training && p > 0 ? std::get<0>(native_dropout(self, p, true)) : self.alias();
}

}  // namespace oploom
