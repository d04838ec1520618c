#pragma once

// A pointwise loop applied to one tile. A dense operand of the loop's type is used where it lies;
// the others pass through a buffer.

#include "kernels/cpu/dense_loop.h"
#include "kernels/cpu/tiling.h"
#include "kernels/plan/pointwise_plan.h"

namespace oploom::cpu {

class PointwiseRun {
 public:
  PointwiseRun(const PointwisePlan& plan, const Call& call)
      : plan_(plan), loop_(call, plan.count - 1) {}

  /// Computes the tile that starts at `offsets`.
  void operator()(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                  TileShape shape) const {
    TileBuffer buffers[kMaxStrided];
    LoopInputs in;
    for (int k = 1; k < plan_.count; ++k) {
      if (column.stride[k] == 0 && (row.stride[k] == 0 || shape.rows == 1)) {
        in.repeat(k - 1, read(k, plan_.compute, offsets[k], row, column, {1, 1}, buffers[k]),
                  item_size(plan_.compute));
      } else {
        in.arrays[k - 1] = read(k, loop_.reads, offsets[k], row, column, shape, buffers[k]);
      }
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
      const ScalarType wanted = column.stride[k] == 0 ? plan_.compute : loop_.reads;
      direct = (column.stride[k] | 1) == 1 && needs_no_cast(plan_.operands[k], wanted);
    }
    return direct;
  }

  /// Computes a tile of such rows, which may be of any size.
  void run_direct(const int64_t* offsets, const LoopDim& row, const LoopDim& column,
                  TileShape shape) const {
    const auto address = [&](int k, int64_t r) {
      const Operand& operand = plan_.operands[k];
      return operand.data + (offsets[k] + r * row.stride[k]) * item_size(operand.dtype);
    };
    LoopInputs in;
    for (int64_t r = 0; r < shape.rows; ++r) {
      for (int k = 1; k < plan_.count; ++k) {
        if (r > 0 && row.stride[k] == 0) continue;
        in.arrays[k - 1] = plan_.operands[k].data != nullptr
                               ? address(k, r)
                               : static_cast<const void*>(&plan_.constants[k]);
        if (column.stride[k] == 0) in.repeat(k - 1, in.arrays[k - 1], item_size(plan_.compute));
      }
      loop_(address(0, r), in, shape.columns);
    }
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
  static ScalarType mask_dtype(int64_t width) {
    return width == 1 ? kBool : width == 2 ? kInt16 : width == 4 ? kInt32 : kInt64;
  }

  const PointwisePlan& plan_;
  DenseLoop loop_;
};

}  // namespace oploom::cpu
