#include "core/backend.h"

#include "core/allocator.h"
#include "core/element.h"
#include "core/overlap.h"
#include "kernels/cpu/tile/cache_bypass.h"
#include "kernels/cpu/tile/tiling.h"

namespace oploom {
namespace {

/// A transposing copy writes to many rows at once, and would wait to read each line of them.
void transpose_past_caches(const Operand& to, const Operand& from, const LoopNest& nest) {
  const int64_t width = item_size(to.dtype);
  const cpu::TileGrid grid = cpu::elementwise_tiles(nest, 2, width >= 4 ? 64 : 32);
  grid.share_out(1, [&](int64_t begin, int64_t end) {
    grid.visit(begin, end, [&](const int64_t* offsets, cpu::TileShape shape) {
      const cpu::Tile target = grid.tile(to, 0, offsets);
      const cpu::Tile source = grid.tile(from, 1, offsets);
      const uintptr_t edges = reinterpret_cast<uintptr_t>(target.data) |
                              static_cast<uintptr_t>((target.row_stride | shape.columns) * width);
      if (edges % cpu::kMaxVectorBytes != 0)
        return cpu::transfer(target, source, shape, from.dtype);
      cpu::TileBuffer buffer;
      cpu::transfer(dense_tile(buffer, to.dtype, shape), source, shape, from.dtype);
      cpu::copy_past_caches(target, dense_tile(buffer, to.dtype, shape), shape);
    });
    cpu::finish_bypassing();
  });
}

void copy_operand(const Tensor& to, const Operand& from, const LoopNest& nest) {
  const Operand target{to.data_ptr(), to.dtype(), to.dtype()};
  const LoopDim& inner = nest[0];
  const int64_t width = item_size(to.dtype());
  if (nest.size() == 1 && inner.stride[0] == 1 && (inner.stride[1] | 1) == 1 &&
      from.dtype == to.dtype()) {
    return parallel_for(inner.size, 8 * kGrainElements / width, [&](int64_t begin, int64_t end) {
      std::byte* first = target.data + begin * width;
      inner.stride[1] == 0
          ? cpu::fill_dense(first, from.data, from.dtype, end - begin)
          : cpu::copy_bytes(first, from.data + begin * width, (end - begin) * width);
    });
  }
  const bool transposes = cpu::transposed_loop(nest, 2) != 0;
  if (transposes && inner.stride[0] == 1 && cpu::outgrows_caches(to.numel() * width)) {
    return transpose_past_caches(target, from, nest);
  }
  // Long rows are moved one by one anyway, so a tile may take many of them.
  const cpu::TileGrid grid =
      !transposes && inner.size >= 64
          ? cpu::TileGrid(
                nest, {std::max<int64_t>(cpu::kTileElements / inner.size, 1), cpu::kTileElements})
          : cpu::elementwise_tiles(nest, 2);
  grid.visit_in_parallel(1, [&](const int64_t* offsets, cpu::TileShape shape) {
    cpu::transfer(grid.tile(target, 0, offsets), grid.tile(from, 1, offsets), shape, from.dtype);
  });
}

void copy(const Tensor& to, const Tensor& from) {
  if (to.dtype() == from.dtype() && same_elements(to, from)) return;
  copy_operand(to, {from.data_ptr(), from.dtype(), from.dtype()}, broadcast_loops({&to, &from}));
}

void fill(const Tensor& to, Scalar value) {
  alignas(8) std::byte element[8];
  write_element(element, to.dtype(), value);
  copy_operand(to, {element, to.dtype(), to.dtype()}, broadcast_loops({&to, nullptr}));
}

}  // namespace

const Backend kCpuBackend{
    .allocate = [](size_t bytes, Device /*device*/) { return allocate_host(bytes); },
    .copy = copy,
    .fill = fill,
};

}  // namespace oploom
