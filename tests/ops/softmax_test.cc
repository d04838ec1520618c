#include <algorithm>
#include <cmath>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

Expected reference_softmax(const Tensor& input, int64_t dim, bool logarithm) {
  const Reals x = values_of(input);
  const int64_t length = input.size(dim);
  int64_t step = 1;
  for (int64_t d = dim + 1; d < input.dim(); ++d) step *= input.size(d);
  const ScalarType working = input.dtype() == kFloat64 ? kFloat64 : kFloat32;
  Expected expected{shape_of(input), input.dtype(), x, x};
  for (int64_t line = 0; line < input.numel() / length; ++line) {
    const int64_t first = line / step * step * length + line % step;
    const int64_t end = first + length * step;
    Real peak = -kInf;
    Real total = 0;
    for (int64_t i = first; i < end; i += step) peak = std::max(peak, x[i]);
    for (int64_t i = first; i < end; i += step) total += std::exp(x[i] - peak);
    for (int64_t i = first; i < end; i += step) {
      const Real gap = x[i] - peak;
      const Real value = logarithm ? gap - std::log(total) : std::exp(gap) / total;
      expected.values[i] = value;
      // Rounding the gap changes its exponential in proportion to it.
      expected.slack[i] = !std::isfinite(gap) ? 0
                          : logarithm         ? 4 * ulp_at(std::max<Real>(-value, 1), working)
                                      : (8 + std::min<Real>(-gap, 750)) * ulp_at(value, working);
    }
  }
  return expected;
}

void check_softmax(const Tensor& input, int64_t dim) {
  const Expected plain = reference_softmax(input, dim, false);
  const Expected logarithm = reference_softmax(input, dim, true);
  at_every_simd_level([&] {
    EXPECT_TRUE(matches(softmax(input, dim), plain)) << describe(input) << " along " << dim;
    EXPECT_TRUE(matches(log_softmax(input, dim), logarithm)) << describe(input) << " along " << dim;
  });
}

TEST(Softmax, EveryDTypeLayoutAndDim) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kBFloat16, kFloat32, kFloat64}) {
    const Tensor input = random_tensor(random, {3, 18, 21}, dtype);
    for (const Layout layout : kEveryLayout) {
      for (const int64_t dim : {0, 1, 2}) check_softmax(in_layout(input, layout), dim);
    }
  }
}

TEST(Softmax, LinesOfManyLengths) {
  Random random;
  for (const Shape& sizes : {Shape{1, 1}, Shape{600, 2}, Shape{70, 300}, Shape{2, 5000}}) {
    for (const int64_t dim : {0, 1}) check_softmax(random_tensor(random, sizes, kFloat32), dim);
  }
}

TEST(Softmax, WideRangesNeitherOverflowNorLoseSubnormals) {
  Random random;
  for (const int64_t dim : {0, 1}) {
    check_softmax(random_tensor(random, {20, 20}, kFloat32, 1000, 1120), dim);
    check_softmax(random_tensor(random, {20, 20}, kFloat64, -5000, -4200), dim);
  }
}

TEST(Softmax, EveryPairOfEdgeValues) {
  for (const ScalarType dtype : {kFloat16, kFloat32}) {
    Reals pairs;
    for (const Real a : edge_values(dtype)) {
      for (const Real b : edge_values(dtype)) pairs.insert(pairs.end(), {a, b});
    }
    check_softmax(make_tensor(pairs, {std::ssize(pairs) / 2, 2}, dtype), 1);
    for (size_t i = 0; i < pairs.size(); i += 2) {
      check_softmax(make_vector({pairs[i], pairs[i + 1]}, dtype), 0);
    }
  }
}

TEST(Softmax, ALongSumKeepsItsDigits) {
  Reals values(8 * scaled(20'000), -0.3);
  std::fill_n(values.begin(), 8, 0);
  check_softmax(make_vector(values, kFloat32), 0);
  check_softmax(make_tensor(values, {std::ssize(values) / 8, 8}, kFloat32), 0);
}

TEST(Softmax, FewLongLinesAreCutAlikeOnAnyThreads) {
  Random random;
  const int64_t length = scaled(270'001);
  const std::pair<Tensor, int64_t> cases[] = {
      {random_tensor(random, {length}, kFloat64), 0},
      {random_tensor(random, {length / 3, 3}, kBFloat16), 0},
      {random_tensor(random, {2, length / 16, 17}, kFloat32), 1}};
  for (const auto& [input, dim] : cases) {
    check_softmax(input, dim);
    const Tensor first = softmax(input, dim);
    on_every_thread_count(
        [&, &input = input, dim = dim] { EXPECT_TRUE(same_bits(softmax(input, dim), first)); });
  }
}

TEST(Softmax, APieceOfALongLineMayBeMaskedOrHoldNan) {
  Reals values(scaled(270'001), -kInf);
  for (const Real last : {-kInf, Real{-300}, kInf, kNaN}) {
    values.back() = last;
    check_softmax(make_vector(values, kFloat32), 0);
  }
}

TEST(Softmax, TheInputIsRoundedToDTypeFirst) {
  const Tensor input = make_vector({2048, 2049}, kFloat32);
  EXPECT_TRUE(same_values(softmax(input, 0, kFloat16), filled(0.5, {2}, kFloat16)));
  EXPECT_TRUE(
      same_values(_softmax(filled(3, {4}, kFloat16), 0, true), filled(0.25, {4}, kFloat32)));
}

TEST(Softmax, BadArgumentsAreRefusedEvenWithNoElements) {
  EXPECT_REFUSED(softmax(blank({2, 0}, kFloat32), 5), IndexError, "softmax", "got 5");
  EXPECT_REFUSED(softmax(blank({0}, kInt32), 0), TypeError, "self", "int32");
  EXPECT_REFUSED(log_softmax(blank({0}, kFloat32), 0, kInt64), TypeError, "dtype", "int64");
  EXPECT_REFUSED(_softmax(blank({0}, kFloat32), 0, true), TypeError, "self", "float32");
}

}  // namespace
}  // namespace oploom::test
