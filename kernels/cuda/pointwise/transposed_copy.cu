// A copy whose two sides are dense along different dims. A block passes a square tile through
// shared memory, so that each warp both reads and writes neighbouring elements.

#include <utility>

#include "core/dtypes.h"
#include "kernels/cuda/pointwise/transposed_copy.h"
#include "kernels/cuda/tile/device_nest.h"

namespace oploom::cuda {
namespace {

constexpr int kSide = kWarp;
constexpr int kWarps = kBlockThreads / kWarp;
/// With less, most of a tile's threads would have no element.
constexpr int64_t kShortestSide = kSide / 2;

enum TileOffset { kTo, kFrom, kFirstColumn, kFirstRow, kTileOffsets };

/// `to` is dense along a row, and `from` down a column.
struct TileArguments {
  std::byte* to;
  const std::byte* from;
  LoopDim columns;
  LoopDim rows;
  LoopRange tiles;
  DeviceNests nests;
};

template <class Word>
__global__ void __launch_bounds__(kBlockThreads)
    copy_tiles(const __grid_constant__ TileArguments args) {
  // The padding puts each element of a column in a bank of its own.
  __shared__ Word tile[kSide][kSide + 1];
  int64_t at[kTileOffsets];
  args.nests.locate(args.tiles, blockIdx.x, at);
  const int64_t columns = args.columns.size - at[kFirstColumn];
  const int64_t rows = args.rows.size - at[kFirstRow];
  const int lane = static_cast<int>(threadIdx.x % kWarp);
  const int warp = static_cast<int>(threadIdx.x / kWarp);

  const Word* from = reinterpret_cast<const Word*>(args.from) + at[kFrom];
  OPLOOM_UNROLLED
  for (int i = 0; i < kSide / kWarps; ++i) {
    const int column = warp + i * kWarps;
    if (column >= columns || lane >= rows) break;
    tile[column][lane] = from[column * args.columns.stride[kFrom] + lane];
  }
  __syncthreads();
  Word* to = reinterpret_cast<Word*>(args.to) + at[kTo];
  OPLOOM_UNROLLED
  for (int i = 0; i < kSide / kWarps; ++i) {
    const int row = warp + i * kWarps;
    if (row >= rows || lane >= columns) break;
    to[row * args.rows.stride[kTo] + lane * args.columns.stride[kTo]] = tile[lane][row];
  }
}

LoopDim in_tiles(const LoopDim& loop, TileOffset first) {
  LoopDim tiles{ceil_div(loop.size, kSide), {loop.stride[kTo] * kSide, loop.stride[kFrom] * kSide}};
  tiles.stride[first] = kSide;
  return tiles;
}

}  // namespace

size_t transposed_loop(const LoopNest& nest) {
  if (nest[0].size < kShortestSide || nest[0].stride[kFrom] <= 1) return 0;
  for (size_t d = 1; d < nest.size(); ++d) {
    if (nest[d].stride[kFrom] == 1 && nest[d].size >= kShortestSide) return d;
  }
  return 0;
}

void copy_transposed(std::byte* to, const std::byte* from, int64_t item_bytes, LoopNest nest) {
  const size_t down = transposed_loop(nest);
  TileArguments args{to, from, nest[0], nest[down], {}, {}};
  nest[0] = in_tiles(args.columns, kFirstColumn);
  nest[down] = in_tiles(args.rows, kFirstRow);
  args.tiles = args.nests.add(nest);
  visit_width(item_bytes, [&]<class Word>() {
    launch(copy_tiles<Word>, Grid{dim3(checked_blocks(args.tiles.trips)), dim3(kBlockThreads)},
           args);
  });
}

}  // namespace oploom::cuda
