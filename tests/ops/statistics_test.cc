// var, std, var_mean, linalg_vector_norm, nansum and prod, against their definitions in long
// double.

#include <algorithm>
#include <cmath>

#include "oploom/oploom.h"
#include "tests/support/awkward_shapes.h"
#include "tests/support/reference_folds.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

/// In two passes, around the first element, so that close values give exact deviations.
Real variance_of(const Reals& values, Real correction) {
  const auto count = static_cast<Real>(values.size());
  Real mean = 0;
  for (const Real value : values) mean += value - values[0];
  mean /= count;
  Real squares = 0;
  for (const Real value : values)
    squares += (value - values[0] - mean) * (value - values[0] - mean);
  return squares / std::max<Real>(count - correction, 0);
}

/// Every dtype gets 12 digits before its one rounding.
void check_variance(const Tensor& x, const Shape& dims, double correction = 1) {
  SCOPED_TRACE(describe(x) + " over " + describe(dims));
  const auto fold = [&](const Reals& values) { return variance_of(values, correction); };
  const Expected variances = reference_reduction(x, dims, x.dtype(), fold, 1e-12);
  Expected deviations = variances;
  for (size_t i = 0; i < deviations.values.size(); ++i) {
    const Real root = deviations.values[i] = std::sqrt(variances.values[i]);
    deviations.slack[i] = std::isfinite(root) ? 1e-12 * root : 0;
  }
  at_every_simd_level([&] {
    const Tensor alone = var(x, dims, correction);
    ASSERT_TRUE(matches(alone, variances));
    ASSERT_TRUE(matches(std(x, dims, correction), deviations));
    const auto [variance, average] = var_mean(x, dims, correction);
    ASSERT_TRUE(same_values(variance, alone));
    ASSERT_TRUE(same_values(average, mean(x, dims)));
  });
}

const std::vector<Shape> kDimSets = {{}, {0}, {1}, {2}, {0, 2}, {1, 2}};

TEST(Variance, EveryDTypeLayoutAndSetOfDims) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kBFloat16, kFloat32, kFloat64}) {
    const Tensor x = random_tensor(random, {5, 9, 70}, dtype);
    for (const Layout layout : kEveryLayout) {
      for (const Shape& dims : kDimSets) check_variance(in_layout(x, layout), dims, dims.size());
    }
  }
}

TEST(Variance, AwkwardShapes) {
  Random random;
  for (const Shape& sizes : awkward_matrices()) {
    const Tensor x = random_tensor(random, sizes, kFloat32);
    for (const int64_t dim : {0, 1}) check_variance(x, {dim}, 0.5);
  }
}

TEST(Variance, NeighbouringValuesFarFromZeroDoNotCancel) {
  Random random;
  for (const auto& [dtype, bits] : {std::pair(kFloat32, 23), std::pair(kFloat64, 52)}) {
    const int64_t low = int64_t{1} << bits;
    const Tensor x = random_whole_tensor(random, {7, scaled(600), 41}, dtype, low, low + 2);
    for (const Shape& dims : kDimSets) check_variance(x, dims);
  }
}

TEST(Variance, AnOutlierAtTheStartCostsNoDigits) {
  Reals values(scaled(400'000), 0.1L);
  values[0] = 1e6;
  check_variance(make_vector(values, kFloat32), {});
  check_variance(make_tensor(values, {std::ssize(values) / 2, 2}, kFloat32), {0});
}

TEST(Variance, EdgeValues) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kFloat32}) {
    for (const int64_t length : {1, 2, 40}) {
      check_variance(random_edge_tensor(random, {300, length}, dtype), {1}, 0);
    }
  }
  check_variance(filled(1e308L, {3, 100}, kFloat64), {1});
}

Real norm_of(const Reals& values, Real order) {
  Real total = order == -kInf ? kInf : 0;
  for (const Real value : values) {
    const Real size = std::abs(value);
    if (order == 0) {
      total += value != 0 ? 1 : 0;
    } else if (std::isinf(order)) {
      total = order > 0 ? std::max(total, size) : std::min(total, size);
    } else {
      total += std::pow(size, order);
    }
  }
  return order == 0 || std::isinf(order) ? total : std::pow(total, 1 / order);
}

TEST(VectorNorm, EveryKindOfOrder) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kFloat32, kFloat64}) {
    const Tensor x = random_mixed_tensor(random, {3, 9, 37}, dtype);
    for (const Real order : Reals{2, 1, 0, kInf, -kInf, 3, 0.5, -1.5}) {
      for (const Shape& dims : kDimSets) {
        const auto fold = [&](const Reals& values) { return norm_of(values, order); };
        const Expected expected = reference_reduction(x, dims, dtype, fold, 1e-13);
        at_every_simd_level([&] {
          EXPECT_TRUE(matches(linalg_vector_norm(x, static_cast<double>(order), dims), expected))
              << describe(x) << " over " << describe(dims) << ", order " << order;
        });
      }
    }
  }
}

TEST(NanSum, LeavesOutEachNaN) {
  Random random;
  Reals values = values_of(random_whole_tensor(random, {5, 9, 70}, kFloat32, -9, 9));
  std::ranges::replace(values, 3, kNaN);
  const Tensor x = make_tensor(values, {5, 9, 70}, kFloat32);
  const auto fold = [](const Reals& slice) {
    Real total = 0;
    for (const Real value : slice) total += std::isnan(value) ? 0 : value;
    return total;
  };
  for (const Shape& dims : kDimSets) {
    const Expected expected = reference_reduction(x, dims, kFloat32, fold);
    at_every_simd_level([&] { EXPECT_TRUE(matches(nansum(x, dims), expected)); });
  }
}

TEST(Prod, RoundsOnce) {
  Random random;
  const auto fold = [](const Reals& slice) {
    Real total = 1;
    for (const Real value : slice) total *= value;
    return total;
  };
  for (const ScalarType dtype : {kBFloat16, kFloat32, kFloat64}) {
    const Tensor x = random_unit_tensor(random, {35, 300}, dtype);
    at_every_simd_level([&] {
      EXPECT_TRUE(matches(prod(x), reference_reduction(x, {}, dtype, fold, 1e-12)));
      for (const int64_t dim : {0, 1}) {
        EXPECT_TRUE(matches(prod(x, dim), reference_reduction(x, dim, dtype, fold, 1e-12)));
      }
    });
  }
}

}  // namespace
}  // namespace oploom::test
