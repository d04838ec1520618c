#include "tests/support/reference_folds.h"

#include <algorithm>
#include <cmath>

namespace oploom::test {
namespace {

/// The row-major index of step s of lane l is lanes[l] + steps[s].
struct Split {
  std::vector<int64_t> lanes;
  std::vector<int64_t> steps;
  Shape reduced_sizes;
};

Split split(const Tensor& input, IntList dims, bool keepdim) {
  Shape lane_sizes = shape_of(input);
  Shape step_sizes = lane_sizes;
  Shape strides = lane_sizes;
  Shape reduced_sizes;
  for (int64_t d = 0; d < input.dim(); ++d) {
    const auto names_d = [&](int64_t dim) { return dim == d || dim == d - input.dim(); };
    const bool folded = dims.empty() || std::ranges::any_of(dims, names_d);
    (folded ? lane_sizes : step_sizes)[d] = 1;
    strides[d] = numel_of({input.sizes().data() + d + 1, input.sizes().size() - d - 1});
    if (!folded || keepdim) reduced_sizes.push_back(lane_sizes[d]);
  }
  return {offsets_of(lane_sizes, strides), offsets_of(step_sizes, strides), reduced_sizes};
}

uint64_t word_of(Real whole) { return static_cast<uint64_t>(static_cast<int64_t>(whole)); }
Real signed_value(uint64_t word) { return static_cast<int64_t>(word); }

Real plus(Real a, Real b, bool floating) {
  return floating ? a + b : signed_value(word_of(a) + word_of(b));
}

Real times(Real a, Real b, bool floating) {
  return floating ? a * b : signed_value(word_of(a) * word_of(b));
}

ScalarType accumulated_dtype(const Tensor& input) {
  return is_floating(input.dtype()) ? input.dtype() : kInt64;
}

/// NaN is largest, and ties do not exceed.
bool exceeds(Real a, Real b) { return std::isnan(a) ? !std::isnan(b) : a > b; }

/// A bound on the relative error of `count` float64 operations in any order.
Real float64_error(size_t count) { return static_cast<Real>(count + 1) * 0x1p-53L; }

}  // namespace

Expected reference_sum(const Tensor& input, IntList dims, bool keepdim, Real tolerance) {
  const auto [lanes, steps, sizes] = split(input, dims, keepdim);
  const Reals values = values_of(input);
  Expected expected{sizes, accumulated_dtype(input), {}};
  for (const int64_t lane : lanes) {
    Real total = 0;
    Real magnitude = 0;
    for (const int64_t step : steps) {
      total = plus(total, values[lane + step], is_floating(input.dtype()));
      magnitude += std::abs(values[lane + step]);
    }
    expected.values.push_back(total);
    if (tolerance > 0) expected.slack.push_back(tolerance * magnitude);
  }
  return expected;
}

Expected reference_mean(const Tensor& input, IntList dims, bool keepdim, Real tolerance) {
  Expected expected = reference_sum(input, dims, keepdim, tolerance);
  expected.slack.resize(expected.values.size());
  for (size_t i = 0; i < expected.values.size(); ++i) {
    const Real count = static_cast<Real>(input.numel()) / expected.values.size();
    expected.values[i] /= count;
    expected.slack[i] = expected.slack[i] / count + std::abs(expected.values[i]) * float64_error(1);
  }
  return expected;
}

Expected reference_amax(const Tensor& input, IntList dims, bool keepdim) {
  const auto [lanes, steps, sizes] = split(input, dims, keepdim);
  const Reals values = values_of(input);
  Expected expected{sizes, input.dtype(), {}};
  for (const int64_t lane : lanes) {
    Real best = values[lane];
    for (const int64_t step : steps) {
      const Real value = values[lane + step];
      if (exceeds(value, best) || (value == best && !std::signbit(value))) best = value;
    }
    expected.values.push_back(best);
  }
  return expected;
}

Expected reference_argmax(const Tensor& input, IntList dims, bool keepdim) {
  const auto [lanes, steps, sizes] = split(input, dims, keepdim);
  const Reals values = values_of(input);
  Expected expected{sizes, kInt64, {}};
  for (const int64_t lane : lanes) {
    size_t best = 0;
    for (size_t s = 0; s < steps.size(); ++s) {
      if (exceeds(values[lane + steps[s]], values[lane + steps[best]])) best = s;
    }
    expected.values.push_back(best);
  }
  return expected;
}

Expected reference_reduction(const Tensor& input, IntList dims, ScalarType dtype,
                             const std::function<Real(const Reals&)>& fold, Real tolerance) {
  const auto [lanes, steps, sizes] = split(input, dims, false);
  const Reals values = values_of(input);
  Expected expected{sizes, dtype, {}};
  Reals slice(steps.size());
  for (const int64_t lane : lanes) {
    for (size_t s = 0; s < steps.size(); ++s) slice[s] = values[lane + steps[s]];
    const Real value = expected.values.emplace_back(fold(slice));
    if (tolerance == 0) continue;
    expected.slack.push_back(std::isfinite(value) ? tolerance * std::abs(value) : 0);
  }
  return expected;
}

Expected reference_scan(const Tensor& input, int64_t dim, ScalarType dtype,
                        const std::function<void(Reals&)>& scan) {
  const auto [lanes, steps, unused] = split(input, dim, false);
  Expected expected{shape_of(input), dtype, values_of(input)};
  Reals slice(steps.size());
  for (const int64_t lane : lanes) {
    for (size_t s = 0; s < steps.size(); ++s) slice[s] = expected.values[lane + steps[s]];
    scan(slice);
    for (size_t s = 0; s < steps.size(); ++s) expected.values[lane + steps[s]] = slice[s];
  }
  return expected;
}

Expected reference_cumsum(const Tensor& input, int64_t dim) {
  const auto [lanes, steps, unused] = split(input, dim, false);
  Expected expected{shape_of(input), accumulated_dtype(input), values_of(input),
                    Reals(input.numel())};
  for (const int64_t lane : lanes) {
    Real total = 0;
    Real magnitude = 0;
    for (size_t s = 0; s < steps.size(); ++s) {
      Real& value = expected.values[lane + steps[s]];
      magnitude += std::abs(value);
      value = total = plus(total, value, is_floating(input.dtype()));
      expected.slack[lane + steps[s]] = magnitude * float64_error(s);
    }
  }
  return expected;
}

Expected reference_cumprod(const Tensor& input, int64_t dim) {
  const auto [lanes, steps, unused] = split(input, dim, false);
  Expected expected{shape_of(input), accumulated_dtype(input), values_of(input),
                    Reals(input.numel())};
  for (const int64_t lane : lanes) {
    Real total = 1;
    for (size_t s = 0; s < steps.size(); ++s) {
      Real& value = expected.values[lane + steps[s]];
      value = total = times(total, value, is_floating(input.dtype()));
      expected.slack[lane + steps[s]] = std::abs(total) * float64_error(s);
    }
  }
  return expected;
}

}  // namespace oploom::test
