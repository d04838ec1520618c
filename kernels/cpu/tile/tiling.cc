#include "kernels/cpu/tile/tiling.h"

#include <cstdlib>

namespace oploom::cpu {
namespace {

// A row this long is worth a tile of its own, which no operand needs packing for.
constexpr int64_t kRowPerTile = 256;
constexpr int64_t kSmallestTile = 64;

/// Tiles whose rows run along the longest loop. Those for the loops in between come one after
/// another, and are short enough to find their cache lines still in the L1 cache.
TileGrid tiles_down_longest_loop(const LoopNest& nest) {
  const auto* longest = std::ranges::max_element(nest.begin() + 1, nest.end(), {}, &LoopDim::size);
  int64_t inside = 1;
  for (const LoopDim* loop = nest.begin(); loop != longest; ++loop) inside *= loop->size;
  const int64_t length = nest[0].size;
  const int64_t rows =
      std::clamp(2 * kTileElements / inside, 4 * kSmallestTile / length, kTileElements / length);
  return {nest, {rows, length}, static_cast<size_t>(longest - nest.begin())};
}

}  // namespace

size_t transposed_loop(const LoopNest& nest, int operands) {
  for (int k = 0; k < operands; ++k) {
    size_t finest = 0;
    for (size_t d = 1; d < nest.size(); ++d) {
      const int64_t step = std::abs(nest[d].stride[k]);
      if (step != 0 && step < std::abs(nest[finest].stride[k])) finest = d;
    }
    if (finest != 0) return finest;
  }
  return 0;
}

void prefer_long_loop(LoopNest& nest, size_t position, int64_t enough) {
  if (position >= nest.size() || nest[position].size >= enough) return;
  std::swap(nest[position],
            *std::ranges::max_element(nest.begin() + position, nest.end(), {}, &LoopDim::size));
}

TileShape tile_of_rows(int64_t length) {
  if (length >= kRowPerTile) return {1, kTileElements};
  return {kTileElements / length, length};
}

TileGrid elementwise_tiles(const LoopNest& nest, int operands, int64_t transposed_rows) {
  const int64_t length = nest[0].size;
  const size_t loop = transposed_loop(nest, operands);
  // Two tiny loops would make a tile that costs more to set up than to visit.
  if (nest.size() > 2 && length * nest[std::max<size_t>(loop, 1)].size < kSmallestTile) {
    return tiles_down_longest_loop(nest);
  }
  if (loop != 0) {
    LoopNest order = nest;
    std::rotate(order.begin() + 1, order.begin() + loop, order.begin() + loop + 1);
    const int64_t rows = std::min(order[1].size, transposed_rows);
    const int64_t columns = std::min(length, kTileElements / rows / 16 * 16);
    return {order, {kTileElements / columns, columns}};
  }
  return {nest, tile_of_rows(length)};
}

}  // namespace oploom::cpu
