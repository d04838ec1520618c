#pragma once

// Walking a loop nest tile by tile.

#include <algorithm>

#include "core/parallel.h"
#include "kernels/cpu/tile/transfer.h"
#include "kernels/plan/loop_nest.h"

namespace oploom::cpu {

/// A position in a loop nest, and each operand's offset there.
class Cursor {
 public:
  Cursor(const LoopNest& nest, int64_t position) : nest_(nest), index_(nest.size(), 0) {
    for (size_t d = 0; position > 0; ++d) {
      move(d, position % nest[d].size);
      position /= nest[d].size;
    }
  }

  const int64_t* offsets() const { return offsets_; }
  int64_t index(size_t loop) const { return index_[loop]; }

  /// Moves on by `count` positions, which reach at most the end of the innermost loop.
  void advance(int64_t count = 1) {
    move(0, count);
    for (size_t d = 0; d + 1 < nest_.size() && index_[d] == nest_[d].size; ++d) {
      move(d, -index_[d]);
      move(d + 1, 1);
    }
  }

 private:
  void move(size_t loop, int64_t by) {
    index_[loop] += by;
    for (int k = 0; k < kMaxStrided; ++k) offsets_[k] += by * nest_[loop].stride[k];
  }

  const LoopNest& nest_;
  Dims index_;
  int64_t offsets_[kMaxStrided] = {};
};

/// A nest cut into tiles, whose columns run along loop 0 and whose rows run along `row_loop`. The
/// tiles follow each other in the order of the nest.
class TileGrid {
 public:
  TileGrid(const LoopNest& nest, TileShape largest, size_t row_loop = 1)
      : column_(nest[0]),
        row_(nest.size() > 1 ? nest[row_loop] : kUnitLoop),
        row_loop_(row_loop),
        tiles_(nest) {
    shape_ = {std::min(largest.rows, row_.size), std::min(largest.columns, column_.size)};
    tiles_.resize(std::max<size_t>(nest.size(), 2), kUnitLoop);
    coarsen(tiles_[0], shape_.columns);
    coarsen(tiles_[row_loop], shape_.rows);
  }

  const LoopDim& column() const { return column_; }
  const LoopDim& row() const { return row_; }
  /// Of every tile but those at the edges.
  TileShape shape() const { return shape_; }
  int64_t count() const { return trip_count(tiles_); }

  Tile tile(const Operand& operand, int k, const int64_t* offsets) const {
    return tile_of(operand, offsets[k], row_.stride[k], column_.stride[k]);
  }

  Cursor cursor(int64_t tile) const { return {tiles_, tile}; }
  TileShape shape_at(const Cursor& at) const {
    return {std::min(shape_.rows, row_.size - at.index(row_loop_) * shape_.rows),
            std::min(shape_.columns, column_.size - at.index(0) * shape_.columns)};
  }

  /// Calls `visit(offsets, shape)` on the tiles numbered from `begin` to `end`.
  template <class Visit>
  void visit(int64_t begin, int64_t end, const Visit& visit) const {
    for (Cursor at = cursor(begin); begin < end; ++begin, at.advance()) {
      visit(at.offsets(), shape_at(at));
    }
  }

  /// Calls `share(begin, end)` on ranges of tiles, on several threads if each element stands for
  /// `weight` of work.
  template <class Share>
  void share_out(int64_t weight, const Share& share) const {
    parallel_for(count(), grain_for(shape_.count() * weight), share);
  }

  template <class Visit>
  void visit_in_parallel(int64_t weight, const Visit& each) const {
    share_out(weight, [&](int64_t begin, int64_t end) { visit(begin, end, each); });
  }

 private:
  static void coarsen(LoopDim& loop, int64_t by) {
    loop.size = loop.size == by ? 1 : ceil_div(loop.size, by);
    for (int64_t& stride : loop.stride) stride *= by;
  }

  LoopDim column_;
  LoopDim row_;
  size_t row_loop_;
  LoopNest tiles_;
  TileShape shape_{};
};

/// The size of the pieces when `size` is cut evenly into pieces of at most `limit`. The limit is a
/// multiple of 16, and so are the pieces, to keep cache lines and registers whole.
inline int64_t even_piece(int64_t size, int64_t limit) {
  return size <= limit ? size : round_up(ceil_div(size, ceil_div(size, limit)), 16);
}

/// Swaps the longest loop into place `position` if the one there is shorter than `enough`.
void prefer_long_loop(LoopNest& nest, size_t position, int64_t enough);

/// The largest tile for rows of this length, when no operand is transposed.
TileShape tile_of_rows(int64_t length);

/// The loop along which some operand lies in memory, when that is not the innermost; else 0.
size_t transposed_loop(const LoopNest& nest, int operands);

/// Tiles for visiting elements in any order, shaped so that every operand is read in runs.
TileGrid elementwise_tiles(const LoopNest& nest, int operands, int64_t transposed_rows = 32);

}  // namespace oploom::cpu
