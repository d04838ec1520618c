#include "core/backend.h"
#include "core/dtypes.h"
#include "kernels/cuda/index/part_copier.h"
#include "kernels/cuda/tile/device_nest.h"
#include "kernels/plan/loop_nest.h"

namespace oploom::cuda {
namespace {

constexpr int kItemsPerThread = 4;
constexpr int64_t kItemsPerBlock = int64_t{kBlockThreads} * kItemsPerThread;
/// From here on a launch costs little beside the copy, which then gets a kernel for its layout.
constexpr int64_t kWorthALaunch = int64_t{1} << 20;

constexpr int kMaxParts = 36;

struct Part {
  std::byte* to;
  const std::byte* from;
  LoopRange range;
  int64_t first_block;
};

struct Parts {
  int count = 0;
  Part parts[kMaxParts];
  DeviceNests nests;
};

template <class Word>
__global__ void __launch_bounds__(kBlockThreads) copy_parts(const __grid_constant__ Parts all) {
  int last = all.count - 1;
  while (all.parts[last].first_block > blockIdx.x) --last;
  const Part& part = all.parts[last];
  const int64_t first = (blockIdx.x - part.first_block) * kItemsPerBlock + threadIdx.x;
  OPLOOM_UNROLLED
  for (int i = 0; i < kItemsPerThread; ++i) {
    const int64_t position = first + i * kBlockThreads;
    if (position >= part.range.trips) break;
    int64_t offsets[2];
    all.nests.locate(part.range, position, offsets);
    reinterpret_cast<Word*>(part.to)[offsets[0]] =
        reinterpret_cast<const Word*>(part.from)[offsets[1]];
  }
}

}  // namespace

void PartCopier::finish() const {
  Parts all{};
  int64_t blocks = 0;
  const auto flush = [&] {
    if (all.count == 0) return;
    visit_width(item_size(copies_[0].first.dtype()), [&]<class Word>() {
      launch(copy_parts<Word>, Grid{dim3(checked_blocks(blocks)), dim3(kBlockThreads)}, all);
    });
    all.count = all.nests.used = 0;
    blocks = 0;
  };
  for (const auto& [to, from] : copies_) {
    if (to.dtype() != from.dtype() || to.numel() >= kWorthALaunch) {
      copy_elements(to, from);
      continue;
    }
    const LoopNest nest = broadcast_loops({&to, &from});
    if (all.count == kMaxParts || all.nests.used + std::ssize(nest) > kMaxLoops) flush();
    all.parts[all.count++] = {to.data_ptr(), from.data_ptr(), all.nests.add(nest), blocks};
    blocks += ceil_div(to.numel(), kItemsPerBlock);
  }
  flush();
}

}  // namespace oploom::cuda
