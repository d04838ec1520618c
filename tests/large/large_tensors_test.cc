// Tensors that really have more than 2^31 elements, of one byte each. They need about 5 GB.

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

constexpr int64_t kCount = (int64_t{1} << 31) + 1000;
constexpr int64_t kMarked = kCount - 500;

int64_t at(const Tensor& vector, int64_t index) { return select(vector, 0, index).item<int64_t>(); }

class LargeTensors : public testing::Test {
 protected:
  /// Ones, with a 7 at kMarked.
  void SetUp() override {
    x = ones(kCount, kUInt8, test_device());
    select(x, 0, kMarked).add_(6);
  }

  Tensor x;
};

TEST_F(LargeTensors, Pointwise) {
  const Tensor y = add(x, x);
  EXPECT_EQ(at(y, 0), 2);
  EXPECT_EQ(at(y, kMarked), 14);
  EXPECT_EQ(at(y, kCount - 1), 2);
}

TEST_F(LargeTensors, Reductions) {
  EXPECT_EQ(sum(x).item<int64_t>(), kCount + 6);
  EXPECT_EQ(argmax(x).item<int64_t>(), kMarked);
}

TEST_F(LargeTensors, Scan) {
  const Tensor sums = cumsum(x, 0, kUInt8);
  EXPECT_EQ(at(sums, kMarked - 1), kMarked % 256);
  EXPECT_EQ(at(sums, kMarked), (kMarked + 7) % 256);
  EXPECT_EQ(at(sums, kCount - 1), (kCount + 6) % 256);
}

TEST_F(LargeTensors, Indexing) {
  const Tensor found = nonzero(gt(x, 1));
  ASSERT_EQ(found.numel(), 1);
  EXPECT_EQ(found.item<int64_t>(), kMarked);
  EXPECT_EQ(index_select(x, 0, found.view({1})).item<int64_t>(), 7);
}

TEST_F(LargeTensors, Cat) {
  const Tensor three = full(1, 3, kUInt8, test_device());
  const Tensor joined = cat({three, x, three});
  EXPECT_EQ(at(joined, kMarked + 1), 7);
  EXPECT_EQ(at(joined, kCount), 1);
  EXPECT_EQ(at(joined, kCount + 1), 3);
}

}  // namespace
}  // namespace oploom::test
