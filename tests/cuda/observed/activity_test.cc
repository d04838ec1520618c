// How often ops launch and make the host wait. A call into CUB counts as one launch.

#include <functional>

#include "emulator/controls.h"
#include "oploom/oploom.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

emulator::Activity activity_of(const std::function<void()>& body) {
  emulator::take_activity();
  body();
  return emulator::take_activity();
}

void expect_activity(int64_t launches, int64_t synchronisations,
                     const std::function<void()>& body) {
  const emulator::Activity activity = activity_of(body);
  EXPECT_EQ(activity.launches, launches);
  EXPECT_EQ(activity.synchronisations, synchronisations);
}

TEST(Activity, NinetyTensorsJoinInOneLaunch) {
  Random random;
  std::vector<Tensor> tensors;
  tensors.reserve(90);
  for (int i = 0; i < 90; ++i) {
    tensors.push_back(random_tensor(random, {2, random.integer(8, 512)}, kFloat32));
  }
  Tensor flat;
  for (const auto& activity : {activity_of([&] { flat = flatten_dense_tensors(tensors); }),
                               activity_of([&] { cat(tensors, 1); })}) {
    EXPECT_EQ(activity.launches, 1);
    EXPECT_EQ(activity.transfers, 0);
    EXPECT_EQ(activity.synchronisations, 0);
  }
  expect_activity(0, 0, [&] { unflatten_dense_tensors(flat, tensors); });
}

TEST(Activity, SmallTensorsWithGapsJoinTwentyToALaunch) {
  Random random;
  std::vector<Tensor> tensors;
  tensors.reserve(40);
  for (int i = 0; i < 40; ++i) {
    tensors.push_back(random_tensor(random, {3, 50}, kFloat32).narrow(1, 1, i + 2));
  }
  expect_activity(2, 0, [&] { cat(tensors, 1); });
  expect_activity(2, 0, [&] { flatten_dense_tensors(tensors); });
}

TEST(Activity, PointwiseOpsReductionsAndScansNeverWait) {
  Random random;
  const Tensor x = random_tensor(random, {40, 700}, kFloat32);
  expect_activity(1, 0, [&] { add(x, x); });
  expect_activity(1, 0, [&] { exp(transpose(x, 0, 1)); });
  for (const int64_t dim : {0, 1}) {
    EXPECT_EQ(activity_of([&] { sum(x, dim); }).synchronisations, 0);
    EXPECT_EQ(activity_of([&] { cumsum(x, dim); }).synchronisations, 0);
  }
}

TEST(Activity, ALongScanIsOneLaunch) {
  Random random;
  for (const Shape& sizes : {Shape{70000}, Shape{2000, 40}}) {
    const Tensor x = random_tensor(random, sizes, kFloat32);
    expect_activity(1, 0, [&] { cumsum(x, 0); });
  }
}

TEST(Activity, SortLaunchesAlikeForAnyNumberOfLanesAndNeverWaits) {
  Random random;
  for (const int64_t lanes : {2, 30}) {
    const Tensor short_lanes = random_tensor(random, {lanes, 100}, kFloat64);
    const Tensor narrow_keys = random_tensor(random, {3000, lanes}, kFloat32);
    const Tensor wide_keys = random_tensor(random, {lanes, 3000}, kInt64);
    expect_activity(1, 0, [&] { sort(short_lanes, 1); });
    expect_activity(3, 0, [&] { sort(narrow_keys, 0); });
    expect_activity(5, 0, [&] { sort(wide_keys, 1); });
  }
}

TEST(Activity, UniqueLaunchesAlikeForAnyNumberOfRowsAndWaitsTwice) {
  Random random;
  for (const int64_t count : {20, 15388}) {
    const Tensor packed = random_whole_tensor(random, {count, 2}, kInt64, 0, 199);
    const Tensor three_words = random_bits_tensor(random, {count, 3}, kInt64);
    expect_activity(8, 2, [&] { unique_dim(packed, 0); });
    expect_activity(8, 2, [&] { unique_all(packed); });
    expect_activity(12, 2, [&] { unique_dim(three_words, 0); });
    expect_activity(5, 1, [&] { unique_consecutive(three_words, true, true, 0); });
  }
}

TEST(Activity, WideRowsCostLaunchesByTheLogarithmOfTheirWidth) {
  // Halving 1024 columns to 4 takes 8 rounds, of at most 7 launches. Sorting what is left takes at
  // most 8, and the rest of unique 6.
  constexpr int64_t kBound = 8 * 7 + 8 + 6;
  Random random;
  for (const int64_t count : {3, 200}) {
    const Tensor rows = random_bits_tensor(random, {count, 1024}, kInt64);
    const emulator::Activity activity = activity_of([&] { unique_dim(rows, 0); });
    EXPECT_LE(activity.launches, kBound);
    EXPECT_EQ(activity.synchronisations, 2);
  }
}

}  // namespace
}  // namespace oploom::test
