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
  explicit DenseLoop(const Call& call) : DenseLoop(call, call.common) {}
  /// `stored` is the call's dtype, or a narrower one that is computed in it.
  DenseLoop(const Call& call, ScalarType stored)
      : inputs(static_cast<int>(call.op.operands.size())) {
    const auto& loops = loops_of<PointwiseLoops>(call.op).by_dtype;
    reads = loops[static_cast<int>(stored)] != nullptr ? stored : compute_dtype(stored);
    writes = call.op.results[0].dtype.value_or(reads);
    loop = loops[static_cast<int>(reads)];
  }

  void operator()(std::byte* out, const LoopInputs& in, int64_t count, bool bypass = false) const {
    const bool aligned = reinterpret_cast<uintptr_t>(out) % kMaxVectorBytes == 0;
    if (count >= kWorthAligning && !aligned) return run_aligned(out, in, count, bypass);
    const int64_t whole = count & -pointwise_chunk(writes);
    if (whole > 0) loop(out, in.arrays, in.repeated, whole, bypass && aligned);
    if (whole < count) run_padded(out, in, whole, count - whole);
  }

  /// Arrays from one allocator tend to be misaligned alike, so aligning one aligns them all.
  [[gnu::noinline]] void run_aligned(std::byte* out, const LoopInputs& in, int64_t count,
                                     bool bypass) const {
    const auto gap = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(out) % kMaxVectorBytes);
    const int64_t head = gap / item_size(writes);
    const int64_t whole = (count - head) & -pointwise_chunk(writes);
    const void* arrays[kMaxOperands];
    for (int k = 0; k < inputs; ++k) arrays[k] = address(in, k, head);
    if (head > 0) run_padded(out, in, 0, head);
    loop(out + head * item_size(writes), arrays, in.repeated, whole,
         bypass && gap % item_size(writes) == 0);
    if (head + whole < count) run_padded(out, in, head + whole, count - head - whole);
  }

  /// Less than a chunk is padded to one, so that it meets the same instructions as the rest.
  void run_padded(std::byte* out, const LoopInputs& in, int64_t first, int64_t count) const {
    const int64_t width = item_size(reads);
    const int64_t out_width = item_size(writes);
    Register padded[kMaxTensorOperands + 1][8];
    const void* arrays[kMaxOperands];
    for (int k = 0; k < inputs; ++k) {
      arrays[k] = in.arrays[k];
      if ((in.repeated >> k & 1) != 0) continue;
      padded[k][0] = {};
      if (width > out_width) std::memset(padded[k], 0, pointwise_chunk(writes) * width);
      copy_few(reinterpret_cast<std::byte*>(padded[k]), address(in, k, first), count * width);
      arrays[k] = padded[k];
    }
    loop(padded[kMaxTensorOperands], arrays, in.repeated, pointwise_chunk(writes), false);
    copy_few(out + first * out_width, reinterpret_cast<std::byte*>(padded[kMaxTensorOperands]),
             count * out_width);
  }

  const std::byte* address(const LoopInputs& in, int k, int64_t element) const {
    const int64_t offset = (in.repeated >> k & 1) != 0 ? 0 : element * item_size(reads);
    return static_cast<const std::byte*>(in.arrays[k]) + offset;
  }

  static constexpr int64_t kWorthAligning = 2048;

  PointwiseLoop loop;
  int inputs;
  /// The dtypes of its arrays. A repeated input has the dtype that is computed in.
  ScalarType reads;
  ScalarType writes;
};

}  // namespace oploom::cpu
