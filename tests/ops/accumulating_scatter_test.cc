// The scatters that combine values, at the sizes where a backend cuts its work up.

#include <algorithm>
#include <cmath>
#include <string>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

/// Matrices whose `dim` has `places` in self and `values` in src, and whose other dim has `lanes`.
struct Sizes {
  int64_t dim;
  int64_t lanes;
  int64_t places;
  int64_t values;

  Shape with(int64_t size) const { return dim == 0 ? Shape{size, lanes} : Shape{lanes, size}; }
};

/// Many slabs, of which the last is short; many pieces; and both.
std::vector<Sizes> large_sizes() {
  return {{1, 301, 70, 90},           {0, 333, 40, 50},         {1, 3001, 3, 4},
          {0, 1, 50, scaled(100003)}, {0, 3, 9, scaled(40001)}, {1, 3, 7, scaled(70001)},
          {0, 70, 5, scaled(1100)}};
}

Tensor reference_scatter(const Tensor& self, const Sizes& sizes, const Tensor& index,
                         const Tensor& src, const std::string& reduce, bool include_self) {
  Reals totals = values_of(self);
  std::vector<int64_t> counts(totals.size(), include_self ? 1 : 0);
  const Reals terms = values_of(src);
  const std::vector<int64_t> indices = integers_of(index);
  for (int64_t i = 0; i < std::ssize(terms); ++i) {
    const int64_t at = sizes.dim == 0 ? indices[i] * sizes.lanes + i % sizes.lanes
                                      : i / sizes.values * sizes.places + indices[i];
    const Real joined = reduce == "amin" ? std::min(totals[at], terms[i]) : totals[at] + terms[i];
    totals[at] = counts[at]++ == 0 ? terms[i] : joined;
  }
  for (size_t at = 0; at < totals.size() && reduce == "mean"; ++at) {
    totals[at] /= static_cast<Real>(std::max<int64_t>(counts[at], 1));
    if (!is_floating(self.dtype())) totals[at] = std::floor(totals[at]);
  }
  return make_tensor(totals, self.sizes(), self.dtype());
}

/// The last place gets no value.
Tensor random_index(Random& random, const Sizes& sizes) {
  return random_whole_tensor(random, sizes.with(sizes.values), kInt64, 0, sizes.places - 2);
}

TEST(AccumulatingScatter, MatchesAPlainLoopHoweverItIsCut) {
  Random random;
  for (const Sizes& sizes : large_sizes()) {
    const Tensor index = random_index(random, sizes);
    for (const ScalarType dtype : {kFloat32, kInt64}) {
      const Tensor self = random_whole_tensor(random, sizes.with(sizes.places), dtype, 1, 99);
      const Tensor src = random_whole_tensor(random, index.sizes(), dtype, 1, 99999);
      for (const std::string reduce : {"sum", "mean", "amin"}) {
        for (const bool include_self : {false, true}) {
          Tensor out = in_layout(self, kEveryLayout[random.integer(0, 6)]);
          SCOPED_TRACE(reduce + " into " + describe(out));
          scatter_reduce_(out, sizes.dim, index, src, reduce, include_self);
          EXPECT_TRUE(
              same_values(out, reference_scatter(self, sizes, index, src, reduce, include_self)));
          EXPECT_TRUE(gaps_untouched(out));
        }
      }
    }
  }
}

TEST(AccumulatingScatter, BitsDoNotDependOnTheThreads) {
  Random random;
  for (const Sizes& sizes : large_sizes()) {
    const Tensor index = random_index(random, sizes);
    const Tensor self = random_tensor(random, sizes.with(sizes.places), kFloat64);
    const Tensor src = random_tensor(random, index.sizes(), kFloat64);
    const Tensor first = scatter_add(self, sizes.dim, index, src);
    on_every_thread_count(
        [&] { EXPECT_TRUE(same_bits(scatter_add(self, sizes.dim, index, src), first)); });
  }
}

TEST(AccumulatingScatter, RowsRoundOnceAtEveryLevel) {
  Random random;
  for (const ScalarType dtype : {kBFloat16, kFloat16, kFloat32, kFloat64}) {
    // On both sides of a pass over the rows, and of a block of columns.
    for (const Sizes sizes : {Sizes{0, 23, 9, 20}, Sizes{0, 535, 3, 41}}) {
      const Tensor self = random_whole_tensor(random, sizes.with(sizes.places), dtype, 1, 250);
      const Tensor src = random_whole_tensor(random, sizes.with(sizes.values), dtype, 1, 250);
      const Tensor index = expanded(
          random_whole_tensor(random, {sizes.values, 1}, kInt64, 0, sizes.places - 2), src.sizes());
      const Tensor expected = reference_scatter(self, sizes, index, src, "sum", true);
      at_every_simd_level([&] {
        for (const Layout layout : kEveryLayout) {
          Tensor out = in_layout(self, layout);
          scatter_add_(out, 0, index, src);
          EXPECT_TRUE(same_values(out, expected)) << describe(out);
        }
      });
    }
  }
}

}  // namespace
}  // namespace oploom::test
