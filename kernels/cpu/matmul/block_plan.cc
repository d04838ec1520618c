#include "kernels/cpu/matmul/block_plan.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "oploom/settings.h"

namespace oploom::cpu {
namespace {

/// Reading or writing an element takes as long as this many multiply-adds.
constexpr int64_t kProductsPerAccess = 8;
/// Blocks of this cost are worth cutting finer than the threads, in case one of those is slow.
constexpr int64_t kLongBlock = int64_t{1} << 22;
constexpr int64_t kMostBlocksPerThread = 8;
/// Past this depth, a float32 sum of chunks would lose its fifth digit.
constexpr int64_t kDeepestSum = 16384;
/// Each part of the depth has its own copy of a block.
constexpr int64_t kMostSplitElements = 16384;

bool is_faster_transposed(const MatrixProduct& product) {
  if (product.panels.data != nullptr) return false;
  if (product.columns == 1) return product.rows > 1;
  // Few columns would leave most lanes of a tile empty.
  if (product.columns < kFewRows && product.rows > kFewRows) {
    return runs_down(product.a) || product.depth >= 2 * kShortestDot;
  }
  // Then it is the small `a` that is packed, and the columns of `b` are read where they lie. Each
  // element of the result is copied, which only a deep product repays.
  return runs_down(product.b) && product.rows > kFewRows && product.rows <= 256 &&
         product.columns >= 2 * product.rows && product.depth >= 2 * product.rows &&
         product.b.dtype == product_dtype(product.b.dtype);
}

/// Whole tiles, unless the product waits for memory. Even shares then matter more.
int64_t column_step_for(const MatrixProduct& product, Method method) {
  const bool is_thin = method == Method::Packed && product.rows <= 2;
  const int64_t panels = method == Method::Quantized || is_thin ? 2 : 4;
  return panel_columns(product.a.dtype) * (simd_level() == SimdLevel::Avx512 ? panels : 1);
}

/// Where part `index` of `parts` starts.
int64_t start_of(int64_t index, int64_t parts, int64_t length, int64_t step) {
  const int64_t steps = ceil_div(length, step);
  return std::min(length, (steps / parts * index + std::min(index, steps % parts)) * step);
}

}  // namespace

double cost_of(const MatrixProduct& product) {
  const auto rows = static_cast<double>(product.rows);
  const auto columns = static_cast<double>(product.columns);
  const auto depth = static_cast<double>(product.depth);
  return rows * columns * depth + kProductsPerAccess * ((rows + columns) * depth + rows * columns);
}

bool transpose_if_faster(MatmulPlan& plan) {
  using enum MatrixProduct::Slot;
  MatrixProduct& product = plan.first;
  const bool transposes = is_faster_transposed(product);
  if (transposes) {
    std::swap(product.rows, product.columns);
    product.a = std::exchange(product.b, product.a.transposed()).transposed();
    product.c = product.c.transposed();
    product.out = product.out.transposed();
    for (LoopDim& loop : plan.batch) std::swap(loop.stride[kA], loop.stride[kB]);
  }
  // A lone column has no stride of its own. This one says that the depth is the inner dim.
  if (product.columns == 1) product.b.column_stride = std::abs(product.b.row_stride) + 1;
  return transposes;
}

int64_t depth_part(const MatmulPlan& plan) {
  const MatrixProduct& whole = plan.first;
  if (!is_floating(whole.out.dtype) || whole.weight_bits > 0) return 0;
  if (whole.depth > kDeepestSum) return kDeepestSum / 4;
  if (plan.batch[0].size > 1 || cost_of(whole) < 2.0 * kGrainProducts) return 0;
  const auto fits = [&](int64_t rows, int64_t elements) {
    return whole.rows <= rows && whole.columns <= elements / whole.rows;
  };
  const auto part_of_at_least = [&](int64_t least) {
    return whole.depth >= 2 * least ? std::max(least, round_up(whole.depth / 4, kChunkDepth)) : 0;
  };
  const Method method = method_for(whole);
  // Whole rows of `b` come from memory up to twice as fast as parts of rows.
  if (method == Method::Streams && fits(2, kMostSplitElements))
    return part_of_at_least(kChunkDepth);
  // A small result has too few blocks for the threads.
  const bool has_blocks =
      method == Method::Packed || (method == Method::Dots && whole.columns >= 32);
  return fits(32, 1024) && !has_blocks ? part_of_at_least(2 * kChunkDepth) : 0;
}

BlockPlan::BlockPlan(const MatmulPlan& plan, Method method, bool splits_depth)
    : plan_(plan),
      row_step_(method == Method::Dots ? plan.first.rows : kTileRows),
      column_step_(column_step_for(plan.first, method)),
      batch_(trip_count(plan.batch)) {
  const MatrixProduct& whole = plan.first;
  const ScalarType dtype = product_dtype(whole.a.dtype);
  // A block's rows of `a` and of the result should stay in the caches from one pass to the next.
  // Packing on the way needs taller blocks to repay it, unless `a` or the result is copied too.
  const bool copies = !has_dense_rows(whole.a, whole.depth, dtype) ||
                      !has_dense_rows(whole.out, whole.columns, dtype);
  const bool is_tall = method == Method::Packing && !splits_depth;
  const int64_t most_rows = !is_tall ? 192 : copies ? 768 : 2048;
  down_ = ceil_div(whole.rows, most_rows);
  const int64_t most_elements = splits_depth ? kMostSplitElements : is_tall ? 1 << 20 : 1 << 17;
  const int64_t most_columns = most_elements / ceil_div(whole.rows, down_);
  across_ = ceil_div(whole.columns, round_up(most_columns, column_step_));
  if (!splits_depth) split_for_threads(method);
}

void BlockPlan::split_for_threads(Method method) {
  const MatrixProduct& whole = plan_.first;
  const double cost = cost_of(whole) * static_cast<double>(batch_);
  const auto threads =
      static_cast<int64_t>(std::clamp<double>(cost / kGrainProducts, 1, get_num_threads()));
  // Smaller blocks would reread or repack their operands too often.
  const int64_t least_columns = 8 * panel_columns(whole.a.dtype);
  const bool packs = method == Method::Packing;
  const int64_t most_blocks = batch_ * std::max<int64_t>(whole.rows / (packs ? 512 : 64), 1) *
                              std::max<int64_t>(whole.columns / least_columns / (packs ? 2 : 1), 1);
  const double wanted = std::min<double>(cost / kLongBlock, static_cast<double>(most_blocks));
  const auto per_thread = static_cast<int64_t>(
      std::clamp<double>(wanted / static_cast<double>(threads), 1, kMostBlocksPerThread));
  const auto is_enough = [&] {
    return threads == 1 ||
           (count() >= threads * per_thread && (count() % threads == 0 || count() >= 8 * threads));
  };
  while (!is_enough()) {
    const bool has_rows = down_ < ceil_div(whole.rows, row_step_);
    const bool has_columns = across_ < ceil_div(whole.columns, column_step_);
    if (!has_rows && !has_columns) break;
    // Cutting the rows makes more threads read, and perhaps pack, the same part of `b`.
    const int64_t rows = whole.rows / down_;
    const int64_t columns = whole.columns / across_;
    const bool favours_columns = method != Method::InPlace && columns >= least_columns;
    const bool is_wide = columns * (favours_columns ? 4 : 1) > rows;
    ++(has_columns && (is_wide || !has_rows) ? across_ : down_);
  }
  grain_ = threads == 1 ? count()
                        : static_cast<int64_t>(
                              std::max(1.0, static_cast<double>(count()) * kGrainProducts / cost));
}

BlockPlace BlockPlan::place(int64_t index) const {
  const MatrixProduct& whole = plan_.first;
  const int64_t down = index % down_;
  const int64_t across = index / down_ % across_;
  const int64_t row = start_of(down, down_, whole.rows, row_step_);
  const int64_t column = start_of(across, across_, whole.columns, column_step_);
  return {index / down_ / across_, row, start_of(down + 1, down_, whole.rows, row_step_) - row,
          column, start_of(across + 1, across_, whole.columns, column_step_) - column};
}

MatrixProduct BlockPlan::operator[](int64_t index) const {
  if (down_ * across_ == 1) return plan_.first.shifted(offsets_at(plan_.batch, index));
  const auto [product, row, rows, column, columns] = place(index);
  MatrixProduct block = plan_.first.shifted(offsets_at(plan_.batch, product));
  block.rows = rows;
  block.columns = columns;
  block.out = block.out.from(row, column);
  block.a = block.a.from(row, 0);
  block.b = block.b.from(0, column);
  block.c = block.c.from(row, column);
  block.panels = block.panels.from(0, column);
  return block;
}

}  // namespace oploom::cpu
