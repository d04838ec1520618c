#include <algorithm>
#include <cmath>
#include <numeric>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

constexpr double kEps = 1e-3;

struct Normalised {
  Expected out;
  Expected mean;
  Expected inverse_deviation;
};

/// By Kahan's summation, since a long line would use up long double's spare digits.
template <class Term>
Real mean_of(size_t count, const Term& term) {
  Real total = 0;
  Real excess = 0;
  for (size_t i = 0; i < count; ++i) {
    const Real added = term(i) - excess;
    excess = ((total + added) - total) - added;
    total += added;
  }
  return total / count;
}

Normalised reference_norm(const Tensor& input, const Tensor& weight, const Tensor& bias,
                          bool centred) {
  const ScalarType dtype = input.dtype();
  const ScalarType working = dtype == kFloat64 ? kFloat64 : kFloat32;
  const Reals x = values_of(input);
  const Reals w = values_of(weight);
  const Reals b = centred ? values_of(bias) : Reals(w.size());
  Shape kept = shape_of(input);
  std::fill(kept.end() - weight.dim(), kept.end(), 1);
  Normalised result{{shape_of(input), dtype, {}}, {kept, dtype, {}}, {kept, dtype, {}}};
  const auto add = [&](Expected& to, Real value, Real scale) {
    to.values.push_back(value);
    to.slack.push_back(8 * ulp_at(scale, working));
  };
  for (const Real* line = x.data(); line < x.data() + x.size(); line += w.size()) {
    // Measured from the first element, so that long double too keeps its digits.
    const Real origin = centred ? line[0] : 0;
    const Real shift = centred ? mean_of(w.size(), [&](size_t i) { return line[i] - origin; }) : 0;
    const Real variance =
        mean_of(w.size(), [&](size_t i) { return std::pow(line[i] - origin - shift, 2); });
    const Real scale = 1 / std::sqrt(variance + kEps);
    add(result.mean, origin + shift, std::abs(origin + shift) + std::sqrt(variance));
    add(result.inverse_deviation, scale, scale);
    for (size_t i = 0; i < w.size(); ++i) {
      const Real unit = (line[i] - origin - shift) * scale;
      add(result.out, unit * w[i] + b[i], (std::abs(unit) + 1) * std::abs(w[i]) + std::abs(b[i]));
    }
  }
  return result;
}

/// Over the last `dims` dims.
void check_norms(const Tensor& input, int64_t dims, Layout layout = Layout::Contiguous) {
  SCOPED_TRACE(describe(input));
  Random random;
  const Shape shape(input.sizes().end() - dims, input.sizes().end());
  const Tensor weight = in_layout(random_tensor(random, shape, input.dtype()), layout);
  const Tensor bias = in_layout(random_tensor(random, shape, input.dtype()), layout);
  const Normalised layer = reference_norm(input, weight, bias, true);
  const Normalised rms = reference_norm(input, weight, bias, false);
  at_every_simd_level([&] {
    const auto [out, mean, inverse_deviation] = native_layer_norm(input, shape, weight, bias, kEps);
    EXPECT_TRUE(matches(out, layer.out));
    EXPECT_TRUE(matches(mean, layer.mean));
    EXPECT_TRUE(matches(inverse_deviation, layer.inverse_deviation));
    EXPECT_TRUE(same_bits(layer_norm(input, shape, weight, bias, kEps), out));
    EXPECT_TRUE(matches(rms_norm(input, shape, weight, kEps), rms.out));
  });
}

TEST(LayerNorm, EveryDTypeLayoutAndSetOfDims) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kBFloat16, kFloat32, kFloat64}) {
    const Tensor input = random_tensor(random, {3, 5, 19}, dtype);
    for (const Layout layout : kEveryLayout) {
      for (const int64_t dims : {1, 2, 3}) check_norms(in_layout(input, layout), dims, layout);
    }
  }
}

TEST(LayerNorm, LinesOfManyLengths) {
  Random random;
  for (const Shape& sizes :
       {Shape{3, 1}, Shape{600, 2}, Shape{40, 128}, Shape{2, scaled(20'001)}}) {
    check_norms(random_tensor(random, sizes, kFloat32), 1);
  }
}

TEST(LayerNorm, FewLongLinesAreCut) {
  Random random;
  const int64_t length = scaled(270'001);
  const int64_t far = int64_t{1} << 52;
  check_norms(random_whole_tensor(random, {2, length}, kFloat64, far, far + 2), 1);
  check_norms(in_layout(random_tensor(random, {3, length / 3}, kFloat16), Layout::Permuted), 1);
  // The pieces of a ramp have very different means.
  Reals ramp(length);
  std::iota(ramp.begin(), ramp.end(), 1 << 23);
  check_norms(make_tensor(ramp, {1, length}, kFloat32), 1);

  ramp[0] = kInf;
  const auto [out, mean, unused] =
      native_layer_norm(make_vector(ramp, kFloat32), {length}, std::nullopt, std::nullopt, kEps);
  EXPECT_TRUE(same_values(out, filled(kNaN, {length}, kFloat32)));
  EXPECT_TRUE(same_values(mean, filled(kInf, {1}, kFloat32)));
}

TEST(LayerNorm, CloseValuesFarFromZeroDoNotCancel) {
  Random random;
  check_norms(random_whole_tensor(random, {4, 37}, kFloat32, 1 << 23, (1 << 23) + 2), 1);
  const int64_t far = int64_t{1} << 52;
  check_norms(random_whole_tensor(random, {4, 37}, kFloat64, far, far + 2), 1);
}

TEST(LayerNorm, SquaresMayPassTheRangeOfTheDType) {
  Random random;
  check_norms(random_tensor(random, {2, 40}, kFloat16, -60000, 60000), 1);
  check_norms(random_tensor(random, {2, 40}, kFloat32, -1e30, 1e30), 1);
}

TEST(LayerNorm, AnInfinityShowsInItsOwnLineOnly) {
  const Tensor input = make_tensor({kInf, 1, 5, 5, 1, -kInf}, {3, 2}, kFloat32);
  const auto [out, mean, unused] = native_layer_norm(input, {2}, std::nullopt, std::nullopt, kEps);
  EXPECT_TRUE(same_values(out, make_tensor({kNaN, kNaN, 0, 0, kNaN, kNaN}, {3, 2}, kFloat32)));
  EXPECT_TRUE(same_values(mean, make_tensor({kInf, 5, -kInf}, {3, 1}, kFloat32)));
}

TEST(LayerNorm, BadArgumentsAreRefused) {
  const Tensor input = blank({0, 3}, kFloat32);
  EXPECT_REFUSED(layer_norm(input, {2}), ValueError, "normalized_shape [2]", "[0, 3]");
  EXPECT_REFUSED(rms_norm(input, {1, 0, 3}), ValueError, "normalized_shape");
  EXPECT_REFUSED(rms_norm(input, IntList()), ValueError, "at least 1 dim");
  EXPECT_REFUSED(layer_norm(input, {3}, blank({1, 3}, kFloat32)), ValueError, "weight", "[1, 3]");
  EXPECT_REFUSED(layer_norm(input, {3}, std::nullopt, blank({3}, kFloat64)), TypeError, "bias");
}

}  // namespace
}  // namespace oploom::test
