#include <algorithm>
#include <cmath>

#include "oploom/oploom.h"
#include "tests/support/reference_folds.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

Real log_sum_exp(const Reals& values) {
  Real top = -kInf;
  for (const Real value : values) {
    if (std::isnan(value)) return kNaN;
    top = std::max(top, value);
  }
  if (std::isinf(top)) return top;
  Real total = 0;
  for (const Real value : values) total += std::exp(value - top);
  return top + std::log(total);
}

Expected reference_logsumexp(const Tensor& input, const Shape& dims, bool keepdim) {
  const ScalarType dtype = is_floating(input.dtype()) ? input.dtype() : kFloat32;
  Expected expected{{}, dtype, {}};
  Shape strides(input.dim());
  int64_t count = 1;
  for (int64_t d = input.dim() - 1; d >= 0; --d) {
    const bool reduced = dims.empty() || std::ranges::count(dims, d) > 0;
    const int64_t size = reduced ? 1 : input.size(d);
    if (keepdim || !reduced) expected.sizes.insert(expected.sizes.begin(), size);
    strides[d] = reduced ? 0 : count;
    count *= size;
  }
  const Reals values = values_of(input);
  const Shape targets = offsets_of(input.sizes(), strides);
  std::vector<Reals> slices(count);
  for (size_t i = 0; i < values.size(); ++i) slices[targets[i]].push_back(values[i]);
  for (const Reals& slice : slices) {
    const Real value = log_sum_exp(slice);
    // A few roundings in float32 or float64, and none in a 16-bit dtype before the last.
    const Real scale = std::max<Real>(std::abs(value), 1);
    const ScalarType working = dtype == kFloat64 ? kFloat64 : kFloat32;
    expected.values.push_back(value);
    expected.slack.push_back(std::isfinite(value) ? 4 * ulp_at(scale, working) : 0);
  }
  return expected;
}

void check_logsumexp(const Tensor& input, const Shape& dims, bool keepdim = false) {
  EXPECT_TRUE(matches(logsumexp(input, dims, keepdim), reference_logsumexp(input, dims, keepdim)))
      << describe(input) << " over " << describe(dims);
}

TEST(LogSumExp, EveryDTypeLayoutAndSetOfDims) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    const Tensor input = random_tensor(random, {3, 4, 19}, dtype);
    for (const Layout layout : kEveryLayout) {
      for (const Shape& dims : {Shape{}, Shape{0}, Shape{1}, Shape{2}, Shape{2, 0}}) {
        check_logsumexp(in_layout(input, layout), dims, dims.size() == 2);
      }
    }
  }
}

TEST(LogSumExp, EveryPairOfEdgeValues) {
  for (const ScalarType dtype : kEveryDType) {
    Reals pairs;
    for (const Real a : edge_values(dtype)) {
      for (const Real b : edge_values(dtype)) pairs.insert(pairs.end(), {a, b});
    }
    const Tensor input = make_tensor(pairs, {std::ssize(pairs) / 2, 2}, dtype);
    at_every_simd_level([&] { check_logsumexp(input, {1}); });
  }
}

TEST(LogSumExp, A16BitSumMayPassTheRangeOfItsDType) {
  check_logsumexp(filled(0, scaled(70000), kFloat16), {0});
  check_logsumexp(filled(-3, {scaled(70000), 2}, kBFloat16), {0});
}

TEST(LogSumExp, RisingValuesLoseNoDigitsToRescaling) {
  Reals values(scaled(100'000));
  for (size_t i = 0; i < values.size(); ++i) values[i] = 1e-4L * i;
  check_logsumexp(make_vector(values, kFloat32), {0});
}

TEST(LogSumExp, AResultNearZeroKeepsItsDigits) {
  const Tensor x = make_vector({-40, 0}, kFloat64);
  EXPECT_TRUE(close_to(logsumexp(x, {0}), filled(std::log1p(std::exp(-40.0L)), {}, kFloat64), 2));
}

void check_logcumsumexp(const Tensor& input, int64_t dim) {
  Expected expected = reference_scan(input, dim, input.dtype(), [](Reals& lane) {
    for (size_t i = 1; i < lane.size(); ++i) lane[i] = log_sum_exp({lane[i - 1], lane[i]});
  });
  const Real ulps = 4 + std::sqrt(static_cast<Real>(input.size(dim)));
  for (const Real value : expected.values) {
    const Real scale = std::max<Real>(std::abs(value), 1);
    expected.slack.push_back(std::isfinite(value) ? ulps * ulp_at(scale, kFloat64) : 0);
  }
  at_every_simd_level([&] {
    EXPECT_TRUE(matches(logcumsumexp(input, dim), expected)) << describe(input) << ", dim " << dim;
  });
}

TEST(LogCumSumExp, RowsColumnsAndSegments) {
  Random random;
  for (const ScalarType dtype : {kBFloat16, kFloat32, kFloat64}) {
    for (const Shape& sizes : {Shape{19, 37}, Shape{2, scaled(20'000)}}) {
      const Tensor input = random_tensor(random, sizes, dtype, -50, 50);
      for (const int64_t dim : {0, 1}) check_logcumsumexp(input, dim);
    }
    check_logcumsumexp(random_edge_tensor(random, {500, 3}, dtype), 1);
  }
}

TEST(LogSumExp, EmptyAndZeroDimInput) {
  for (const Shape& dims : {Shape{}, Shape{0}, Shape{1}}) {
    check_logsumexp(blank({2, 0}, kFloat64), dims);
    check_logsumexp(blank({2, 0}, kInt32), dims, true);
  }
  check_logsumexp(filled(5, {}, kFloat16), {0}, true);
  check_logsumexp(filled(5, {}, kInt8), {});
}

}  // namespace
}  // namespace oploom::test
