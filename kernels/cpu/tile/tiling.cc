#include "kernels/cpu/tile/tiling.h"

#include <cstdlib>

namespace oploom::cpu {
namespace {

// A row this long is worth a tile of its own, which no operand needs packing for.
constexpr int64_t kRowPerTile = 256;
constexpr int64_t kSmallestTile = 64;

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
  LoopNest order = nest;
  const int64_t length = nest[0].size;
  if (const size_t loop = transposed_loop(nest, operands); loop != 0) {
    // Two tiny loops would make a tile that costs more to set up than to visit.
    if (length * nest[loop].size < kSmallestTile) {
      prefer_long_loop(order, 1, kTileElements);
      return {order, tile_of_rows(length)};
    }
    std::rotate(order.begin() + 1, order.begin() + loop, order.begin() + loop + 1);
    const int64_t rows = std::min(order[1].size, transposed_rows);
    const int64_t columns = std::min(length, kTileElements / rows / 16 * 16);
    return {order, {kTileElements / columns, columns}};
  }
  if (length < kRowPerTile) prefer_long_loop(order, 1, ceil_div(kSmallestTile, length));
  return {order, tile_of_rows(length)};
}

}  // namespace oploom::cpu
