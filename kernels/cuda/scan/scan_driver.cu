// Scans in one launch, which reads each element once. Unless there are lanes enough to fill the
// device, each is cut into segments of one round, which serve as lanes: see look_back.h.

#include <bit>

#include "core/context.h"
#include "kernels/cuda/drivers.h"
#include "kernels/cuda/tile/block_shape.h"

namespace oploom::cuda {
namespace {

// One thread carries a lane's state over the parts of all its sharers, so they are kept few.
constexpr int64_t kMostSharers = 64;
// Segments wait for one another, so they must bring this many times the blocks.
constexpr int64_t kFewestSegments = 8;

}  // namespace

void run_scan(Call& call, const ScanKernels& kernels) {
  const ScanKernel& kernel = kernels.by_dtype[static_cast<int>(call.common)];
  const AccumulationPlan plan = plan_scan(call);
  const LoopDim& step = plan.steps[0];
  ScanArguments args{};
  set_operands(args, plan);
  args.length = step.size;
  std::copy_n(step.stride, std::size(args.strides), args.strides);

  // As few rounds as the sharers allow, and those evenly filled.
  const int64_t parts = ceil_div(step.size, kAccumulatedItems);
  const int64_t rounds = ceil_div(parts, std::min(most_sharers(plan), kMostSharers));
  const int64_t sharers = ceil_div(parts, rounds);
  args.runs = trip_count(plan.lanes);
  const int64_t wanted = std::min(kEnoughBlocks * (kBlockThreads / sharers) / args.runs, rounds);
  args.segment_length = (wanted >= kFewestSegments ? 1 : rounds) * sharers * kAccumulatedItems;
  args.segments = checked_blocks(ceil_div(step.size, args.segment_length));

  LoopNest nest = plan.lanes;
  if (args.segments > 1) {
    LoopDim across{args.segments, {}};
    for (int k = 0; k < kFirstStep; ++k) across.stride[k] = step.stride[k] * args.segment_length;
    across.stride[kFirstStep] = args.segment_length;
    nest.push_back(across);
  }
  args.lanes = args.nests.add(nest);
  args.shape = block_shape(args.lanes.trips, sharers, steps_are_inner(plan));
  const Grid grid = grid_of(args.shape, args.lanes.trips);
  if (args.segments == 1) return launch(kernel.scan, grid, args);

  args.levels = static_cast<int>(ceil_div(std::bit_width(args.segments - 1), kLookBackBits));
  args.levels_per_sharer = static_cast<int>(ceil_div(args.levels, sharers));
  const int64_t posted =
      scan_postings(args.segments, args.levels + 1) * args.runs * kernel.posting_bytes;
  const int64_t bytes = posted + int64_t{sizeof(unsigned)};
  const auto memory = Context(call.device).scratch<std::byte>(bytes);
  check(cudaMemsetAsync(memory.data(), 0, bytes, current_stream()));
  args.postings = memory.data();
  args.started_blocks = reinterpret_cast<unsigned*>(memory.data() + posted);
  launch(kernel.scan, grid, args);
}

}  // namespace oploom::cuda
