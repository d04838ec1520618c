#include "core/backend.h"

#include <cstring>

#include "core/allocator.h"
#include "core/element.h"
#include "core/overlap.h"
#include "kernels/cpu/tiling.h"

namespace oploom {
namespace {

void copy_operand(const Tensor& to, const Operand& from, const LoopNest& nest) {
  const Operand target{to.data_ptr(), to.dtype(), to.dtype()};
  const LoopDim& inner = nest[0];
  const int64_t width = item_size(to.dtype());
  // On AMD's Zen 3, glibc's memcpy is several times slower when the target lies a few bytes after
  // the source within a page.
  const uintptr_t lead =
      (reinterpret_cast<uintptr_t>(target.data) - reinterpret_cast<uintptr_t>(from.data)) % 4096;
  if (nest.size() == 1 && inner.stride[0] == 1 && inner.stride[1] == 1 &&
      from.dtype == to.dtype() && (lead == 0 || lead >= 32)) {
    return parallel_for(inner.size, 8 * kGrainElements / width, [&](int64_t begin, int64_t end) {
      std::memcpy(target.data + begin * width, from.data + begin * width, (end - begin) * width);
    });
  }
  // Dense rows need no buffer, so a tile may take many of them.
  const bool dense_rows = inner.stride[0] == 1 && inner.stride[1] == 1 && inner.size >= 64;
  const cpu::TileGrid grid =
      dense_rows ? cpu::TileGrid(nest, {std::max<int64_t>(cpu::kTileElements / inner.size, 1),
                                        cpu::kTileElements})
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
