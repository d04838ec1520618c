#pragma once

#include "kernels/plan/loop_nest.h"

namespace oploom::cuda {

/// The loop along which operand 1 of a copy is dense, if that is not the innermost and tiles pay.
/// Otherwise 0.
size_t transposed_loop(const LoopNest& nest);

/// Copies elements of `item_bytes`, for a nest that has such a loop.
void copy_transposed(std::byte* to, const std::byte* from, int64_t item_bytes, LoopNest nest);

}  // namespace oploom::cuda
