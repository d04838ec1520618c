#include "core/backend.h"
#include "core/dtypes.h"
#include "kernels/cuda/index/part_copier.h"
#include "kernels/plan/loop_nest.h"

namespace oploom::cuda {
namespace {

constexpr int kItemsPerThread = 4;
constexpr int64_t kItemsPerBlock = int64_t{kBlockThreads} * kItemsPerThread;
/// From here on a launch costs little beside the copy, which then gets a kernel for its layout.
constexpr int64_t kWorthALaunch = int64_t{1} << 20;

template <class Word>
__global__ void __launch_bounds__(kBlockThreads)
    copy_parts(const __grid_constant__ PartCopier::Parts all) {
  int last = all.count - 1;
  while (all.parts[last].first_block > blockIdx.x) --last;
  const PartCopier::Part& part = all.parts[last];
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

void PartCopier::copy(const Tensor& to, const Tensor& from) {
  if (to.dtype() != from.dtype() || to.numel() >= kWorthALaunch) return copy_elements(to, from);
  const LoopNest nest = broadcast_loops({&to, &from});
  if (all_.count == kMaxParts || all_.nests.used + std::ssize(nest) > kMaxLoops) finish();
  all_.parts[all_.count++] = {to.data_ptr(), from.data_ptr(), all_.nests.add(nest), blocks_};
  blocks_ += ceil_div(to.numel(), kItemsPerBlock);
  item_bytes_ = item_size(to.dtype());
}

void PartCopier::finish() {
  if (all_.count == 0) return;
  visit_width(item_bytes_, [&]<class Word>() {
    launch(copy_parts<Word>, Grid{dim3(checked_blocks(blocks_)), dim3(kBlockThreads)}, all_);
  });
  all_.count = all_.nests.used = 0;
  blocks_ = 0;
}

}  // namespace oploom::cuda
