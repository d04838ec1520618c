// Copies a tile between two layouts of one dtype.

#include "kernels/cpu/simd/transpose.h"
#include "kernels/cpu/transfer.h"

namespace oploom::cpu::OPLOOM_LEVEL {
namespace {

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
  if (rows < Block::kRows || columns < Block::kColumns)
    return move_one_by_one(to, from, rows, columns);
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
  for (int64_t row = 0; row < rows; ++row) {
    auto* target = to.at(row, 0);
    const auto* source = from.at(row, 0);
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

/// With the step a constant, the compiler loads whole registers and shuffles them.
template <int Step, class U>
[[gnu::noinline]] void pick_from_rows(Grid<U> to, Grid<U> from, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    auto* target = to.at(row, 0);
    const auto* source = from.at(row, 0);
    for (int64_t i = 0; i < columns; ++i) target[i] = source[Step * i];
  }
}

template <class U>
void move_tile(Tile target, Tile source, TileShape shape) {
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
  if (to.column_stride == 1 && (from.column_stride == 1 || from.column_stride == 0)) {
    using Narrow = math::Vec<U, 16 / sizeof(U)>;
    if (columns >= Full<U>::kLanes) return move_rows<Full<U>>(to, from, rows, columns);
    if (columns >= Narrow::kLanes) return move_rows<Narrow>(to, from, rows, columns);
  } else if (to.column_stride == 1 && from.row_stride == 1) {
    return transpose(to, from, rows, columns);
  } else if (to.column_stride == 1 && columns >= 2 * Full<U>::kLanes) {
    if (from.column_stride == -1) return pick_from_rows<-1>(to, from, rows, columns);
    if (from.column_stride == 2) return pick_from_rows<2>(to, from, rows, columns);
    if (from.column_stride == 3) return pick_from_rows<3>(to, from, rows, columns);
    if (from.column_stride == 4) return pick_from_rows<4>(to, from, rows, columns);
  }
  move_one_by_one(to, from, rows, columns);
}

}  // namespace

extern const MoveLoops kMoveLoops{
    {move_tile<uint8_t>, move_tile<uint16_t>, move_tile<uint32_t>, move_tile<uint64_t>}};

}  // namespace oploom::cpu::OPLOOM_LEVEL
