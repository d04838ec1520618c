#pragma once

// Note [Gradients of memory]: a tape follows blocks of memory, and not tensors. An op reads regions
// of blocks and writes others, and going backwards it takes the gradient of what it wrote and adds
// to the gradient of what it read. So a view needs no record, and a write through one is no special
// case. A Tensor has nothing to carry.

#include "core/shape.h"

namespace oploom::runtime {

/// Where a tensor lies in its block, in elements.
struct Region {
  size_t block;
  int64_t offset;
  Dims sizes;
  Dims strides;
};

/// The elements from `low` to `high` of a block that a tape follows.
struct Block {
  ScalarType dtype;
  Device device;
  int64_t low;
  int64_t high;
};

/// The gradient of a block. While one region has it all, as is usual, nothing is copied.
class MemoryGradient {
 public:
  explicit MemoryGradient(const Block& block) : block_(block) {}

  void add(const Region& region, Tensor gradient);
  /// Undefined if nothing was added. The region is 0 afterwards, unless the take `is_last`.
  Tensor take(const Region& region, bool is_last);

 private:
  Tensor view_of(const Region& region) const;
  void spread_out();
  void add_to_flat(const Region& region, const Tensor& gradient);

  Block block_;
  /// At most one is defined: the gradient of `region_`, which is never written, or of the block.
  Tensor whole_;
  Tensor flat_;
  Region region_{};
};

}  // namespace oploom::runtime
