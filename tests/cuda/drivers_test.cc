// Shapes that reach each way in which the CUDA drivers lay out their work. Values are small whole
// numbers, so every order of summing gives the plain loop's result exactly.

#include <cmath>
#include <limits>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

/// Tensors are [outer, length, inner], and ops run along dim 1.
const std::vector<Shape> kShapes = {
    {1, 70001, 1}, {3, 9000, 1}, {1, 4100, 3}, {2, 1100, 40}, {40, 300, 1},
    {700, 3, 1},   {1, 5, 700},  {9, 513, 2},  {5, 33, 33},
};

template <class Visit>
void for_each_lane(const Shape& shape, const Visit& visit) {
  for (int64_t outer = 0; outer < shape[0]; ++outer) {
    for (int64_t inner = 0; inner < shape[2]; ++inner) visit(outer * shape[1] * shape[2] + inner);
  }
}

TEST(CudaDrivers, TransposedCopiesOfWholeAndPartTiles) {
  Random random;
  for (const ScalarType dtype : {kUInt8, kFloat16, kFloat32, kInt64}) {
    for (const Shape& shape : {Shape{1, 32, 64}, Shape{3, 33, 17}, Shape{16, 2, 70}}) {
      const Tensor x = random_bits_tensor(random, shape, dtype);
      for (const Tensor& view : {x.transpose(1, 2), x.transpose(0, 2)}) {
        Tensor gapped = blank(view.sizes(), dtype, Layout::Gapped);
        EXPECT_TRUE(same_bits(view.contiguous(), view));
        EXPECT_TRUE(same_bits(gapped.copy_(view), view));
        EXPECT_TRUE(gaps_untouched(gapped));
      }
    }
  }
}

TEST(CudaDrivers, MoreStridedInputsThanALaunchHolds) {
  Random random;
  std::vector<Tensor> inputs;
  Reals expected;
  for (int64_t i = 0; i < 80; ++i) {
    const Tensor x = random_whole_tensor(random, {2 * i + 2, 2, 9}, kInt16, -99, 99);
    inputs.push_back(i % 2 == 0 ? x.transpose(0, 2) : x.select(2, 0));
    std::ranges::copy(values_of(inputs.back()), std::back_inserter(expected));
  }
  EXPECT_EQ(values_of(flatten_dense_tensors(inputs)), expected);
}

TEST(CudaDrivers, ReductionsAndScansOfEveryShapeOfWork) {
  Random random;
  for (const Shape& shape : kShapes) {
    const Tensor x = random_whole_tensor(random, shape, kFloat32, -99, 99);
    const Reals values = values_of(x);
    Reals running(values.size());
    Reals totals;
    Reals places;
    for_each_lane(shape, [&](int64_t first) {
      Real total = 0;
      int64_t best = 0;
      for (int64_t i = 0; i < shape[1]; ++i) {
        const Real value = values[first + i * shape[2]];
        running[first + i * shape[2]] = total += value;
        if (value > values[first + best * shape[2]]) best = i;
      }
      totals.push_back(total);
      places.push_back(best);
    });
    const Shape lanes = {shape[0], shape[2]};
    for (const Layout layout : {Layout::Contiguous, Layout::Mixed}) {
      Tensor input = in_layout(x, layout);
      SCOPED_TRACE(describe(input));
      EXPECT_TRUE(matches(sum(input, 1), {lanes, kFloat32, totals}));
      EXPECT_TRUE(matches(argmax(input, 1), {lanes, kInt64, places}));
      EXPECT_TRUE(matches(cumsum(input.to(kInt16), 1), {shape, kInt64, running}));
      EXPECT_TRUE(matches(input.cumsum_(1), {shape, kFloat32, running}));
    }
  }
}

TEST(CudaDrivers, ArgmaxFindsTheFirstOfTiesAcrossRowsThatCannotBeMerged) {
  for (const Shape& shape : {Shape{300, 50}, Shape{3, 9001}, Shape{2000, 5}}) {
    Reals values(numel_of(shape), 0);
    const size_t first = values.size() / 3;
    for (size_t i = first; i < values.size(); i += 7) values[i] = 1;
    const Tensor x = in_layout(make_tensor(values, shape, kFloat32), Layout::Padded);
    EXPECT_EQ(argmax(x).item<int64_t>(), static_cast<int64_t>(first));
  }
}

TEST(CudaDrivers, ScansStepThroughPartsThatOverflowOnTheirOwn) {
  constexpr int64_t kLength = 140000;
  // Each pair of 2^600 overflows a part, a segment or a run of segments, but never the whole.
  for (const int64_t distance : {1, 20, 1500}) {
    Reals factors(kLength, 1);
    factors[3] = std::ldexp(1.0, -900);
    factors[2056] = factors[2056 + distance] = std::ldexp(1.0, 600);
    factors[kLength - 9] = 3;
    Reals expected;
    Real product = 1;
    for (const Real factor : factors) expected.push_back(product *= factor);
    EXPECT_TRUE(
        matches(cumprod(make_vector(factors, kFloat64), 0), {{kLength}, kFloat64, expected}))
        << distance;
  }
}

