// copy and _to_copy as ops: shapes, layouts and overlap.

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

TEST(CopyOp, BroadcastsAndCastsIntoAnyLayout) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const Layout layout : kEveryLayout) {
      const Tensor src = in_layout(random_tensor(random, {3, 1, 5}, kFloat32, 0, 9), layout);
      Tensor self = blank({2, 3, 4, 5}, dtype, layout);
      const Tensor expected = cast_to(expanded(src, self.sizes()), dtype);
      EXPECT_TRUE(same_values(copy(self, src), expected)) << layout;
      EXPECT_TRUE(same_bits(self, blank(self.sizes(), dtype))) << layout;
      EXPECT_TRUE(same_values(self.copy_(src), expected)) << layout;
      EXPECT_TRUE(gaps_untouched(self)) << layout;
    }
  }
}

TEST(CopyOp, FewColumnsAreInterleavedBothWays) {
  Random random;
  for (const ScalarType dtype : {kUInt8, kInt16, kInt32, kInt64}) {
    for (const int64_t columns : {2, 3, 4, 5}) {
      const Tensor rows = random_bits_tensor(random, {1101, columns}, dtype);
      const Tensor column = expanded(random_bits_tensor(random, {1101, 1}, dtype), rows.sizes());
      at_every_simd_level([&] {
        Tensor planes = blank(rows.sizes(), dtype, Layout::Permuted);
        EXPECT_TRUE(same_bits(copy_(planes, rows), rows));
        EXPECT_TRUE(gaps_untouched(planes));
        EXPECT_TRUE(same_bits(planes.contiguous(), rows));
        EXPECT_TRUE(same_bits(column.contiguous(), column));
      });
    }
  }
}

TEST(CopyOp, ReadsAnOverlappingSourceFirst) {
  Tensor square = make_tensor({1, 2, 3, 4}, {2, 2}, kInt32);
  EXPECT_EQ(values_of(square.copy_(square)), (Reals{1, 2, 3, 4}));
  EXPECT_EQ(values_of(square.copy_(square.transpose(0, 1))), (Reals{1, 3, 2, 4}));
  EXPECT_EQ(values_of(square.copy_(square.select(1, 1))), (Reals{3, 4, 3, 4}));
  const Tensor line = make_vector({1, 2, 3, 4}, kInt32);
  Tensor tail = line.narrow(0, 1, 3);
  tail.copy_(line.narrow(0, 0, 3));
  EXPECT_EQ(values_of(line), (Reals{1, 1, 2, 3}));
}

TEST(CopyOp, RefusesATargetThatCannotBeWritten) {
  const Tensor src = make_vector({1, 2}, kInt32);
  Tensor repeated = expanded(filled(0, 1, kInt32), 2);
  Tensor locked = read_only(filled(0, 2, kInt32));
  EXPECT_REFUSED(repeated.copy_(src), ValueError, "copy_", "overlaps itself");
  EXPECT_REFUSED(locked.copy_(src), ValueError, "copy_", "read-only");
}

TEST(ToCopy, GivesNewMemoryFromAnyLayout) {
  Random random;
  for (const ScalarType dtype : kEveryDType) {
    for (const Layout layout : kEveryLayout) {
      const Tensor input = in_layout(random_bits_tensor(random, {3, 4, 5}, dtype), layout);
      const Tensor result = _to_copy(read_only(input));
      EXPECT_TRUE(same_values(result, input)) << layout;
      EXPECT_NE(result.data_ptr(), input.data_ptr());
      EXPECT_FALSE(result.is_read_only());
      EXPECT_TRUE(same_values(_to_copy(input, kFloat64), cast_to(input, kFloat64))) << layout;
    }
  }
}

TEST(ToCopy, KeepsTheOrderInMemoryButNotTheGaps) {
  const auto strides_after = [](const Tensor& input) {
    return describe(_to_copy(input, kInt8).strides());
  };
  EXPECT_EQ(strides_after(blank({2, 3, 4}, kInt32, Layout::Permuted)), "[1, 2, 6]");
  EXPECT_EQ(strides_after(blank({2, 3, 4}, kInt32, Layout::Gapped)), "[12, 4, 1]");
  EXPECT_EQ(strides_after(blank({2, 3, 4}, kInt32, Layout::Reversed)), "[12, 4, 1]");
  EXPECT_EQ(strides_after(expanded(blank(4, kInt32), {2, 3, 4})), "[12, 4, 1]");
}

}  // namespace
}  // namespace oploom::test
