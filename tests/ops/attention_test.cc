#include <algorithm>
#include <cmath>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

/// The tensors are batch x heads x positions x features.
struct Attention {
  Tensor query;
  Tensor key;
  Tensor value;
  std::optional<Tensor> mask = std::nullopt;
  bool causal = false;
  double scale = 0.75;

  Tensor run() const {
    return scaled_dot_product_attention(query, key, value, mask, 0, causal, scale, true);
  }

  Expected reference() const {
    const int64_t heads = query.size(1);
    const int64_t queries = query.size(2);
    const int64_t depth = query.size(3);
    const int64_t keys = key.size(2);
    const int64_t width = value.size(3);
    const Reals q = values_of(query);
    const Reals k = values_of(key);
    const Reals v = values_of(value);
    const Reals m =
        mask ? values_of(expanded(*mask, {query.size(0), heads, queries, keys})) : Reals();
    Expected expected{{query.size(0), heads, queries, width}, query.dtype(), {}};
    for (int64_t row = 0; row < query.size(0) * heads * queries; ++row) {
      const Real* own_keys = &k[row / queries / (heads / key.size(1)) * keys * depth];
      const Real* own_values = &v[row / queries / (heads / value.size(1)) * keys * width];
      Reals scores(causal ? std::min(keys, row % queries + 1) : keys);
      for (int64_t j = 0; j < std::ssize(scores); ++j) {
        for (int64_t p = 0; p < depth; ++p) {
          scores[j] += scale * q[row * depth + p] * own_keys[j * depth + p];
        }
        if (!mask) continue;
        const Real given = m[row * keys + j];
        scores[j] += mask->dtype() != kBool ? given : given != 0 ? 0 : -kInf;
      }
      const Real peak = *std::ranges::max_element(scores);
      Reals sums(width);
      Real total = 0;
      for (int64_t j = 0; j < std::ssize(scores) && peak > -kInf; ++j) {
        const Real weight = std::exp(scores[j] - peak);
        total += weight;
        for (int64_t c = 0; c < width; ++c) sums[c] += weight * own_values[j * width + c];
      }
      for (const Real sum : sums) expected.values.push_back(total > 0 ? sum / total : 0);
    }
    // A result is a weighted mean of values, which are below 1.
    const ScalarType working = query.dtype() == kFloat64 ? kFloat64 : kFloat32;
    expected.slack.assign(expected.values.size(), 8 * ulp_at(1, working));
    return expected;
  }

  void check() const {
    const Expected expected = reference();
    at_every_simd_level([&] {
      EXPECT_TRUE(matches(run(), expected))
          << describe(query) << " on " << describe(key) << (causal ? ", causal" : "")
          << (mask ? ", masked by " + describe(*mask) : "");
    });
  }
};

Attention random_attention(Random& random, const Shape& query, const Shape& key, const Shape& value,
                           ScalarType dtype = kFloat32) {
  return {random_tensor(random, query, dtype, -1, 1), random_tensor(random, key, dtype, -1, 1),
          random_tensor(random, value, dtype, -1, 1)};
}

TEST(Attention, EveryDTypeAndLayoutWithGroupedHeads) {
  Random random;
  for (const ScalarType dtype : {kFloat16, kBFloat16, kFloat32, kFloat64}) {
    for (const Layout layout : kEveryLayout) {
      Attention call = random_attention(random, {2, 6, 7, 5}, {2, 2, 9, 5}, {2, 3, 9, 18}, dtype);
      call.mask = random_tensor(random, {2, 6, 7, 9}, dtype, -2, 2);
      for (Tensor* tensor : {&call.query, &call.key, &call.value, &*call.mask}) {
        *tensor = in_layout(*tensor, layout);
      }
      call.check();
    }
  }
}

TEST(Attention, SeveralBlocksOfQueriesAndKeys) {
  Random random;
  for (const auto& [queries, keys] : {std::pair(1, 700), {290, 270}, {100, 530}}) {
    Attention call = random_attention(random, {1, 1, queries, 3}, {1, 1, keys, 3}, {1, 1, keys, 2});
    call.check();
    call.causal = true;
    call.check();
  }
}

TEST(Attention, MasksAreBroadcast) {
  Random random;
  Attention call = random_attention(random, {2, 2, 5, 3}, {2, 1, 300, 3}, {2, 1, 300, 2});
  for (const Shape& sizes : {Shape{5, 300}, Shape{2, 1, 1, 300}, Shape{2, 5, 1}, Shape{}}) {
    for (const ScalarType dtype : {kBool, kFloat32}) {
      call.mask = random_tensor(random, sizes, dtype, -2, 2);
      call.causal = false;
      call.check();
      call.causal = true;
      call.check();
    }
  }
}

TEST(Attention, AQueryMayFindItsKeysLateOrNever) {
  Random random;
  Attention call = random_attention(random, {1, 1, 3, 4}, {1, 1, 600, 4}, {1, 1, 600, 4});
  Reals mask(3 * 600, -kInf);
  mask[599] = 0;
  mask[600] = -1e30;
  mask[600 + 300] = 0;
  call.mask = make_tensor(mask, {3, 600}, kFloat32);
  call.check();
}

TEST(Attention, HugeScoresDoNotOverflow) {
  Random random;
  Attention call = random_attention(random, {1, 1, 9, 4}, {1, 1, 600, 4}, {1, 1, 600, 4});
  call.query = random_whole_tensor(random, call.query.sizes(), kFloat32, -99, 99);
  call.key = random_whole_tensor(random, call.key.sizes(), kFloat32, -99, 99);
  call.check();
}

TEST(Attention, BitsDoNotDependOnThreads) {
  Random random;
  const Shape sizes{1, 3, scaled(400), 8};
  Attention call = random_attention(random, sizes, sizes, sizes);
  call.causal = true;
  const Tensor first = call.run();
  on_every_thread_count([&] { EXPECT_TRUE(same_bits(call.run(), first)); });
}

TEST(Attention, NoKeysGiveZeros) {
  const Attention call{filled(1, {1, 2, 3}, kFloat32), blank({1, 0, 3}, kFloat32),
                       blank({1, 0, 4}, kFloat32)};
  EXPECT_TRUE(same_values(call.run(), filled(0, {1, 2, 4}, kFloat32)));
}

TEST(Attention, BadArgumentsAreRefused) {
  const Tensor x = filled(1, {4, 2, 3}, kFloat32);
  const Tensor three_heads = filled(1, {3, 2, 3}, kFloat32);
  EXPECT_REFUSED((Attention{x, three_heads, x}.run()), ValueError, "heads of key", "4", "3");
  EXPECT_REFUSED((Attention{x, filled(1, {4, 2, 5}, kFloat32), x}.run()), ValueError, "dim -1");
  EXPECT_REFUSED((Attention{x, x, filled(1, {4, 5, 3}, kFloat32)}.run()), ValueError, "dim -2");
  EXPECT_REFUSED((Attention{x, x, x, x}.run()), ValueError, "attn_mask");
  EXPECT_REFUSED((Attention{x, x, x, filled(1, {2, 2}, kInt64)}.run()), TypeError, "attn_mask");
  EXPECT_REFUSED(scaled_dot_product_attention(x, x, x, std::nullopt, 0.5), ValueError, "dropout_p");
}

}  // namespace
}  // namespace oploom::test
