// sum, mean, amax and argmax. Sums of small whole numbers are exact, so they show a single lost or
// repeated element at any length; accuracy has tests of its own.

#include <cmath>

#include "oploom/oploom.h"
#include "tests/support/awkward_shapes.h"
#include "tests/support/reference_folds.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

std::string label(const Tensor& x, IntList dims) { return describe(x) + " over " + describe(dims); }

void expect_sums(const Tensor& x, IntList dims, bool keepdim = false, Real tolerance = 0) {
  SCOPED_TRACE(label(x, dims));
  const Expected sums = reference_sum(x, dims, keepdim, tolerance);
  at_every_simd_level([&] { ASSERT_TRUE(matches(sum(x, dims, keepdim), sums)); });
  if (!is_floating(x.dtype())) return;
  const Expected means = reference_mean(x, dims, keepdim, tolerance);
  at_every_simd_level([&] { ASSERT_TRUE(matches(mean(x, dims, keepdim), means)); });
}

void expect_maxima(const Tensor& x, IntList dims, bool keepdim = false) {
  SCOPED_TRACE(label(x, dims));
  const Expected maxima = reference_amax(x, dims, keepdim);
  at_every_simd_level([&] { ASSERT_TRUE(matches(amax(x, dims, keepdim), maxima)); });
  if (dims.size() > 1) return;
  const std::optional<int64_t> dim = dims.empty() ? std::nullopt : std::optional(dims[0]);
  const Expected places = reference_argmax(x, dims, keepdim);
  at_every_simd_level([&] { ASSERT_TRUE(matches(argmax(x, dim, keepdim), places)); });
}

void expect_all(const Tensor& x, IntList dims, bool keepdim = false) {
  expect_sums(x, dims, keepdim);
  expect_maxima(x, dims, keepdim);
}

/// The empty subset stands for all dims.
void expect_all_over_each_subset(const Tensor& x) {
  for (int subset = 0; subset < 1 << x.dim(); ++subset) {
    Shape dims;
    for (int64_t d = x.dim() - 1; d >= 0; --d) {
      if (((subset >> d) & 1) != 0) dims.push_back(subset % 3 == 0 ? d - x.dim() : d);
    }
    expect_all(x, dims, subset % 5 < 2);
  }
}

/// Wide enough a range that the maximum may be anywhere.
Tensor whole_numbers(IntList sizes, ScalarType dtype) {
  Random random(numel_of(sizes));
  const int64_t bound = item_size(dtype) > 2 ? 30'000 : 100;
  return random_whole_tensor(random, sizes, dtype, -bound, bound);
}

TEST(Reduction, EveryDTypeLayoutAndSubsetOfDims) {
  for (const ScalarType dtype : kEveryDType) {
    const Tensor x = whole_numbers({3, 9, 2, 26}, dtype);
    for (const Layout layout : kEveryLayout) expect_all_over_each_subset(in_layout(x, layout));
    expect_all_over_each_subset(expanded(whole_numbers({9, 1}, dtype), {4, 9, 30}));
  }
}

TEST(Reduction, EverySubsetOfSevenDims) {
  expect_all_over_each_subset(whole_numbers({2, 3, 4, 1, 5, 3, 10}, kFloat32));
}

TEST(Reduction, MoreDimsThanFitInline) {
  const Tensor x = in_layout(whole_numbers(Shape(11, 2), kInt32), Layout::Mixed);
  expect_all(x, {0, 2, 4, 6, 8, 10});
  expect_all(x, {5}, true);
  expect_all(x, {});
}

TEST(Reduction, AwkwardShapes) {
  for (const ScalarType dtype : {kInt8, kFloat32}) {
    for (const Shape& sizes : awkward_matrices()) {
      const Tensor x = whole_numbers(sizes, dtype);
      expect_all(x, {0});
      expect_all(x, {1});
    }
  }
}

TEST(Reduction, EveryDTypeAtAwkwardLengths) {
  for (const ScalarType dtype : kEveryDType) {
    for (const int64_t length : awkward_lengths()) expect_all(whole_numbers(length, dtype), {});
  }
}

