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
  PointwiseRun(const PointwisePlan& plan, const Call& call) : plan_(plan) {
    const auto& loops = loops_of<PointwiseLoops>(call.op).by_dtype;
    reads_ = loops[static_cast<int>(call.common)] != nullptr ? call.common : plan.compute;
    writes_ = plan.produces == plan.compute ? reads_ : plan.produces;
    loop_ = loops[static_cast<int>(reads_)];
  }

  /// Computes the tile that starts at `offsets`.
  void operator()(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                  TileShape shape) const {
    TileBuffer buffers[kMaxStrided];
    Register registers[kMaxOperands];
    const void* in[kMaxOperands];
    unsigned repeated = 0;
    for (int k = 1; k < plan_.count; ++k) {
      if (column.stride[k] == 0 && (row.stride[k] == 0 || shape.rows == 1)) {
        in[k - 1] = read(k, plan_.compute, offsets[k], row, column, {1, 1}, buffers[k]);
        repeat(k, registers, in, repeated);
      } else {
        in[k - 1] = read(k, reads_, offsets[k], row, column, shape, buffers[k]);
      }
    }
    const Operand& out = plan_.operands[0];
    const Tile target = tile_of(out, offsets[0], row.stride[0], column.stride[0]);
    const bool direct = needs_no_cast(out, writes_) && is_dense(target, shape);
    apply(direct ? target.data : buffers[0].data, in, repeated, shape.count());
    if (!direct) transfer(target, dense_tile(buffers[0], writes_, shape), shape, out.via);
  }

  /// Whether no operand needs a buffer for a row that runs along `column`.
  bool is_direct(const LoopDim& column) const {
    bool direct = needs_no_cast(plan_.operands[0], writes_) && column.stride[0] == 1;
    for (int k = 1; k < plan_.count && direct; ++k) {
      const ScalarType wanted = column.stride[k] == 0 ? plan_.compute : reads_;
      direct = (column.stride[k] | 1) == 1 && needs_no_cast(plan_.operands[k], wanted);
    }
    return direct;
  }

  /// Computes `count` elements of such a row.
  void run_direct(const int64_t* offsets, const LoopDim& column, int64_t count) const {
    Register registers[kMaxOperands];
    const void* in[kMaxOperands];
    unsigned repeated = 0;
    for (int k = 1; k < plan_.count; ++k) {
      const Operand& operand = plan_.operands[k];
      in[k - 1] = operand.data != nullptr ? operand.data + offsets[k] * item_size(operand.dtype)
                                          : static_cast<const void*>(&plan_.constants[k]);
      if (column.stride[k] == 0) repeat(k, registers, in, repeated);
    }
    apply(plan_.operands[0].data + offsets[0] * item_size(writes_), in, repeated, count);
  }

  /// The tile of input `k` as elements of `dtype`, in `buffer` if it does not lie that way.
  const std::byte* read(int k, ScalarType dtype, int64_t offset, const LoopDim& row,
                        const LoopDim& column, TileShape shape, TileBuffer& buffer) const {
    Operand operand = plan_.operands[k];
    if (operand.data == nullptr) {
      operand.data = reinterpret_cast<std::byte*>(const_cast<uint64_t*>(&plan_.constants[k]));
    }
    const ScalarType wanted = plan_.roles[k] == Role::Mask ? mask_dtype(item_size(dtype)) : dtype;
    const Tile tile = tile_of(operand, offset, row.stride[k], column.stride[k]);
    if (needs_no_cast(operand, wanted) && is_dense(tile, shape)) return tile.data;
    transfer(dense_tile(buffer, wanted, shape), tile, shape, operand.via);
    return buffer.data;
  }

 private:
  /// Turns the one element of input `k` into a register that the loop reads again and again.
  void repeat(int k, Register* registers, const void** in, unsigned& repeated) const {
    registers[k - 1].fill(in[k - 1], item_size(plan_.compute));
    in[k - 1] = &registers[k - 1];
    repeated |= 1U << (k - 1);
  }

  static ScalarType mask_dtype(int64_t width) {
    return width == 1 ? kBool : width == 2 ? kInt16 : width == 4 ? kInt32 : kInt64;
  }

  /// The last elements are padded to a chunk, so that they meet the same instructions as the rest.
  void apply(std::byte* out, const void** in, unsigned repeated, int64_t count) const {
    const int64_t width = item_size(reads_);
    const int64_t out_width = item_size(writes_);
    const int64_t chunk = pointwise_chunk(writes_);
    const int64_t whole = count & -chunk;
    if (whole > 0) loop_(out, in, repeated, whole);
    if (whole == count) return;
    Register padded[kMaxStrided][8];
    for (int k = 1; k < plan_.count; ++k) {
      if ((repeated >> (k - 1) & 1) != 0) continue;
      padded[k][0] = {};
      if (width > out_width) std::memset(padded[k], 0, chunk * width);
      copy_few(reinterpret_cast<std::byte*>(padded[k]),
               static_cast<const std::byte*>(in[k - 1]) + whole * width, (count - whole) * width);
      in[k - 1] = padded[k];
    }
    loop_(padded[0], in, repeated, chunk);
    copy_few(out + whole * out_width, reinterpret_cast<std::byte*>(padded[0]),
             (count - whole) * out_width);
  }

  const PointwisePlan& plan_;
  PointwiseLoop loop_;
  /// The dtypes of the arrays that the loop is given.
  ScalarType reads_;
  ScalarType writes_;
};

}  // namespace oploom::cpu
