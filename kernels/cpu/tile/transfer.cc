#include "kernels/cpu/tile/transfer.h"

#include <array>
#include <bit>
#include <cstring>

#include "core/tile_stack.h"
#include "kernels/cpu/per_level.h"

OPLOOM_DECLARE_PER_LEVEL(CastLoops, kCastLoops)
OPLOOM_DECLARE_PER_LEVEL(MoveLoops, kMoveLoops)

namespace oploom::cpu {
namespace {

constexpr PerLevel<CastLoops> kCasts = OPLOOM_PER_LEVEL(kCastLoops);
constexpr PerLevel<MoveLoops> kMoves = OPLOOM_PER_LEVEL(kMoveLoops);

// Rows this long are cast where they lie; shorter ones are packed first.
constexpr int64_t kLongRow = 32;

int log_of_width(ScalarType dtype) {
  return std::countr_zero(static_cast<uint64_t>(item_size(dtype)));
}

/// See selected_dtypes.h.
CastLoop cast_loop(ScalarType from, ScalarType to) {
  const CastLoop own =
      at_current_level(kCasts).from_to[static_cast<int>(from)][static_cast<int>(to)];
  return own != nullptr ? own : kCasts[0]->from_to[static_cast<int>(from)][static_cast<int>(to)];
}

void move(const Tile& to, const Tile& from, TileShape shape) {
  at_current_level(kMoves).by_width[log_of_width(to.dtype)](to, from, shape);
}

bool has_long_rows(const Tile& tile, TileShape shape) {
  return is_dense(tile, shape) || (tile.column_stride == 1 && shape.columns >= kLongRow);
}

/// Both tiles have long rows.
void cast(const Tile& to, const Tile& from, TileShape shape) {
  const CastLoop loop = cast_loop(from.dtype, to.dtype);
  if (is_dense(to, shape) && is_dense(from, shape)) return loop(to.data, from.data, shape.count());
  for (int64_t row = 0; row < shape.rows; ++row) {
    loop(to.data + row * to.row_stride * item_size(to.dtype),
         from.data + row * from.row_stride * item_size(from.dtype), shape.columns);
  }
}

}  // namespace

void transfer(const Tile& to, const Tile& from, TileShape shape, ScalarType via) {
  const bool detour = via != from.dtype && via != to.dtype;
  const bool casts = detour || from.dtype != to.dtype;
  // Transposing straight from one strided tile to another would fight over a few cache sets.
  const bool transposes =
      from.row_stride == 1 && !is_dense(from, shape) && !is_dense(to, shape) && to.row_stride != 1;
  if (!casts && !transposes) return move(to, from, shape);

  const OffStack<std::array<TileBuffer, 2>> buffers;
  int next = 0;
  Tile current = from;
  const auto advance = [&](auto step, ScalarType dtype) {
    const Tile staged = dense_tile((*buffers)[next++ % 2], dtype, shape);
    step(staged, current, shape);
    current = staged;
  };
  if (!has_long_rows(current, shape)) advance(move, current.dtype);
  if (detour) advance(cast, via);
  if (casts && has_long_rows(to, shape)) return cast(to, current, shape);
  if (casts) advance(cast, to.dtype);
  move(to, current, shape);
}

void copy_bytes(std::byte* to, const std::byte* from, int64_t bytes) {
  // On AMD's Zen 3, glibc's memcpy is several times slower when the target lies a few bytes after
  // the source within a page.
  const auto lead = (reinterpret_cast<uintptr_t>(to) - reinterpret_cast<uintptr_t>(from)) % 4096;
  if (lead == 0 || lead >= 32) {
    std::memcpy(to, from, bytes);
  } else {
    move({to, kUInt8, bytes, 1}, {const_cast<std::byte*>(from), kUInt8, bytes, 1}, {1, bytes});
  }
}

void fill_dense(std::byte* to, std::byte* element, ScalarType dtype, int64_t count) {
  move({to, dtype, count, 1}, {element, dtype, 0, 0}, {1, count});
}

void copy_past_caches(const Tile& to, const Tile& from, TileShape shape) {
  at_current_level(kMoves).past_caches(to, from, shape);
}

void RowReader::prepare(ScalarType dtype, int64_t stride, ScalarType wanted) {
  pick_ = stride == 1 ? nullptr : at_current_level(kMoves).pick_by_width[log_of_width(dtype)];
  cast_ = cast_loop(dtype, wanted);
  stride_ = stride;
}

}  // namespace oploom::cpu
