#pragma once

// A pointwise loop applied to one tile. A dense operand of the loop's type is used where it lies;
// the others pass through a buffer.

#include <cstring>

#include "kernels/cpu/drivers.h"
#include "kernels/cpu/tiling.h"
#include "kernels/plan/pointwise_plan.h"

namespace oploom::cpu {

struct alignas(kMaxVectorBytes) Register {
  uint64_t words[kMaxVectorBytes / 8];

  void fill(const void* element, int64_t width) {
    const uint64_t word = visit_width(width, [&]<class U>() {
      U value;
      std::memcpy(&value, element, sizeof(U));
      return value * (~uint64_t{0} / static_cast<U>(-1));
    });
    std::ranges::fill(words, word);
  }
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

class PointwiseRun {
 public:
  PointwiseRun(const PointwisePlan& plan, PointwiseLoop loop)
      : plan_(plan), loop_(loop), width_(item_size(plan.compute)) {}

  /// Computes the tile that starts at `offsets`.
  void operator()(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                  TileShape shape) const {
    TileBuffer buffers[kMaxStrided];
    Register registers[kMaxOperands];
    const void* in[kMaxOperands];
    unsigned repeated = 0;
    for (int k = 1; k < plan_.count; ++k) {
      const bool stands_still = column.stride[k] == 0 && (row.stride[k] == 0 || shape.rows == 1);
      in[k - 1] =
          read(k, offsets[k], row, column, stands_still ? TileShape{1, 1} : shape, buffers[k]);
      if (stands_still) repeat(k, registers, in, repeated);
    }
    const Operand& out = plan_.operands[0];
    const Tile target = tile_of(out, offsets[0], row.stride[0], column.stride[0]);
    const bool direct = needs_no_cast(out, plan_.produces) && is_dense(target, shape);
    apply(direct ? target.data : buffers[0].data, in, repeated, shape.count());
    if (!direct) transfer(target, dense_tile(buffers[0], plan_.produces, shape), shape, out.via);
  }

  /// Computes one short row if no operand needs a buffer. Most small calls end here.
  bool try_without_buffers(const LoopDim& row) const {
    Register registers[kMaxOperands];
    const void* in[kMaxOperands];
    unsigned repeated = 0;
    if (!needs_no_cast(plan_.operands[0], plan_.produces) || row.stride[0] != 1) return false;
    for (int k = 1; k < plan_.count; ++k) {
      const Operand& operand = plan_.operands[k];
      if (!needs_no_cast(operand, plan_.compute) || (row.stride[k] | 1) != 1) return false;
      in[k - 1] =
          operand.data != nullptr ? static_cast<const void*>(operand.data) : &plan_.constants[k];
      if (row.stride[k] == 0) repeat(k, registers, in, repeated);
    }
    apply(plan_.operands[0].data, in, repeated, row.size);
    return true;
  }

  /// The tile of input `k` as the loop wants it, in `buffer` if it does not lie that way.
  const std::byte* read(int k, int64_t offset, const LoopDim& row, const LoopDim& column,
                        TileShape shape, TileBuffer& buffer) const {
    Operand operand = plan_.operands[k];
    if (operand.data == nullptr) {
      operand.data = reinterpret_cast<std::byte*>(const_cast<uint64_t*>(&plan_.constants[k]));
    }
    const ScalarType wanted = plan_.roles[k] == Role::Mask ? mask_dtype() : plan_.compute;
    const Tile tile = tile_of(operand, offset, row.stride[k], column.stride[k]);
    if (needs_no_cast(operand, wanted) && is_dense(tile, shape)) return tile.data;
    transfer(dense_tile(buffer, wanted, shape), tile, shape, operand.via);
    return buffer.data;
  }

 private:
  /// Turns the one element of input `k` into a register that the loop reads again and again.
  void repeat(int k, Register* registers, const void** in, unsigned& repeated) const {
    registers[k - 1].fill(in[k - 1], width_);
    in[k - 1] = &registers[k - 1];
    repeated |= 1U << (k - 1);
  }

  ScalarType mask_dtype() const {
    return width_ == 1 ? kBool : width_ == 2 ? kInt16 : width_ == 4 ? kInt32 : kInt64;
  }

  /// The last elements are padded to a chunk, so that they meet the same instructions as the rest.
  void apply(std::byte* out, const void** in, unsigned repeated, int64_t count) const {
    const int64_t out_width = item_size(plan_.produces);
    const int64_t chunk = pointwise_chunk(plan_.produces);
    const int64_t whole = count & -chunk;
    if (whole > 0) loop_(out, in, repeated, whole);
    if (whole == count) return;
    Register padded[kMaxStrided][8];
    for (int k = 1; k < plan_.count; ++k) {
      if ((repeated >> (k - 1) & 1) != 0) continue;
      padded[k][0] = {};
      if (width_ > out_width) std::memset(padded[k], 0, chunk * width_);
      copy_few(reinterpret_cast<std::byte*>(padded[k]),
               static_cast<const std::byte*>(in[k - 1]) + whole * width_, (count - whole) * width_);
      in[k - 1] = padded[k];
    }
    loop_(padded[0], in, repeated, chunk);
    copy_few(out + whole * out_width, reinterpret_cast<std::byte*>(padded[0]),
             (count - whole) * out_width);
  }

  const PointwisePlan& plan_;
  PointwiseLoop loop_;
  int64_t width_;
};

inline PointwiseLoop loop_for(const Op& op, const PointwisePlan& plan) {
  return loops_of<PointwiseLoops>(op).by_dtype[static_cast<int>(plan.compute)];
}

}  // namespace oploom::cpu
