// The Tensor handle, its ways to be made from memory, and who keeps that memory alive.

#include <sys/mman.h>
#include <unistd.h>

#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

void count_release(void* counter) { ++*static_cast<int*>(counter); }

TEST(Tensor, DescribesItsLayout) {
  const Tensor x = tensor<int16_t>({1, 2, 3, 4, 5, 6}, {2, 3});
  EXPECT_EQ(x.dim(), 2);
  EXPECT_EQ(x.numel(), 6);
  EXPECT_EQ(x.dtype(), kInt16);
  EXPECT_TRUE(x.device() == kCPU);
  EXPECT_EQ(describe(x.strides()), "[3, 1]");
  EXPECT_EQ(x.size(-1), 3);
  EXPECT_EQ(x.stride(-2), 3);
  EXPECT_TRUE(x.is_contiguous());
  EXPECT_FALSE(x.transpose(0, 1).is_contiguous());
  EXPECT_TRUE(x.narrow(0, 1, 1).transpose(0, 1).is_contiguous());
  EXPECT_REFUSED(x.size(2), IndexError, "[-2, 1]", "got 2");
  EXPECT_REFUSED(tensor({1}, Shape{}).size(0), IndexError, "no dims");
}

TEST(Tensor, AnUndefinedOneIsRefusedEverywhere) {
  const Tensor none;
  EXPECT_FALSE(none.defined());
  EXPECT_REFUSED(none.item(), ValueError, "undefined");
  EXPECT_REFUSED(none.data<float>(), ValueError, "undefined");
  EXPECT_REFUSED(none.to(kInt8), ValueError, "undefined");
  EXPECT_REFUSED(none.to_vector<int>(), ValueError, "undefined");
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST(Tensor, AMoveLeavesNothingOfTheOldOneBehind) {
  const auto expect_undefined = [](const Tensor& left) {
    EXPECT_FALSE(left.defined());
    EXPECT_EQ(left.numel(), 0);
    EXPECT_EQ(left.dim(), 0);
    EXPECT_EQ(left.data_ptr(), nullptr);
    EXPECT_EQ(left.dtype(), Tensor().dtype());
    EXPECT_TRUE(left.is_contiguous());
  };
  Tensor first = tensor<int16_t>({1, 2, 3, 4}, {2, 2}).transpose(0, 1);
  Tensor second = std::move(first);
  expect_undefined(first);
  first = std::move(second);
  expect_undefined(second);
  EXPECT_EQ(values_of(first), (Reals{1, 3, 2, 4}));
}
// NOLINTEND(bugprone-use-after-move)

TEST(Tensor, CopiesShareElementsAndToCopiesOnlyWhenItMust) {
  const Tensor x = tensor({1.0F, 2.0F});
  Tensor alias = x;
  alias.mul_(2);
  EXPECT_EQ(values_of(x), (Reals{2, 4}));
  EXPECT_EQ(x.to(kFloat32).data_ptr(), x.data_ptr());
  EXPECT_EQ(x.to(kCPU).data_ptr(), x.data_ptr());
  EXPECT_NE(x.to(kInt32).data_ptr(), x.data_ptr());
}

TEST(Tensor, ReadsOutItsElements) {
  const Tensor x = tensor({1.5, 0.0, -3.5, 4.0}, {2, 2});
  EXPECT_EQ(x.transpose(0, 1).to_vector<int>(), (std::vector{1, -3, 0, 4}));
  EXPECT_EQ(x.to_vector<bool>(), (std::vector{true, false, true, true}));
  EXPECT_EQ(x.data<double>()[2], -3.5);
  EXPECT_EQ(x.select(0, 1).select(0, 0).item<float>(), -3.5F);
  EXPECT_EQ(tensor({INT64_MAX}).item<int64_t>(), INT64_MAX);
  EXPECT_EQ(values_of(tensor(std::vector{true, false})), (Reals{1, 0}));
  EXPECT_REFUSED(x.item(), ValueError, "[2, 2]");
  EXPECT_REFUSED(x.data<float>(), TypeError, "float32", "float64");
  EXPECT_REFUSED(tensor({300}).item<int8_t>(), ValueError, "300", "int8");
}

TEST(Tensor, RanksPastTheInlineOnesCopyAndMove) {
  Shape sizes(kMaxRank, 1);
  sizes.front() = sizes.back() = 2;
  Tensor first = tensor({1, 2, 3, 4}, sizes);
  const Tensor copy = first;
  const Tensor moved = std::move(first);
  first = tensor({5});
  EXPECT_EQ(shape_of(copy), sizes);
  EXPECT_EQ(values_of(moved.transpose(0, -1) + copy), (Reals{2, 5, 5, 8}));
  EXPECT_EQ(values_of(sum(copy, {-1})), (Reals{3, 7}));
  EXPECT_REFUSED(copy.unsqueeze(0), ValueError, "64");
}

TEST(Tensor, ImpossibleSizesAreRefused) {
  EXPECT_REFUSED(tensor({1, 2, 3}, {2, 2}), ValueError, "4 values", "got 3");
  EXPECT_REFUSED(ones({2, -1}), ValueError, "ones", "[2, -1]");
  EXPECT_REFUSED(ones({1L << 32, 1L << 32}), ValueError, "ones");
  EXPECT_REFUSED(ones({0, 1L << 32, 1L << 32}), ValueError, "ones");
  const Tensor wide = ones({1}).expand({1L << 40});
  EXPECT_REFUSED(wide + wide.unsqueeze(1), ValueError, "add");
}

TEST(FromBlob, SharesTheCallersMemoryWithAnyStrides) {
  int32_t memory[] = {0, 1, 2, 3, 4, 5};
  Tensor x = from_blob(memory + 5, {2, 2}, {.strides = {-1, -3}});
  EXPECT_EQ(values_of(x), (Reals{5, 2, 4, 1}));
  x.add_(10);
  EXPECT_EQ(values_of(from_blob(memory, {6})), (Reals{0, 11, 12, 3, 14, 15}));
}

TEST(FromBlob, ReleasesOnceAfterTheLastView) {
  float memory[4] = {1, 2, 3, 4};
  int releases = 0;
  Tensor x = from_blob(memory, {4}, {.release = count_release, .owner = &releases});
  Tensor view = x.narrow(0, 1, 2);
  const Tensor result = x * 2;
  x = Tensor();
  EXPECT_EQ(releases, 0);
  EXPECT_EQ(values_of(view), (Reals{2, 3}));
  view = result;
  EXPECT_EQ(releases, 1);
}

TEST(FromBlob, RefusesBadMemoryAndLeavesItToTheCaller) {
  alignas(8) char memory[64] = {};
  int releases = 0;
  const auto wrap = [&](void* data, IntList sizes, OptionalIntList strides) {
    from_blob(data, sizes, kFloat32,
              {.strides = strides, .release = count_release, .owner = &releases});
  };
  EXPECT_REFUSED(wrap(nullptr, {2}, std::nullopt), ValueError, "null");
  EXPECT_REFUSED(wrap(memory + 1, {2}, std::nullopt), ValueError, "aligned");
  EXPECT_REFUSED(wrap(memory, {2, 2}, {1}), ValueError, "stride");
  EXPECT_REFUSED(wrap(memory, {-2}, std::nullopt), ValueError, "-2");
  EXPECT_REFUSED(wrap(memory, {3}, {INT64_MAX}), ValueError, "strides");
  EXPECT_REFUSED(wrap(memory, {2}, {INT64_MIN}), ValueError, "strides");
  EXPECT_REFUSED(from_blob(memory, {2}, static_cast<ScalarType>(99)), TypeError, "dtype");
  EXPECT_EQ(releases, 0);
  wrap(nullptr, {0, 3}, std::nullopt);
  EXPECT_EQ(releases, 1);
}

TEST(FromBlob, ConstMemoryStaysReadOnly) {
  const float memory[] = {1, 2};
  Tensor x = from_blob(memory, {2});
  Tensor view = x.narrow(0, 1, 1);
  EXPECT_TRUE(view.is_read_only());
  EXPECT_REFUSED(x.mutable_data<float>(), ValueError, "read-only");
  EXPECT_REFUSED(view.add_(1), ValueError, "add_", "read-only");
  EXPECT_REFUSED(ones_out(x, {2}), ValueError, "ones_out", "read-only");
  EXPECT_FALSE((x + 1).is_read_only());
}

TEST(FromBlob, OffsetsAre64Bit) {
  // Pages that are never touched take no memory.
  constexpr int64_t kStride = (int64_t{1} << 32) + 4096;
  constexpr size_t kBytes = kStride + 4096;
  void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(memory, MAP_FAILED);
  Tensor x = from_blob(memory, {2, 2}, kUInt8, {.strides = {kStride, 1}});
  x.copy_(tensor({1, 2, 3, 4}, {2, 2})).cumsum_(0).add_(1);
  EXPECT_EQ(static_cast<uint8_t*>(memory)[kStride + 1], 7);
  EXPECT_EQ(values_of(sum(x, {0})), (Reals{7, 10}));
  EXPECT_EQ(values_of(x.select(0, 1)), (Reals{5, 7}));
  munmap(memory, kBytes);
}

// A page that may not be touched lies on either side of the elements.
TEST(FromBlob, OpsStayInsideTheMemory) {
  const int64_t page = sysconf(_SC_PAGESIZE);
  auto* memory =
      static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(memory + page, page, PROT_READ | PROT_WRITE), 0);
  at_every_simd_level([&] {
    for (const ScalarType dtype : kEveryDType) {
      for (const Shape& sizes : {Shape{1, 1}, {1, 37}, {3, 9}, {9, 3}, {17, 27}}) {
        const int64_t count = numel_of(sizes);
        for (const int64_t start : {page, 2 * page - count * item_size(dtype)}) {
          Tensor x = from_blob(memory + start, sizes, dtype);
          ones_out(x, sizes).mul_(x);
          EXPECT_EQ(sum(x.transpose(0, 1) * ones({sizes[1], sizes[0]})).item<int64_t>(), count);
          for (const int64_t dim : {0, 1}) {
            EXPECT_EQ(values_of(sum(x, dim)).back(), sizes[dim]);
            EXPECT_EQ(values_of(amax(x, dim)).back(), 1);
            EXPECT_EQ(values_of(argmax(x, dim)).back(), 0);
            EXPECT_EQ(values_of(x.cumprod_(dim)).back(), 1);
          }
        }
      }
    }
  });
  munmap(memory, 3 * page);
}

}  // namespace
}  // namespace oploom::test
