// Copies a tile between two layouts of one dtype.

#include "kernels/cpu/simd/transpose.h"
#include "kernels/cpu/tile/transfer.h"

namespace oploom::cpu::OPLOOM_LEVEL {
namespace {

constexpr int64_t kLineBytes = 64;

// Whole registers also hold the elements between the wanted ones, which another thread may be
// writing. They are dropped, but ThreadSanitizer cannot see that.
#ifdef __SANITIZE_THREAD__
constexpr bool kMayLoadGaps = false;
#else
constexpr bool kMayLoadGaps = true;
#endif

template <class U>
struct Grid {
  using Element [[gnu::may_alias]] = U;
  Element* data;
  int64_t row_stride;
  int64_t column_stride;

  Element* at(int64_t row, int64_t column) const {
    return data + row * row_stride + column * column_stride;
  }
  Grid from(int64_t row, int64_t column) const {
    return {at(row, column), row_stride, column_stride};
  }
  Grid transposed() const { return {data, column_stride, row_stride}; }
};

template <class U>
[[gnu::noinline]] void move_one_by_one(Grid<U> to, Grid<U> from, int64_t rows, int64_t columns) {
  if (columns < 8 && rows > columns) {
    return move_one_by_one(to.transposed(), from.transposed(), columns, rows);
  }
  for (int64_t row = 0; row < rows; ++row) {
    auto* target = to.at(row, 0);
    const auto* source = from.at(row, 0);
#pragma GCC unroll 4
    for (int64_t i = 0; i < columns; ++i)
      target[i * to.column_stride] = source[i * from.column_stride];
  }
}

/// Shuffles are cheap only within 16 bytes, so a block is one or two squares of that width, which
/// are transposed side by side.
template <class U>
struct TransposedBlock {
  static constexpr int kRows = 16 / sizeof(U);
  static constexpr int kSquares = kVectorBytes > 16 ? 2 : 1;
  static constexpr int kColumns = kRows * kSquares;
  using V = math::Vec<U, kColumns>;

  static V load_column(const Grid<U>& from, int column) {
    if constexpr (kSquares == 1) {
      return V::load(from.at(0, column));
    } else {
#ifdef __AVX2__
      return V::of(_mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(from.at(0, column + kRows)),
                                       reinterpret_cast<const __m128i*>(from.at(0, column))));
#endif
    }
  }

  static void move(const Grid<U>& to, const Grid<U>& from) {
    V lines[kRows];
    unrolled<kRows>([&](auto i) { lines[i] = load_column(from, i); });
    transpose_square(lines);
    unrolled<kRows>([&](auto i) { lines[i].store(to.at(i, 0)); });
  }
};

/// `to` has dense rows and `from` dense columns.
template <class U>
[[gnu::flatten, gnu::noinline]] void transpose(Grid<U> to, Grid<U> from, int64_t rows,
                                               int64_t columns) {
  using Block = TransposedBlock<U>;
  constexpr int64_t kColumnsAhead = 16;
  const int64_t far_rows = from.column_stride > 2 * rows ? rows : 0;
  if (columns < Block::kColumns) return move_one_by_one(to, from, rows, columns);
  to.column_stride = 1;
  from.row_stride = 1;
  // The last block of each direction steps back to overlap the one before, so there are no edges.
  const auto move_block = [&](int64_t row, int64_t column) {
    row = row + Block::kRows > rows ? rows - Block::kRows : row;
    column = column + Block::kColumns > columns ? columns - Block::kColumns : column;
    Block::move(to.from(row, column), from.from(row, column));
  };
  // One side is a small buffer. The inner loop follows the lines of the other.
  if (to.row_stride == columns) {
    for (int64_t column = 0; column < columns; column += Block::kColumns) {
      // Each column is a line or two of another page, which the hardware does not foresee.
#pragma GCC unroll 1
      for (int64_t row = 0; row < far_rows; row += kLineBytes / sizeof(U)) {
#pragma GCC unroll 4
        for (int64_t k = kColumnsAhead; k < kColumnsAhead + Block::kColumns; ++k) {
          prefetch(from.at(row, column), k * from.column_stride * sizeof(U));
        }
      }
      for (int64_t row = 0; row < rows; row += Block::kRows) move_block(row, column);
    }
  } else {
    for (int64_t row = 0; row < rows; row += Block::kRows) {
      for (int64_t column = 0; column < columns; column += Block::kColumns) move_block(row, column);
    }
  }
}

/// Rows of at least one V, copied or filled with a last V that overlaps the one before.
template <class V, class U>
void move_rows(Grid<U> to, Grid<U> from, int64_t rows, int64_t columns) {
  const int64_t last = columns - V::kLanes;
  // The hardware has not caught up with a short row before it ends, and the next is far away.
  constexpr int64_t kRowsAhead = 4;
  const int64_t bytes = columns * sizeof(U);
  const bool is_short = rows > kRowsAhead && bytes >= kLineBytes && bytes <= kPageBytes / 4;
  const auto look_ahead = [&](const Grid<U>& side, int64_t row) {
    if (!is_short || side.row_stride < 2 * columns) return;
#pragma GCC unroll 1
    for (int64_t at = 0; at < bytes; at += kLineBytes) {
      prefetch(side.at(row, 0), at + kRowsAhead * side.row_stride * sizeof(U));
    }
  };
  for (int64_t row = 0; row < rows; ++row) {
    auto* target = to.at(row, 0);
    const auto* source = from.at(row, 0);
    look_ahead(to, row);
    if (from.column_stride != 0) look_ahead(from, row);
    if (from.column_stride == 0) {
      const V value = *source;
      for (int64_t i = 0; i < last; i += V::kLanes) value.store(target + i);
      value.store(target + last);
    } else {
      for (int64_t i = 0; i < last; i += V::kLanes) V::load(source + i).store(target + i);
      V::load(source + last).store(target + last);
    }
  }
}

/// Of two registers that share an element, so that the second reads nothing past the last wanted.
template <int Lanes>
constexpr int every_other_lane(int lane) {
  return 2 * lane + (lane < Lanes / 2 ? 0 : 1);
}

/// With the stride a constant, the compiler loads whole registers and shuffles them.
template <class U>
[[gnu::flatten, gnu::noinline]] void pick(void* target, const void* source, int64_t stride,
                                          int64_t count) {
  auto* __restrict to = static_cast<typename Grid<U>::Element*>(target);
  const auto* __restrict from = static_cast<const typename Grid<U>::Element*>(source);
  const auto every = [&]<int Stride>() {
    for (int64_t i = 0; i < count; ++i) to[i] = from[Stride * i];
  };
  using V = Full<U>;
  if (kMayLoadGaps && stride == 2 && count >= V::kLanes) {
    const auto pick_at = [&](int64_t i) {
      prefetch(from + 2 * i, kPageBytes / 2);
      shuffle<every_other_lane<V::kLanes>>(V::load(from + 2 * i),
                                           V::load(from + 2 * i + V::kLanes - 1))
          .store(to + i);
    };
#pragma GCC unroll 2
    for (int64_t i = 0; i < count - V::kLanes; i += V::kLanes) pick_at(i);
    return pick_at(count - V::kLanes);
  }
  if (stride == 3) return every.template operator()<3>();
  if (stride == 4) return every.template operator()<4>();
  if (stride == -1) return every.template operator()<-1>();
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) to[i] = from[stride * i];
}