TEST(CudaDrivers, ScansGoOnFromAZeroInAnySegment) {
  Random random;
  for (const Shape& shape : {Shape{1, 40000, 1}, Shape{1, 4500, 33}}) {
    Reals factors(numel_of(shape));
    for (Real& factor : factors) factor = random.integer(0, 1) == 0 ? -1 : 1;
    for (int i = 0; i < 2 * shape[2]; ++i) factors[random.integer(0, numel_of(shape) - 1)] = 0;
    Reals expected = factors;
    for (size_t i = shape[2]; i < expected.size(); ++i) expected[i] *= expected[i - shape[2]];
    const Tensor products = cumprod(make_tensor(factors, shape, kFloat32), 1);
    // The zeros keep their signs.
    EXPECT_TRUE(same_bits(products, make_tensor(expected, shape, kFloat32)));
  }
}

TEST(CudaDrivers, PointwiseOpsWithAndWithoutElementsAfterTheLastPack) {
  Random random;
  for (const ScalarType dtype : {kInt8, kFloat16, kBFloat16, kFloat32, kFloat64}) {
    for (const int64_t count : {4096, 4099, 65536 + 7}) {
      const Tensor x = random_whole_tensor(random, count, dtype, -9, 9);
      const Tensor y = random_whole_tensor(random, count, dtype, -9, 9);
      const Reals a = values_of(x);
      const Reals b = values_of(y);
      Reals smaller;
      Reals shifted;
      for (int64_t i = 0; i < count; ++i) {
        smaller.push_back(a[i] < b[i] ? a[i] : b[i]);
        shifted.push_back(a[i] + 20);
      }
      EXPECT_TRUE(matches(where(lt(x, y), x, y), {{count}, dtype, smaller}));
      EXPECT_TRUE(matches(add(x, 10, 2), {{count}, dtype, shifted}));
    }
  }
}

TEST(CudaDrivers, CatOfMoreTensorsThanOneLaunchTakes) {
  Random random;
  std::vector<Tensor> tensors;
  Reals rows[2];
  for (int i = 0; i < 200; ++i) {
    const int64_t width = i == 50 ? 3000 : i % 17;
    const Tensor piece = random_whole_tensor(random, {2, width}, kUInt8, 0, 255);
    const Reals values = values_of(piece);
    for (int64_t j = 0; j < 2 * width; ++j) rows[j / width].push_back(values[j]);
    tensors.push_back(i % 40 == 1 ? in_layout(piece, Layout::Gapped) : piece);
  }
  const Shape sizes = {2, static_cast<int64_t>(rows[0].size())};
  rows[0].insert(rows[0].end(), rows[1].begin(), rows[1].end());
  EXPECT_TRUE(matches(cat(tensors, 1), {sizes, kUInt8, rows[0]}));
}

TEST(CudaDrivers, RandnDrawsWhatTheCpuDraws) {
  for (const ScalarType dtype : {kFloat16, kFloat32, kFloat64}) {
    manual_seed(7);
    const Tensor on_cpu = randn({1001}, dtype, kCPU);
    manual_seed(7);
    // Not the same bits, since a machine without fused multiply-add rounds twice.
    EXPECT_TRUE(close_to(randn({1001}, dtype, kCUDA), on_cpu, 4, 1));
  }
}

TEST(CudaCopies, CrossWithAnyLayoutsAndCasts) {
  Random random;
  const Shape sizes = {5, 7};
  const Tensor source = random_whole_tensor(random, sizes, kFloat32, -99, 99);
  const Reals values = values_of(source);
  for (const auto& [from_device, to_device] : {std::pair(kCPU, kCUDA), std::pair(kCUDA, kCPU)}) {
    for (const Layout from_layout : kEveryLayout) {
      const Tensor placed = in_layout(source, from_layout);
      const Tensor from = from_device.is_cpu() ? fetch(placed) : placed;
      for (const Layout to_layout : kEveryLayout) {
        for (const ScalarType dtype : {kInt8, kFloat32, kFloat64}) {
          Tensor to = blank(sizes, dtype, to_layout, to_device);
          EXPECT_TRUE(matches(to.copy_(from), {sizes, dtype, values}));
          EXPECT_TRUE(gaps_untouched(to));
        }
      }
    }
  }
}

TEST(CudaCopies, CrossInPiecesWhenLargeAndBroadcast) {
  constexpr int64_t kWidth = (int64_t{1} << 22) + 5;
  std::vector<int8_t> row(kWidth);
  for (int64_t i = 0; i < kWidth; ++i) row[i] = static_cast<int8_t>(i % 113);
  Tensor wide = zeros({2, kWidth}, kInt16, kCUDA);
  const std::vector<int8_t> back = wide.copy_(tensor(row)).to_vector<int8_t>();
  EXPECT_TRUE(std::equal(row.begin(), row.end(), back.begin()));
  EXPECT_TRUE(std::equal(row.begin(), row.end(), back.begin() + kWidth));

  Tensor small = zeros({2, 2}, kFloat32, kCUDA);
  EXPECT_TRUE(matches(small.copy_(tensor({3, 4})), {{2, 2}, kFloat32, {3, 4, 3, 4}}));
}

}  // namespace
}  // namespace oploom::test
