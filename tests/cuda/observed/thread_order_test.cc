// A GPU runs threads and blocks in any order, and the bits of a result must not depend on it.

#include <functional>

#include "emulator/controls.h"
#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

using emulator::Order;

class ThreadOrder : public testing::Test {
 protected:
  void TearDown() override { emulator::set_order(Order::Varied); }

  static void expect_same_bits(const std::function<Tensor()>& operation) {
    emulator::set_order(Order::Forward);
    const Tensor first = operation();
    for (const Order order : {Order::Reverse, Order::Shuffled, Order::Shuffled}) {
      emulator::set_order(order);
      EXPECT_TRUE(same_bits(operation(), first));
    }
  }

  Random random_;
};

TEST_F(ThreadOrder, ReductionsAndScans) {
  for (const Shape& sizes : {Shape{70001, 1}, Shape{9001, 5}, Shape{150, 301}, Shape{3, 20001}}) {
    SCOPED_TRACE(describe(sizes));
    const Tensor x = random_tensor(random_, sizes, kFloat64);
    const Tensor ties = random_whole_tensor(random_, sizes, kFloat32, 0, 3);
    for (const int64_t dim : {0, 1}) {
      expect_same_bits([&] { return sum(x, dim); });
      expect_same_bits([&] { return argmax(ties, dim); });
      expect_same_bits([&] { return cumsum(x, dim); });
    }
  }
}

TEST_F(ThreadOrder, PointwiseOpsInPlaceAndCat) {
  const Tensor x = random_tensor(random_, {61, 67}, kFloat32);
  expect_same_bits([&] { return copy_of(x).mul_(x); });
  expect_same_bits([&] { return in_layout(x, Layout::Mixed).exp_(); });
  expect_same_bits([&] { return cat({x, narrow(x, 1, 1, 3), x}, 1); });
}

TEST_F(ThreadOrder, LayersAndTopk) {
  for (const int64_t length : {5, 300, 2500}) {
    const Tensor x = random_tensor(random_, {3, length}, kFloat32);
    const Tensor ties = random_whole_tensor(random_, {3, length}, kFloat32, 0, 3);
    expect_same_bits([&] { return softmax(x, 1); });
    expect_same_bits([&] { return layer_norm(x, {length}); });
    expect_same_bits([&] { return rms_norm(x, {length}); });
    expect_same_bits([&] { return std::get<1>(topk(ties, 4)); });
  }
  const Tensor query = random_tensor(random_, {1, 2, 5, 16}, kFloat32);
  const Tensor key = random_tensor(random_, {1, 2, 70, 16}, kFloat32);
  expect_same_bits([&] { return scaled_dot_product_attention(query, key, key); });
}

TEST_F(ThreadOrder, SortAndUnique) {
  const Tensor x = random_whole_tensor(random_, {2500, 3}, kFloat32, -4, 4);
  for (const int64_t length : {3, 300, 1500, 2500}) {
    expect_same_bits([&] { return std::get<1>(sort(view(x, {-1, length}), 1)); });
  }
  for (const int64_t dim : {0, 1}) {
    expect_same_bits([&] {
      const auto [values, first, inverse, counts] = unique_all(x, dim);
      return cat({first, inverse, counts});
    });
  }
}

}  // namespace
}  // namespace oploom::test
