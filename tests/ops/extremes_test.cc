// Minima and maxima with and without their indices, their scans, and the logical reductions.

#include <algorithm>
#include <cmath>

#include "oploom/oploom.h"
#include "tests/ops/ordering.h"
#include "tests/support/reference_folds.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

/// `sign` is 1 for maxima and -1 for minima. NaN beats both.
bool beats(Real a, Real b, int sign) { return comes_before(sign * b, sign * a); }

size_t first_extreme(const Reals& values, int sign) {
  size_t best = 0;
  for (size_t i = 0; i < values.size(); ++i) best = beats(values[i], values[best], sign) ? i : best;
  return best;
}

/// Unlike the first extreme, this ranks +0 above -0.
Real extreme(const Reals& values, int sign) {
  Real best = values[first_extreme(values, sign)];
  for (const Real value : values) {
    if (value == best && std::signbit(value) == (sign < 0)) best = value;
  }
  return best;
}

void check_reductions(const Tensor& x, int64_t dim, int sign) {
  const auto index = [&](const Reals& values) { return first_extreme(values, sign); };
  const Expected indices = reference_reduction(x, dim, kInt64, index);
  const Expected firsts =
      reference_reduction(x, dim, x.dtype(), [&](const Reals& all) { return all[index(all)]; });
  const Expected extremes =
      reference_reduction(x, dim, x.dtype(), [&](const Reals& all) { return extreme(all, sign); });
  at_every_simd_level([&] {
    const auto [values, places] = sign > 0 ? max(x, dim) : min(x, dim);
    EXPECT_TRUE(matches(values, firsts));
    EXPECT_TRUE(matches(places, indices));
    EXPECT_TRUE(matches(sign > 0 ? argmax(x, dim) : argmin(x, dim), indices));
    EXPECT_TRUE(matches(sign > 0 ? amax(x, dim) : amin(x, dim), extremes));
    const auto [low, high] = aminmax(x, dim);
    EXPECT_TRUE(matches(sign > 0 ? high : low, extremes));
    if (x.dim() > 1) return;
    EXPECT_TRUE(matches(sign > 0 ? max(x) : min(x), extremes));
  });
}

void check_scans(const Tensor& x, int64_t dim, int sign) {
  const auto scan = [&](ScalarType dtype, bool gives_index) {
    return reference_scan(x, dim, dtype, [&](Reals& lane) {
      const Reals values = lane;
      for (size_t i = 0, best = 0; i < lane.size(); ++i) {
        if (!beats(values[best], values[i], sign)) best = i;
        lane[i] = gives_index ? best : values[best];
      }
    });
  };
  const Expected extremes = scan(x.dtype(), false);
  const Expected indices = scan(kInt64, true);
  at_every_simd_level([&] {
    const auto [values, places] = sign > 0 ? cummax(x, dim) : cummin(x, dim);
    EXPECT_TRUE(matches(values, extremes));
    EXPECT_TRUE(matches(places, indices));
  });
}

void check_extremes(const Tensor& x) {
  for (int64_t dim = 0; dim < x.dim(); ++dim) {
    for (const int sign : {1, -1}) {
      SCOPED_TRACE(testing::Message() << describe(x) << ", dim " << dim << ", sign " << sign);
      check_reductions(x, dim, sign);
      check_scans(x, dim, sign);
    }
  }
}

TEST(Extremes, EveryDTypeAndSpread) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const Spread spread : kEverySpread) {
      SCOPED_TRACE(spread);
      check_extremes(spread_tensor(random, {11, 75}, dtype, spread));
      check_extremes(spread_tensor(random, 303, dtype, spread));
    }
  }
}

TEST(Extremes, IndicesCarryAcrossPartsAndSegments) {
  Random random;
  for (const Spread spread : {Spread::FewValues, Spread::Rising, Spread::AnyBits}) {
    SCOPED_TRACE(spread);
    check_extremes(spread_tensor(random, scaled(70'003), kFloat32, spread));
    check_extremes(
        in_layout(spread_tensor(random, {scaled(9'001), 2}, kInt16, spread), Layout::Mixed));
  }
}

void check_logic(const Tensor& x, const Shape& dims) {
  SCOPED_TRACE(describe(x) + " over " + describe(dims));
  const ScalarType dtype = x.dtype() == kUInt8 ? kUInt8 : kBool;
  const auto count = [](const Reals& all) { return std::ssize(all) - std::ranges::count(all, 0); };
  const Expected counts = reference_reduction(x, dims, kInt64, count);
  const Expected some =
      reference_reduction(x, dims, dtype, [&](const Reals& all) { return count(all) > 0; });
  const Expected every = reference_reduction(
      x, dims, dtype, [&](const Reals& all) { return count(all) == std::ssize(all); });
  at_every_simd_level([&] {
    EXPECT_TRUE(matches(count_nonzero(x, dims), counts));
    EXPECT_TRUE(matches(any(x, OptionalIntList(dims)), some));
    EXPECT_TRUE(matches(all(x, OptionalIntList(dims)), every));
  });
}

TEST(Logic, OneElementDecidesWhereverItIs) {
  constexpr int64_t kSide = 150;
  for (const ScalarType dtype : kEveryDType) {
    for (const bool usual : {false, true}) {
      // The last row and the last column have no such element.
      Reals values(kSide * kSide, usual ? 2 : 0);
      for (int64_t i = 0; i + 1 < kSide; ++i) values[i * kSide + i] = usual ? 0 : 2;
      const Tensor x = make_tensor(values, {kSide, kSide}, dtype);
      for (const Shape& dims : {Shape{0}, Shape{1}, Shape{0, 1}}) check_logic(x, dims);
    }
  }
}

TEST(Logic, LongRunsOfAnyTrueByteAreCounted) {
  Random random;
  for (const Shape& sizes : {Shape{3, scaled(70'001)}, Shape{scaled(3'000), 70}}) {
    for (const Tensor& x : {random_bits_tensor(random, sizes, kBool), filled(1, sizes, kBool)}) {
      for (const Shape& dims : {Shape{0}, Shape{1}, Shape{0, 1}}) check_logic(x, dims);
    }
  }
}

}  // namespace
}  // namespace oploom::test