/// Fills dense rows of a few columns from columns that are dense, or from one that is repeated.
template <int Columns, class U>
[[gnu::noinline]] void interleave(Grid<U> to, Grid<U> from, int64_t rows) {
  auto* __restrict target = to.data;
  const auto* __restrict source = from.data;
  for (int64_t row = 0; row < rows; ++row) {
    for (int column = 0; column < Columns; ++column) {
      target[row * Columns + column] = source[row + column * from.column_stride];
    }
  }
}

/// The reverse of that.
template <int Rows, class U>
[[gnu::noinline]] void deinterleave(Grid<U> to, Grid<U> from, int64_t columns) {
  auto* __restrict target = to.data;
  const auto* __restrict source = from.data;
  for (int64_t column = 0; column < columns; ++column) {
    for (int row = 0; row < Rows; ++row) {
      target[row * to.row_stride + column] = source[column * Rows + row];
    }
  }
}

template <class U>
[[gnu::flatten]] void move_tile(Tile target, Tile source, TileShape shape) {
  Grid<U> to{reinterpret_cast<U*>(target.data), target.row_stride, target.column_stride};
  Grid<U> from{reinterpret_cast<U*>(source.data), source.row_stride, source.column_stride};
  int64_t rows = shape.rows;
  int64_t columns = shape.columns;
  if (columns == 1 || (to.column_stride != 1 && to.row_stride == 1 && rows > 1)) {
    to = to.transposed();
    from = from.transposed();
    rows = shape.columns;
    columns = shape.rows;
  }
  if (to.column_stride != 1) return move_one_by_one(to, from, rows, columns);
  if (to.row_stride == columns && from.row_stride == columns * from.column_stride) {
    columns *= rows;
    rows = 1;
  }
  if (from.row_stride == 1 && to.row_stride == columns && rows >= Full<U>::kLanes) {
    if (columns == 2) return interleave<2>(to, from, rows);
    if (columns == 3) return interleave<3>(to, from, rows);
    if (columns == 4) return interleave<4>(to, from, rows);
  }
  if (from.row_stride == 1 && from.column_stride == rows && columns >= Full<U>::kLanes) {
    if (rows == 2) return deinterleave<2>(to, from, columns);
    if (rows == 3) return deinterleave<3>(to, from, columns);
    if (rows == 4 && sizeof(U) < 4) return deinterleave<4>(to, from, columns);
  }
  if (from.column_stride == 1 || from.column_stride == 0) {
    using Narrow = math::Vec<U, 16 / sizeof(U)>;
    if (columns >= Full<U>::kLanes) return move_rows<Full<U>>(to, from, rows, columns);
    if (columns >= Narrow::kLanes) return move_rows<Narrow>(to, from, rows, columns);
  } else if (from.row_stride == 1 && rows >= TransposedBlock<U>::kRows) {
    return transpose(to, from, rows, columns);
  } else if (columns >= 2 * Full<U>::kLanes) {
    for (int64_t row = 0; row < rows; ++row) {
      pick<U>(to.at(row, 0), from.at(row, 0), from.column_stride, columns);
    }
    return;
  }
  move_one_by_one(to, from, rows, columns);
}

[[gnu::flatten]] void move_past_caches(Tile to, Tile from, TileShape shape) {
  const int64_t width = item_size(to.dtype);
  for (int64_t row = 0; row < shape.rows; ++row) {
    std::byte* target = to.data + row * to.row_stride * width;
    const std::byte* source = from.data + row * from.row_stride * width;
    for (int64_t at = 0; at < shape.columns * width; at += kVectorBytes) {
      store_past_caches(Full<uint64_t>::load(source + at), target + at);
    }
  }
}

}  // namespace

extern const MoveLoops kMoveLoops{
    {move_tile<uint8_t>, move_tile<uint16_t>, move_tile<uint32_t>, move_tile<uint64_t>},
    {pick<uint8_t>, pick<uint16_t>, pick<uint32_t>, pick<uint64_t>},
    move_past_caches,
};

}  // namespace oploom::cpu::OPLOOM_LEVEL
