#pragma once

// A pointwise loop applied to one tile. A dense operand of the loop's type is used where it lies;
// the others pass through a buffer.

#include "kernels/cpu/pointwise/dense_loop.h"
#include "kernels/cpu/tile/tiling.h"
#include "kernels/plan/pointwise_plan.h"

namespace oploom::cpu {

class PointwiseRun {
 public:
  PointwiseRun(const PointwisePlan& plan, const Call& call) : plan_(plan), loop_(call) {}
  PointwiseRun(const PointwisePlan& plan, const DenseLoop& loop) : plan_(plan), loop_(loop) {}

  /// One thread's buffers. An input that tile after tile reads again, as a row that is broadcast
  /// down short rows is, stays in its own.
  struct Buffers {
    TileBuffer of[kMaxStrided];
    const std::byte* held[kMaxStrided] = {};
    int64_t offsets[kMaxStrided];
    TileShape shape{0, 0};
  };

  /// Computes the tile that starts at `offsets`.
  void operator()(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                  TileShape shape, Buffers& kept) const {
    TileBuffer* buffers = kept.of;
    const bool same_shape = shape.rows == kept.shape.rows && shape.columns == kept.shape.columns;
    kept.shape = shape;
    LoopInputs in;
    repeat_constants(in);
    for (int k = 1; k < plan_.count; ++k) {
      if (column.stride[k] == 0 && (row.stride[k] == 0 || shape.rows == 1)) {
        in.repeat(k - 1, read(k, plan_.compute, offsets[k], row, column, {1, 1}, buffers[k]),
                  item_size(plan_.compute));
        continue;
      }
      if (!same_shape || offsets[k] != kept.offsets[k] || row.stride[k] != 0) {
        kept.held[k] = read(k, loop_.reads, offsets[k], row, column, shape, buffers[k]);
        kept.offsets[k] = offsets[k];
      }
      in.arrays[k - 1] = kept.held[k];
    }
    const Operand& out = plan_.operands[0];
    const Tile target = tile_of(out, offsets[0], row.stride[0], column.stride[0]);
    const bool direct = needs_no_cast(out, loop_.writes) && is_dense(target, shape);
    loop_(direct ? target.data : buffers[0].data, in, shape.count());
    if (!direct) transfer(target, dense_tile(buffers[0], loop_.writes, shape), shape, out.via);
  }

  /// Whether no operand needs a buffer for a row that runs along `column`.
  bool is_direct(const LoopDim& column) const {
    bool direct = needs_no_cast(plan_.operands[0], loop_.writes) && column.stride[0] == 1;
    for (int k = 1; k < plan_.count && direct; ++k) {
      const ScalarType dtype = column.stride[k] == 0 ? plan_.compute : loop_.reads;
      direct = (column.stride[k] | 1) == 1 && needs_no_cast(plan_.operands[k], dtype);
    }
    return direct;
  }

  /// Computes a tile of such rows, which may be of any size.
  void run_direct(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                  TileShape shape, bool bypass = false) const {
    const auto address = [&](int k, int64_t r) {
      return address_of(k, offsets[k] + r * row.stride[k]);
    };
    LoopInputs in;
    repeat_constants(in);
    for (int64_t r = 0; r < shape.rows; ++r) {
      for (int k = 1; k < plan_.count; ++k) {
        if (r > 0 && row.stride[k] == 0) continue;
        in.arrays[k - 1] = plan_.operands[k].data != nullptr
                               ? address(k, r)
                               : static_cast<const void*>(&plan_.constants[k]);
        if (column.stride[k] == 0) in.repeat(k - 1, in.arrays[k - 1], item_size(plan_.compute));
      }
      loop_(address(0, r), in, shape.columns, bypass);
    }
  }

  /// Whether the result is direct, and a RowReader serves each input that is not.
  bool suits_readers(const LoopDim& column) const {
    bool suits = needs_no_cast(plan_.operands[0], loop_.writes) && column.stride[0] == 1;
    for (int k = 1; k < plan_.count && suits; ++k) {
      suits = column.stride[k] == 0 || RowReader::serves(plan_.operands[k], wanted(k, loop_.reads));
    }
    return suits;
  }

  /// Computes a tile of such rows in short pieces, which keeps all streams of memory going at once.
  void run_with_readers(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                        TileShape shape, bool bypass) const {
    RowReader readers[kMaxStrided];
    for (int k = 1; k < plan_.count; ++k) {
      readers[k].prepare(plan_.operands[k].dtype, column.stride[k], wanted(k, loop_.reads));
    }
    LoopInputs in;
    repeat_constants(in);
    for (int64_t r = 0; r < shape.rows; ++r) {
      for (int k = 1; k < plan_.count; ++k) {
        if (column.stride[k] != 0 || (r > 0 && row.stride[k] == 0)) continue;
        TileBuffer one;
        const int64_t offset = offsets[k] + r * row.stride[k];
        in.repeat(k - 1, read(k, plan_.compute, offset, row, column, {1, 1}, one),
                  item_size(plan_.compute));
      }
      for (int64_t first = 0; first < shape.columns; first += RowReader::kPiece) {
        const int64_t count = std::min(RowReader::kPiece, shape.columns - first);
        const auto address = [&](int k) {
          return address_of(k, offsets[k] + r * row.stride[k] + first * column.stride[k]);
        };
        for (int k = 1; k < plan_.count; ++k) {
          if (column.stride[k] != 0) in.arrays[k - 1] = readers[k].read(address(k), count);
        }
        loop_(address(0), in, count, bypass);
      }
    }
  }

  /// The tile of input `k` as elements of `dtype`, in `buffer` if it does not lie that way.
  const std::byte* read(int k, ScalarType dtype, int64_t offset, const LoopDim& row,
                        const LoopDim& column, TileShape shape, TileBuffer& buffer) const {
    Operand operand = plan_.operands[k];
    if (operand.data == nullptr) {
      operand.data = reinterpret_cast<std::byte*>(const_cast<uint64_t*>(&plan_.constants[k]));
    }
    dtype = wanted(k, dtype);
    const Tile tile = tile_of(operand, offset, row.stride[k], column.stride[k]);
    if (needs_no_cast(operand, dtype) && is_dense(tile, shape)) return tile.data;
    transfer(dense_tile(buffer, dtype, shape), tile, shape, operand.via);
    return buffer.data;
  }

 private:
  /// Sets the inputs that have no strides in the plan.
  void repeat_constants(LoopInputs& in) const {
    for (int k = plan_.count; k < plan_.total; ++k) {
      in.repeat(k - 1, &plan_.constants[k], item_size(plan_.compute));
    }
  }

  /// `dtype`, or for a mask the integers of its width.
  ScalarType wanted(int k, ScalarType dtype) const {
    if (plan_.roles[k] != Role::Mask) return dtype;
    const int64_t width = item_size(dtype);
    return width == 1 ? kBool : width == 2 ? kInt16 : width == 4 ? kInt32 : kInt64;
  }

  std::byte* address_of(int k, int64_t offset) const {
    return plan_.operands[k].data + offset * item_size(plan_.operands[k].dtype);
  }

  const PointwisePlan& plan_;
  DenseLoop loop_;
};

}  // namespace oploom::cpu