TEST(Reduction, NarrowColumnsAndFewLongRows) {
  const int64_t length = scaled(70'001);
  on_threads(3, [&] {
    for (const int64_t width : {2, 3, 8}) {
      for (const ScalarType dtype : {kInt16, kFloat64}) {
        expect_all(whole_numbers({length, width}, dtype), {0});
        expect_all(whole_numbers({width, length}, dtype), {1});
      }
    }
    expect_all(whole_numbers({length, 3}, kFloat32), {1});
    expect_all(whole_numbers({3, length}, kFloat32), {0});
  });
}

TEST(Reduction, ManyNarrowRowsThatLieEndToEnd) {
  Random random;
  for (const ScalarType dtype : {kBool, kInt16, kBFloat16, kFloat64}) {
    for (const Shape& sizes : {Shape{1, 1091, 2}, Shape{3, 1500, 7}, Shape{1, scaled(50'021), 3}}) {
      const Tensor dense = random_whole_tensor(random, sizes, dtype, -9, 9);
      for (const Tensor& x : {dense, in_layout(dense, Layout::Reversed)}) {
        at_every_simd_level([&] {
          EXPECT_TRUE(matches(sum(x, {1}), reference_sum(x, {1}))) << describe(x);
          EXPECT_TRUE(matches(amax(x, {0, 1}), reference_amax(x, {0, 1}))) << describe(x);
        });
      }
    }
  }
}

TEST(Reduction, LargeInputOverEachSubsetOfDims) {
  const Tensor x = whole_numbers({scaled(300), 19, 37}, kFloat32);
  on_threads(3, [&] {
    expect_all_over_each_subset(x);
    expect_all_over_each_subset(in_layout(x, Layout::Mixed));
  });
}

TEST(Reduction, OneBoolDecidesWhereverItLies) {
  constexpr int64_t kRows = 3;
  constexpr int64_t kLength = 200'000;
  for (const int64_t place : {int64_t{0}, kLength / 3, kLength - 1}) {
    // The first row is settled at once, the second at `place`, and the third never.
    Reals values(kRows * kLength);
    values[0] = values[kLength + place] = 1;
    const Tensor x = make_tensor(values, {kRows, kLength}, kBool);
    for (const Tensor& rows : {x, in_layout(x, Layout::Permuted)}) {
      EXPECT_EQ(values_of(any(rows, 1)), (Reals{1, 1, 0}));
      EXPECT_EQ(values_of(all(logical_not(rows), 1)), (Reals{0, 0, 1}));
      EXPECT_EQ(values_of(sum(rows, 1)), (Reals{1, 1, 0}));
    }
    EXPECT_TRUE(any(x.select(0, 1)).item<bool>());
    EXPECT_FALSE(equal(x.select(0, 1), x.select(0, 2)));
    EXPECT_TRUE(equal(x, copy_of(x)));
  }
}

TEST(Reduction, OneVeryLongRow) {
  Random random;
  for (const ScalarType dtype : {kInt32, kFloat64}) {
    const Tensor x = random_whole_tensor(random, scaled(2'200'003), dtype, -9e8, 9e8);
    on_threads(3, [&] { expect_all(x, {0}); });
  }
}

TEST(Reduction, WholeRangeOfEachDType) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    const Tensor x = random_bits_tensor(random, {37, 70}, dtype);
    for (const Shape& dims : {Shape{0}, Shape{1}, Shape{}}) {
      expect_maxima(x, dims);
      if (!is_floating(dtype)) expect_sums(x, dims);
    }
  }
}

TEST(Sum, OverloadsWithoutDimsReduceAll) {
  const Tensor x = whole_numbers({5, 40}, kFloat32);
  EXPECT_TRUE(matches(sum(x), reference_sum(x, {})));
  EXPECT_TRUE(matches(mean(x), reference_mean(x, {})));
  EXPECT_TRUE(matches(sum(x, std::nullopt, true), reference_sum(x, {}, true)));
  EXPECT_TRUE(matches(mean(x, std::nullopt, true), reference_mean(x, {}, true)));
}

TEST(Sum, Float32KeepsFiveDigitsOnAnyLayout) {
  constexpr Real kFiveDigits = 1e-5;
  const Tensor tenths = filled(0.1, {scaled(300'000), 2, 2}, kFloat32);
  for (const Shape& dims : {Shape{0}, Shape{0, 2}, Shape{}}) {
    expect_sums(tenths, dims, false, kFiveDigits);
  }
  Random random;
  const Tensor x = random_tensor(random, {scaled(20'000), 10}, kFloat32, 1000, 1001);
  for (const Layout layout : kEveryLayout)
    expect_sums(in_layout(x, layout), {0}, false, kFiveDigits);
}

TEST(Sum, AnExpandedDimCountsEveryRepeat) {
  const Tensor row = make_vector({1, 2, 4}, kFloat64);
  for (const int64_t repeats : {2, 3, 7, 64, 1001}) {
    const Tensor input = expanded(row, {5, repeats, 3});
    EXPECT_TRUE(same_values(sum(input), filled(35 * repeats, {}, kFloat64)));
    EXPECT_TRUE(same_values(mean(input, {0, 1}), row));
  }
}

TEST(Sum, Float64IsNotNarrowed) {
  Random random;
  expect_sums(random_tensor(random, {300, 70}, kFloat64), {0}, false, 300 * 0x1p-53);
  expect_sums(random_tensor(random, {70, 300}, kFloat64), {1}, false, 300 * 0x1p-53);
}

TEST(Sum, SixteenBitFloatsRoundOnce) {
  for (const ScalarType dtype : {kFloat16, kBFloat16}) {
    expect_all_over_each_subset(filled(1, {scaled(2051), 2, 2, 3}, dtype));
  }
  // The total is just above a tie, where a float32 would be on it.
  expect_sums(make_vector({2048, 1, 0x1p-20}, kFloat16), {});
  expect_sums(make_vector({256, 1, 0x1p-30}, kBFloat16), {});
}

TEST(Mean, OfFiniteValuesIsFinite) {
  for (const ScalarType dtype : kFloatDTypes) {
    for (const Real value : {highest_of(dtype), lowest_of(dtype), ulp_at(0, dtype)}) {
      for (const int64_t length : {2, 3, 100, 1001}) {
        const Tensor x = filled(value, {length, 9}, dtype);
        at_every_simd_level([&] {
          const Real tolerance = length * 0x1p-53L;
          for (const Tensor& means : {mean(x, {0}), mean(in_layout(x, Layout::Permuted), {0})}) {
            EXPECT_TRUE(matches(means, reference_mean(x, {0}, false, tolerance)));
            for (const Real each : values_of(means)) EXPECT_LE(std::abs(each), highest_of(dtype));
          }
        });
      }
    }
  }
}

/// Row i has `special` at position i, and again every `period` after that.
Tensor with_diagonal(Real usual, Real special, int64_t length, int64_t period, ScalarType dtype) {
  Reals values(length * length, usual);
  for (int64_t row = 0; row < length; ++row) {
    for (int64_t i = row; i < length; i += period) values[row * length + i] = special;
  }
  return make_tensor(values, {length, length}, dtype);
}

void expect_maxima_both_ways(const Tensor& x) {
  expect_maxima(x, {1});
  expect_maxima(in_layout(x, Layout::Permuted), {1});
  expect_maxima(in_layout(x, Layout::Reversed), {1});
}

TEST(Maxima, TiesGoToTheFirstAtEveryPosition) {
  for (const ScalarType dtype : kEveryDType) {
    for (const int64_t period : {1, 7, 16}) {
      expect_maxima_both_ways(with_diagonal(0, 1, 70, period, dtype));
    }
  }
}

TEST(Maxima, NanOfEitherSignWinsAtEveryPosition) {
  for (const ScalarType dtype : kFloatDTypes) {
    expect_maxima_both_ways(with_diagonal(kInf, kNaN, 70, 9, dtype));
    expect_maxima_both_ways(with_diagonal(1, -kNaN, 70, 70, dtype));
  }
}

TEST(Maxima, ZerosTieButThePositiveOneIsTheMaximum) {
  for (const ScalarType dtype : kFloatDTypes) {
    expect_maxima_both_ways(with_diagonal(-0.0, 0.0, 70, 70, dtype));
    expect_maxima_both_ways(with_diagonal(0.0, -0.0, 70, 1, dtype));
    expect_maxima_both_ways(filled(-0.0, {9, 70}, dtype));
  }
}

TEST(Maxima, AllElementsMayBeTheLowest) {
  for (const ScalarType dtype : kEveryDType) {
    expect_maxima_both_ways(filled(is_floating(dtype) ? -kInf : lowest_of(dtype), {9, 70}, dtype));
  }
}

TEST(Maxima, NeighbouringInt64ValuesAreToldApart) {
  const Real top = highest_of(kInt64);
  expect_maxima_both_ways(with_diagonal(top - 1, top, 40, 40, kInt64));
}

TEST(Maxima, TiesAcrossThreadsGoToTheFirst) {
  const int64_t length = 4 * scaled(75'000);
  for (const Real top : {Real{5}, kNaN}) {
    Reals values(length, 1);
    values[length / 3] = values[length / 2] = values[length - 1] = top;
    const Tensor x = make_vector(values, kFloat32);
    on_threads(4, [&] {
      expect_maxima(x, {});
      expect_maxima(in_layout(with_shape(x, {4, length / 4}), Layout::Permuted), {});
    });
  }
}

TEST(Sum, NanAndInfinityReachOnlyTheirOwnResult) {
  for (const Real special : {kNaN, kInf, -kInf}) {
    for (const int64_t position : {0, 41, 700, 1199}) {
      Reals values(30 * 40, 1);
      values[position] = special;
      expect_all_over_each_subset(make_tensor(values, {30, 40}, kFloat32));
    }
  }
}

}  // namespace
}  // namespace oploom::test
