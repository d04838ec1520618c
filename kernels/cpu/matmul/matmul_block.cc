// The loops round the micro-kernel: passes along the depth, and in each pass, blocks of `b` that
// fit in the L2 cache. While one block is multiplied, the next is prefetched.

#include "kernels/cpu/matmul/matmul_block.h"

#include <algorithm>
#include <cstdlib>

#include "core/resource_limits.h"
#include "kernels/cpu/per_level.h"

OPLOOM_DECLARE_PER_LEVEL(TileLoops, kTileLoops)
OPLOOM_DECLARE_PER_LEVEL(ThinLoops, kThinLoops)

namespace oploom::cpu {
namespace {

constexpr PerLevel<TileLoops> kTiles = OPLOOM_PER_LEVEL(kTileLoops);
constexpr PerLevel<ThinLoops> kThin = OPLOOM_PER_LEVEL(kThinLoops);

/// A `b` within this many bytes stays in any L1 cache without packing.
constexpr int64_t kCachedBytes = 16384;
/// The widest tile for more than one row.
constexpr int64_t kTilePanels = 4;
/// This bounds the copy of `a` that a pass may need.
constexpr int64_t kDeepestPass = 8192;
/// With more rows, 16-bit panels are widened once, and not in each tile.
constexpr int64_t kMostRowsToWiden = 4 * kTileRows;
/// With more rows, fetching `b` takes little of the time, and a prefetch only crowds the cache.
constexpr int64_t kMostRowsToPrefetch = 32 * kTileRows;

/// Its functions are null if the dtype cannot be read. See selected_dtypes.h.
template <class Loop>
const Loop& loop_for(PerLevel<LoopsByDType<Loop>>& table, ScalarType dtype) {
  const auto level = static_cast<int>(simd_level());
  const auto index = static_cast<int>(dtype);
  return table[kTiles[level]->by_dtype[index].multiply != nullptr ? level : 0]->by_dtype[index];
}

bool is_readable(ScalarType dtype) { return loop_for(kTiles, dtype).multiply != nullptr; }

/// The length of each of the fewest even parts that are at most `most` long.
int64_t even_part(int64_t length, int64_t most, int64_t step) {
  return length <= most ? most : round_up(ceil_div(length, ceil_div(length, most)), step);
}

/// A dot product spreads its terms over the lanes.
int64_t chunk_for(const MatrixProduct& product, Method method) {
  return even_part(product.depth, (method == Method::Dots ? 4 : 1) * kChunkDepth, 16);
}

/// A block of `b` shares the L2 cache with the next one, and with rows of `a` and of the result.
/// Packed weights come from memory in smaller steps, since there is no packing to repay.
int64_t block_bytes(Method method) {
  return l2_cache_bytes() / 8 * (method == Method::Packed ? 1 : 3);
}

/// Tiles that read each panel only once gain nothing from blocks.
bool needs_blocks(const MatrixProduct& product, Method method) {
  if (method != Method::Packed) return method == Method::Packing;
  return product.rows > kTileRows || !is_readable(product.panels.dtype);
}

/// One chunk, unless `b` is so narrow that a block holds several.
int64_t depth_of_pass(const MatrixProduct& product, Method method, int64_t chunk) {
  if (product.depth <= chunk) return chunk;
  int64_t most = product.rows <= kFewRows ? kDeepestPass : chunk;
  if (needs_blocks(product, method)) {
    const bool is_narrow = method == Method::Packing &&
                           product.columns <= kTilePanels * panel_columns(product.a.dtype);
    most = is_narrow ? l2_cache_bytes() / 2 / (kTilePanels * kPanelBytes) : chunk;
  }
  return std::max(most / chunk, int64_t{1}) * chunk;
}

/// The memory of a block of `b`, unless its elements are scattered.
Lookahead memory_of(const Matrix& b, bool is_panels, int64_t depth, int64_t columns) {
  const int64_t size = item_size(b.dtype);
  if (is_panels) {
    const int64_t row = b.row_stride * size;
    return {b.data, depth * row, b.column_stride * row, ceil_div(columns, b.row_stride)};
  }
  if (b.column_stride == 1) return {b.data, columns * size, b.row_stride * size, depth};
  if (b.row_stride == 1) return {b.data, depth * size, b.column_stride * size, columns};
  return {};
}

/// Some columns of `pass`, with their part of `b`.
DenseProduct part_of(DenseProduct pass, int64_t begin, int64_t count, const Matrix& b,
                     int64_t panel_stride) {
  const int64_t offset = begin * item_size(product_dtype(b.dtype));
  pass.columns = count;
  pass.b = b.data;
  pass.b_stride = b.row_stride;
  pass.panel_stride = panel_stride;
  pass.out += offset;
  if (pass.c != nullptr) pass.c += offset;
  if (pass.scales != nullptr) pass.scales += offset;
  return pass;
}

}  // namespace

Method method_for(const MatrixProduct& product) {
  if (product.weight_bits > 0) return Method::Quantized;
  if (product.panels.data != nullptr) return Method::Packed;
  const Matrix& b = product.b;
  const bool few_rows = product.rows <= kFewRows;
  if (few_rows && runs_down(b) && (product.depth >= kShortestDot || product.columns < kStreams)) {
    return Method::Dots;
  }
  if (!is_readable(b.dtype) || (b.column_stride != 1 && product.columns > 1))
    return Method::Packing;
  const int64_t row_bytes = std::abs(b.row_stride) * item_size(b.dtype);
  // A few tiles of rows can also afford to read it from the L2 cache.
  const int64_t cached_bytes = product.rows <= 4 * kFewRows ? 4 * kCachedBytes : kCachedBytes;
  if (product.depth * row_bytes <= cached_bytes) return Method::InPlace;
  if (!few_rows) return Method::Packing;
  return product.columns <= 2 * panel_columns(b.dtype) ? Method::InPlace : Method::Streams;
}

const TileLoop& tile_loop(ScalarType dtype) { return loop_for(kTiles, dtype); }

void BlockMultiplier::multiply(const MatrixProduct& product, Method method,
                               const ProductExtras& extras) {
  const ScalarType dtype = method == Method::Quantized ? kFloat32 : product_dtype(product.a.dtype);
  const int64_t rows = product.rows;
  const int64_t columns = product.columns;
  const bool is_direct = has_dense_rows(product.out, columns, dtype);
  const Matrix out = is_direct ? product.out : out_.matrix(rows, columns, dtype);
  Matrix c = product.c;
  if (c.data != nullptr && !has_dense_rows(c, columns, dtype)) {
    copy_matrix(out, c, rows, columns);
    c = out;
  }
  if (method == Method::Quantized) {
    extras.quantized(product, c, out, b_);
    if (!is_direct) copy_matrix(product.out, out, rows, columns);
    return;
  }

  const int64_t chunk = chunk_for(product, method);
  DenseProduct pass{.rows = rows,
                    .columns = columns,
                    .chunk = chunk,
                    .c = c.data,
                    .c_stride = c.row_stride,
                    .out = out.data,
                    .out_stride = out.row_stride,
                    .alpha = product.alpha,
                    .beta = product.beta,
                    .scales = extras.scales};
  if (product.depth == 0) loop_for(kTiles, dtype).multiply(pass);
  const int64_t step = depth_of_pass(product, method, chunk);
  for (int64_t at = 0; at < product.depth; at += step) {
    pass.depth = std::min(step, product.depth - at);
    if (const auto& [starts, length, skipped] = extras.pointers; starts != nullptr) {
      pass.pointers = {starts + (skipped + at) / length * rows, length, (skipped + at) % length};
    } else {
      const Matrix a = with_dense_rows(product.a.from(0, at), rows, pass.depth, dtype, a_);
      pass.a = a.data;
      pass.a_stride = a.row_stride;
    }
    if (method == Method::Dots) {
      by_dots(pass, product.b.from(at, 0));
    } else if (method == Method::Streams) {
      by_streams(pass, product.b.from(at, 0));
    } else {
      by_tiles(pass, product, at, method);
    }
    pass.c = out.data;
    pass.c_stride = out.row_stride;
    pass.beta = 1;
  }
  if (!is_direct) copy_matrix(product.out, out, rows, columns);
}

void BlockMultiplier::by_tiles(DenseProduct pass, const MatrixProduct& product, int64_t first,
                               Method method) {
  const bool is_packed = method == Method::Packed;
  const Matrix& b = is_packed ? product.panels : product.b;
  const ScalarType dtype = product_dtype(b.dtype);
  const int64_t width = panel_columns(dtype);
  const int64_t panel_stride = is_packed ? b.column_stride * width : width;
  const TileLoop& reader = loop_for(kTiles, b.dtype);
  pass.is_padded = method != Method::InPlace;
  if (!needs_blocks(product, method)) {
    return reader.multiply(part_of(pass, 0, pass.columns, b.from(first, 0), panel_stride));
  }
  const bool can_read = reader.multiply != nullptr && (is_packed || b.column_stride == 1);
  const bool packs = !is_packed || !can_read || (b.dtype != dtype && pass.rows > kMostRowsToWiden);
  const int64_t panels = std::max(block_bytes(method) / (pass.depth * kPanelBytes), kTilePanels);
  const int64_t step =
      even_part(pass.columns, panels / kTilePanels * kTilePanels * width, kTilePanels * width);
  // A spare row keeps the panels from falling into the same cache sets.
  const int64_t pitch = (pass.depth + 1) * width;
  for (int64_t begin = 0; begin < pass.columns; begin += step) {
    const int64_t count = std::min(step, pass.columns - begin);
    DenseProduct block = part_of(pass, begin, count, b.from(first, begin), panel_stride);
    // After the last block of all, this thread most likely takes the packed panels to its right.
    const bool is_last_pass = first + pass.depth == product.depth;
    const bool wraps = begin + count == pass.columns;
    if (pass.rows <= kMostRowsToPrefetch && (is_packed || !wraps || !is_last_pass)) {
      const int64_t row = !wraps ? first : is_last_pass ? 0 : first + pass.depth;
      const int64_t column = wraps && !is_last_pass ? 0 : round_up(begin + count, width);
      const int64_t columns = std::min(step, pass.columns - (wraps ? 0 : column));
      block.next = memory_of(b.from(row, column), is_packed,
                             std::min(pass.depth, product.depth - row), columns);
    }
    if (!packs) {
      reader.multiply(block);
      continue;
    }
    const Matrix packed = b_.matrix(ceil_div(count, width), pitch, dtype);
    if (can_read) {
      reader.pack(block, packed.data, pitch);
    } else {
      pack_by_copies(pass, b.from(first, begin), is_packed, count, packed);
    }
    block.b = packed.data;
    block.b_stride = width;
    block.panel_stride = pitch;
    loop_for(kTiles, dtype).multiply(block);
  }
}

void BlockMultiplier::pack_by_copies(const DenseProduct& pass, const Matrix& b, bool is_panels,
                                     int64_t columns, const Matrix& packed) {
  constexpr int64_t kStripRows = 8;
  const ScalarType dtype = packed.dtype;
  const int64_t width = panel_columns(dtype);
  const bool has_long_columns = runs_down(b) && pass.depth > kStripRows;
  if (is_panels || has_long_columns) {
    for (int64_t column = 0; column < columns; column += width) {
      Matrix panel = b.from(0, column);
      if (is_panels) panel.column_stride = 1;
      copy_matrix({packed.from(column / width, 0).data, dtype, width, 1}, panel, pass.depth,
                  std::min(width, columns - column));
    }
    return;
  }
  // A panel would be only short runs of memory, so a few whole rows are made dense first.
  for (int64_t row = 0; row < pass.depth; row += kStripRows) {
    const int64_t rows = std::min(kStripRows, pass.depth - row);
    const Matrix dense = strip_.matrix(rows, columns, dtype);
    copy_matrix(dense, b.from(row, 0), rows, columns);
    DenseProduct strip = part_of(pass, 0, columns, dense, width);
    strip.depth = rows;
    loop_for(kTiles, dtype).pack(strip, packed.data + row * kPanelBytes, packed.row_stride);
  }
}

void BlockMultiplier::by_streams(const DenseProduct& pass, const Matrix& b) {
  const ScalarType dtype = product_dtype(b.dtype);
  const int64_t width = panel_columns(dtype);
  // The sums stay in the L1 cache, unless that would cut the rows of `b` to under a page.
  const int64_t bytes = std::max(kCachedBytes / pass.rows, kPageBytes);
  const int64_t step = even_part(pass.columns, round_up(bytes / item_size(dtype), width), width);
  const Matrix sums = b_.matrix(pass.rows, round_up(std::min(step, pass.columns), width), dtype);
  for (int64_t begin = 0; begin < pass.columns; begin += step) {
    const int64_t count = std::min(step, pass.columns - begin);
    loop_for(kThin, b.dtype).streams(part_of(pass, begin, count, b.from(0, begin), 0), sums.data);
  }
}

void BlockMultiplier::by_dots(const DenseProduct& pass, const Matrix& b) {
  const Matrix lines = b.transposed();
  const ScalarType dtype = is_readable(b.dtype) ? b.dtype : product_dtype(b.dtype);
  const int64_t step = has_dense_rows(lines, pass.depth, dtype)
                           ? pass.columns
                           : std::max<int64_t>(kCachedBytes / 4 / pass.depth, kStreams);
  for (int64_t begin = 0; begin < pass.columns; begin += step) {
    const int64_t count = std::min(step, pass.columns - begin);
    const Matrix ready = with_dense_rows(lines.from(begin, 0), count, pass.depth, dtype, b_);
    loop_for(kThin, dtype).dots(part_of(pass, begin, count, ready, 0));
  }
}

}  // namespace oploom::cpu
