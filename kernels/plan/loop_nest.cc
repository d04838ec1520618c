#include "kernels/plan/loop_nest.h"

#include <cstdlib>
#include <utility>

namespace oploom {

void sort_loops(LoopNest& nest, int operand) {
  // Subtracting one in unsigned arithmetic sends a stride of 0 to the end.
  const auto key = [operand](const LoopDim& loop) {
    return static_cast<uint64_t>(std::abs(loop.stride[operand])) - 1;
  };
  // An insertion sort, since std::stable_sort allocates.
  for (size_t i = 1; i < nest.size(); ++i) {
    for (size_t j = i; j > 0 && key(nest[j]) < key(nest[j - 1]); --j) {
      std::swap(nest[j], nest[j - 1]);
    }
  }
}

void merge_loops(LoopNest& nest) {
  size_t kept = 0;
  for (const LoopDim& loop : nest) {
    if (loop.size == 1) continue;
    if (kept > 0 && continues(loop, nest[kept - 1])) {
      nest[kept - 1].size *= loop.size;
    } else {
      nest[kept++] = loop;
    }
  }
  nest.resize(kept);
  if (kept == 0) nest.push_back(kUnitLoop);
}

LoopNest broadcast_loops(ArrayRef<const Tensor*> operands) {
  const Tensor& out = *operands[0];
  LoopNest nest;
  LoopDim flat{out.numel(), {}};
  bool is_flat = true;
  for (size_t k = 0; k < operands.size(); ++k) {
    if (operands[k] == nullptr) continue;
    const bool whole = operands[k]->numel() == out.numel();
    is_flat &= whole ? operands[k]->is_contiguous() : operands[k]->numel() == 1;
    flat.stride[k] = whole ? 1 : 0;
  }
  if (is_flat) {
    nest.push_back(flat);
    return nest;
  }
  for (int64_t d = out.dim() - 1; d >= 0; --d) {
    LoopDim loop{out.sizes()[d], {}};
    for (size_t k = 0; k < operands.size(); ++k) {
      if (operands[k] != nullptr) loop.stride[k] = broadcast_stride(*operands[k], d, out.dim());
    }
    nest.push_back(loop);
  }
  sort_loops(nest, 0);
  merge_loops(nest);
  return nest;
}

}  // namespace oploom
