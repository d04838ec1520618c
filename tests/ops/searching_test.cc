// topk, searchsorted and isin, against the standard library's algorithms in the order of sort.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "oploom/oploom.h"
#include "tests/ops/ordering.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

Shape stable_order(const Real* values, int64_t count, bool descending) {
  Shape order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.data(), order.data() + count, [&](int64_t a, int64_t b) {
    return comes_before(values[descending ? b : a], values[descending ? a : b]);
  });
  return order;
}

/// Along the rows of a matrix, and along the columns of its transpose.
void check_topk(const Tensor& input, const Shape& ks, bool largest) {
  const int64_t rows = input.size(0);
  const int64_t length = input.size(1);
  const Reals values = values_of(input);
  std::vector<Shape> orders(rows);
  for (int64_t row = 0; row < rows; ++row) {
    orders[row] = stable_order(&values[row * length], length, largest);
  }
  for (const int64_t k : ks) {
    if (k > length) continue;
    SCOPED_TRACE(testing::Message() << describe(input) << ", k " << k << ", largest " << largest);
    Reals best;
    Expected indices{{rows, k}, kInt64, {}};
    for (int64_t i = 0; i < rows * k; ++i) {
      indices.values.push_back(orders[i / k][i % k]);
      best.push_back(values[i / k * length + orders[i / k][i % k]]);
    }
    at_every_simd_level([&] {
      const auto [got, places] = topk(input, k, 1, largest);
      EXPECT_TRUE(matches(places, indices));
      EXPECT_TRUE(same_values(got, make_tensor(best, {rows, k}, input.dtype())));
    });
    EXPECT_TRUE(matches(std::get<1>(topk(input.t(), k, 0, largest)).t(), indices));
  }
}

TEST(TopK, EveryDTypeAndSpread) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const Spread spread : kEverySpread) {
      SCOPED_TRACE(spread);
      for (const int64_t length : {5, 70, 450}) {
        const Tensor input = spread_tensor(random, {2, length}, dtype, spread);
        check_topk(input, {1, 9, 200, length}, random.integer(0, 1) == 1);
      }
    }
  }
}

TEST(TopK, LanesOfManyPiecesOrSegments) {
  Random random;
  for (const ScalarType dtype : {kFloat32, kInt64}) {
    for (const Spread spread : kEverySpread) {
      SCOPED_TRACE(spread);
      check_topk(spread_tensor(random, {1, 16'400}, dtype, spread), {3, 300}, dtype == kFloat32);
    }
  }
}

TEST(TopK, ThreadsShareOneLane) {
  Random random;
  for (const Spread spread : {Spread::AnyBits, Spread::FewValues, Spread::Rising}) {
    const Tensor input = spread_tensor(random, {1, scaled(200'003)}, kFloat32, spread);
    on_threads(3, [&] { check_topk(input, {1, 500}, true); });
  }
}

/// `sequence` is a matrix whose rows are in any order.
void check_search(const Tensor& sequence, const Tensor& needles) {
  SCOPED_TRACE(describe(needles) + " in " + describe(sequence));
  const int64_t length = sequence.size(1);
  const Reals unsorted = values_of(sequence);
  Reals sorted;
  Reals order;
  for (int64_t row = 0; row < sequence.size(0); ++row) {
    for (const int64_t i : stable_order(unsorted.data() + row * length, length, false)) {
      order.push_back(i);
      sorted.push_back(unsorted[row * length + i]);
    }
  }
  const Tensor ordered = make_tensor(sorted, sequence.sizes(), sequence.dtype());
  const Tensor sorter = make_tensor(order, sequence.sizes(), kInt64);
  for (const bool right : {false, true}) {
    Expected places{shape_of(needles), kInt64, values_of(needles)};
    for (int64_t i = 0; i < needles.numel(); ++i) {
      const Real* row = sorted.data() + i / needles.size(1) * length;
      Real& value = places.values[i];
      value = (right ? std::upper_bound(row, row + length, value, comes_before)
                     : std::lower_bound(row, row + length, value, comes_before)) -
              row;
    }
    at_every_simd_level(
        [&] { EXPECT_TRUE(matches(searchsorted(ordered, needles, false, right), places)); });
    places.dtype = kInt32;
    EXPECT_TRUE(
        matches(searchsorted(sequence, needles, true, right, std::nullopt, sorter), places));
  }
}

TEST(SearchSorted, EveryDTypeWithEdgeValuesAndTies) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const int64_t length : {0, 1, 2, 7, 8, 100}) {
      check_search(random_edge_tensor(random, {3, length}, dtype),
                   random_edge_tensor(random, {3, 200}, dtype));
    }
  }
}

TEST(SearchSorted, EitherSideMayBeCast) {
  Random random;
  const Tensor whole = random_tensor(random, {700, 9}, kInt8);
  const Tensor real = random_mixed_tensor(random, {700, 9}, kFloat64);
  check_search(whole, real);
  check_search(real, whole);
}

void check_isin(const Tensor& elements, const Tensor& set) {
  const Reals members = values_of(set);
  for (const bool invert : {false, true}) {
    Expected found{shape_of(elements), kBool, values_of(elements)};
    for (Real& value : found.values) value = (std::ranges::count(members, value) > 0) != invert;
    at_every_simd_level([&] {
      EXPECT_TRUE(matches(isin(elements, set, false, invert), found))
          << describe(elements) << " in " << describe(set);
    });
  }
}

// A narrow range of keys goes in a table, and a wide one is searched.
TEST(IsIn, NarrowAndWideRangesOfEveryDType) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const int64_t size : {0, 1, 2, 9, 60}) {
      check_isin(random_edge_tensor(random, 600, dtype), random_edge_tensor(random, size, dtype));
      check_isin(random_whole_tensor(random, {3, 200}, dtype, -100, 100),
                 random_whole_tensor(random, size, dtype, -64, 63));
      check_isin(random_mixed_tensor(random, 50, dtype), random_tensor(random, size, kInt16));
    }
  }
}

}  // namespace
}  // namespace oploom::test
