#include <gtest/gtest.h>

#include "oploom/oploom.h"
#include "tests/core/heap_count.h"

namespace oploom {
namespace {

using test::allocations_in;

TEST(HeapUse, OneElementAddOutMakesNoAllocation) {
  const Tensor a = tensor({1.0F});
  const Tensor b = tensor({2.0F});
  Tensor out = tensor({0.0F});
  EXPECT_EQ(allocations_in([&] { add_out(out, a, b); }), 0);
  EXPECT_EQ(out.item<float>(), 3.0F);
}

// This also shows that the library's allocations are counted.
TEST(HeapUse, ASmallResultIsOneAllocation) {
  const Tensor a = tensor({1.0F});
  EXPECT_EQ(allocations_in([&] { add(a, a); }), 1);
}

TEST(HeapUse, SmallCallsOfEveryDriverMakeNoneUpToRankEight) {
  const Tensor x = ones({2, 2, 2, 2, 2, 2, 2, 2}, kInt16).transpose(0, 5);
  Tensor out = zeros(x.sizes());
  Tensor total = zeros({});
  EXPECT_EQ(allocations_in([&] { mul_out(out, x, 2.5).add_(x); }), 0);
  EXPECT_EQ(allocations_in([&] { cumsum_out(out, x, 3); }), 0);
  EXPECT_EQ(allocations_in([&] { sum_out(total, x); }), 0);
  EXPECT_EQ(allocations_in([&] { out.copy_(x); }), 0);
  EXPECT_EQ(allocations_in([&] { x.select(0, 1).unsqueeze(2).narrow(1, 0, 1); }), 0);
}

}  // namespace
}  // namespace oploom
