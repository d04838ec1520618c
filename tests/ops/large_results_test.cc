// Results so large that they are written past the caches.

#include <numeric>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

Tensor counting(int64_t count) {
  std::vector<int64_t> values(count);
  std::iota(values.begin(), values.end(), int64_t{0});
  return tensor(values).to(test_device());
}

template <class ValueAt>
void expect_elements(const Tensor& result, const ValueAt& value_at) {
  const Tensor host = result.to(kCPU);
  const auto* values = host.data<int64_t>();
  int64_t wrong = 0;
  for (int64_t i = 0; i < host.numel(); ++i) wrong += values[i] != value_at(i) ? 1 : 0;
  EXPECT_EQ(wrong, 0);
}

TEST(LargeResults, OfPointwiseOpsAtAnyAlignment) {
  const int64_t count = scaled((1 << 22) + 5);
  const Tensor input = counting(count);
  Tensor out = zeros({count + 1}, kInt64, test_device());
  at_every_simd_level([&] {
    expect_elements(add(input, 7), [](int64_t i) { return i + 7; });
    Tensor shifted = out.slice(0, 1).fill_(0);
    expect_elements(neg_out(shifted, input), [](int64_t i) { return -i; });
    EXPECT_EQ(out.select(0, 0).item<int64_t>(), 0);
  });
}

TEST(LargeResults, OfATransposingCopy) {
  // The first gives whole cache lines, with a narrow last tile, and the second does not.
  for (const int64_t rows : {2056, 2051}) {
    const int64_t columns = scaled(2053);
    const Tensor input = counting(rows * columns).view({rows, columns});
    expect_elements(input.transpose(0, 1).contiguous(),
                    [&](int64_t i) { return i % rows * columns + i / rows; });
  }
}

}  // namespace
}  // namespace oploom::test
