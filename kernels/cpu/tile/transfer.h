#pragma once

// Moving a small two-dimensional tile between any two layouts and dtypes. This is the only CPU code
// that deals with strides and casts element by element; every driver feeds its loops through it.

#include <utility>

#include "kernels/cpu/loops.h"
#include "kernels/plan/operand.h"

namespace oploom::cpu {

/// The most elements in a tile. A few such tiles of float32 fit in the L1 cache together.
inline constexpr int64_t kTileElements = 2048;

/// Room for a tile of any dtype.
struct alignas(kMaxVectorBytes) TileBuffer {
  std::byte data[kTileElements * 8];
};

/// Strides are in elements.
struct Tile {
  std::byte* data;
  ScalarType dtype;
  int64_t row_stride;
  int64_t column_stride;
};

struct TileShape {
  int64_t rows;
  int64_t columns;

  int64_t count() const { return rows * columns; }
};

inline Tile tile_of(const Operand& operand, int64_t offset, int64_t row_stride,
                    int64_t column_stride) {
  return {operand.data + offset * item_size(operand.dtype), operand.dtype, row_stride,
          column_stride};
}

inline Tile dense_tile(TileBuffer& buffer, ScalarType dtype, TileShape shape) {
  return {buffer.data, dtype, shape.columns, 1};
}

inline bool is_dense(const Tile& tile, TileShape shape) {
  return (tile.column_stride == 1 || shape.columns == 1) &&
         (tile.row_stride == shape.columns || shape.rows == 1);
}

/// Whether a loop that uses `dtype` needs no cast to use the operand.
inline bool needs_no_cast(const Operand& operand, ScalarType dtype) {
  return operand.dtype == dtype && operand.via == dtype;
}

/// Copies a tile, casting it to `via` and then to the dtype of `to`.
OPLOOM_API void transfer(const Tile& to, const Tile& from, TileShape shape, ScalarType via);

/// memcpy, for long runs.
void copy_bytes(std::byte* to, const std::byte* from, int64_t bytes);

/// Writes `element` to `count` places in a row.
void fill_dense(std::byte* to, std::byte* element, ScalarType dtype, int64_t count);

/// Copies dense rows that are whole cache lines of `to`, past the caches: see cache_bypass.h.
void copy_past_caches(const Tile& to, const Tile& from, TileShape shape);

/// What transfer() is built from; compiled for each SIMD level.
using CastLoop = void (*)(void* to, const void* from, int64_t count);
struct CastLoops {
  CastLoop from_to[kScalarTypeCount][kScalarTypeCount];
};
using PickLoop = void (*)(void* to, const void* from, int64_t stride, int64_t count);
struct MoveLoops {
  /// For tiles of one dtype, by the logarithm of its size.
  void (*by_width[4])(Tile to, Tile from, TileShape shape);
  /// The same for one row, which becomes dense.
  PickLoop pick_by_width[4];
  void (*past_caches)(Tile to, Tile from, TileShape shape);
};

/// transfer() for many short pieces of rows, with its choices made once.
class RowReader {
 public:
  static constexpr int64_t kPiece = 256;

  static bool serves(const Operand& operand, ScalarType wanted) {
    return operand.via == operand.dtype || operand.via == wanted;
  }
  void prepare(ScalarType dtype, int64_t stride, ScalarType wanted);

  /// Up to kPiece elements, dense and of the wanted dtype. They last until the next call.
  const void* read(const void* from, int64_t count) {
    if (pick_ != nullptr) pick_(picked_, std::exchange(from, picked_), stride_, count);
    if (cast_ != nullptr) cast_(converted_, std::exchange(from, converted_), count);
    return from;
  }

 private:
  alignas(kMaxVectorBytes) std::byte picked_[kPiece * 8];
  alignas(kMaxVectorBytes) std::byte converted_[kPiece * 8];
  PickLoop pick_;
  CastLoop cast_;
  int64_t stride_;
};

}  // namespace oploom::cpu
