#pragma once

// Calling a pointwise loop on dense arrays of any length.

#include <algorithm>
#include <cstring>

#include "kernels/cpu/drivers.h"

namespace oploom::cpu {

struct alignas(kMaxVectorBytes) Register {
  uint64_t words[kMaxVectorBytes / 8];
};

struct LoopInputs {
  /// Makes input `k` a register full of `element`, which the loop reads again and again.
  void repeat(int k, const void* element, int64_t width) {
    const uint64_t word = visit_width(width, [&]<class U>() {
      U value;
      std::memcpy(&value, element, sizeof(U));
      return value * (~uint64_t{0} / static_cast<U>(-1));
    });
    std::ranges::fill(registers[k].words, word);
    arrays[k] = &registers[k];
    repeated |= 1U << k;
  }

  Register registers[kMaxOperands];
  const void* arrays[kMaxOperands];
  unsigned repeated = 0;
};

/// memcpy for less than a chunk, where the call would cost more than the copy.
inline void copy_few(std::byte* to, const std::byte* from, int64_t bytes) {
  const auto ends = [&]<size_t Size>() {
    std::memcpy(to, from, Size);
    std::memcpy(to + bytes - Size, from + bytes - Size, Size);
  };
  if (bytes > 16) {
    std::memcpy(to, from, bytes);
  } else if (bytes >= 8) {
    ends.operator()<8>();
  } else if (bytes >= 4) {
    ends.operator()<4>();
  } else {
    to[0] = from[0], to[bytes / 2] = from[bytes / 2], to[bytes - 1] = from[bytes - 1];
  }
}

struct DenseLoop {
  DenseLoop(const Call& call, int input_count) : inputs(input_count) {
    const auto& loops = loops_of<PointwiseLoops>(call.op).by_dtype;
    reads =
        loops[static_cast<int>(call.common)] != nullptr ? call.common : compute_dtype(call.common);
    writes = call.op.results[0].dtype.value_or(reads);
    loop = loops[static_cast<int>(reads)];
  }

  /// The last elements are padded to a chunk, so that they meet the same instructions as the rest.
  void operator()(std::byte* out, const LoopInputs& in, int64_t count) const {
    const int64_t whole = count & -pointwise_chunk(writes);
    if (whole > 0) loop(out, in.arrays, in.repeated, whole);
    if (whole == count) return;
    const int64_t width = item_size(reads);
    const int64_t out_width = item_size(writes);
    Register padded[kMaxOperands + 1][8];
    const void* arrays[kMaxOperands];
    for (int k = 0; k < inputs; ++k) {
      arrays[k] = in.arrays[k];
      if ((in.repeated >> k & 1) != 0) continue;
      padded[k][0] = {};
      if (width > out_width) std::memset(padded[k], 0, pointwise_chunk(writes) * width);
      copy_few(reinterpret_cast<std::byte*>(padded[k]),
               static_cast<const std::byte*>(arrays[k]) + whole * width, (count - whole) * width);
      arrays[k] = padded[k];
    }
    loop(padded[kMaxOperands], arrays, in.repeated, pointwise_chunk(writes));
    copy_few(out + whole * out_width, reinterpret_cast<std::byte*>(padded[kMaxOperands]),
             (count - whole) * out_width);
  }

  PointwiseLoop loop;
  int inputs;
  /// The dtypes of its arrays. A repeated input has the dtype that is computed in.
  ScalarType reads;
  ScalarType writes;
};

}  // namespace oploom::cpu
