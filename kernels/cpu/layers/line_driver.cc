// Feeds the lines of a LinePlan to an op's loops, in dense blocks of the compute type.

#include <algorithm>
#include <cstdlib>

#include "core/parallel.h"
#include "kernels/cpu/layers/layers.h"
#include "kernels/cpu/tile/matrix_staging.h"

namespace oploom::cpu {
namespace {

constexpr int64_t kMostBlockLines = 256;
/// How many lines of float32 share each cache line, where lines interleave.
constexpr int64_t kLinesPerCacheLine = 16;

/// A block is `columns` elements from each of `lines` neighbouring lines.
struct Blocking {
  int64_t lines;
  int64_t columns;
  /// The blocks along a line.
  int64_t chunks = 1;
  /// Whether the loop gets the block transposed, for down_columns.
  bool upright = false;
};

/// It depends on the shape and the strides, and never on the thread count.
Blocking choose_blocking(const LinePlan& plan, const LineLoop& loop) {
  constexpr int64_t kChunkElements = 8192;
  constexpr int64_t kBlockElements = 4096;
  constexpr int64_t kLong = int64_t{1} << 18;
  constexpr int64_t kShort = 16;
  constexpr int64_t kEnoughTasks = 64;
  const int64_t inner = plan.lines[0].size;
  const bool dense = plan.input.column_stride == 1 && plan.out.column_stride == 1;
  // Threads share a few long lines in chunks. Shorter lines gain more from staying in the cache.
  const int64_t together = dense ? 1 : std::min(inner, kLinesPerCacheLine);
  if (loop.summarise != nullptr && together * plan.length >= kLong &&
      trip_count(plan.lines) / inner * ceil_div(inner, together) < kEnoughTasks) {
    const int64_t columns = kChunkElements / together / 16 * 16;
    return {together, columns, ceil_div(plan.length, columns)};
  }
  // A register takes one element from each of several lines if they are short or interleaved.
  const int64_t gap = std::abs(plan.input.row_stride);
  const bool interleaved = gap != 0 && gap < std::abs(plan.input.column_stride);
  const bool upright =
      loop.down_columns != nullptr && inner >= kShort / 2 && (plan.length < kShort || interleaved);
  const int64_t step = dense && !upright ? 1 : kLinesPerCacheLine;
  const int64_t lines = std::max(kBlockElements / plan.length / step * step, step);
  return {std::min({inner, kMostBlockLines, lines}), plan.length, 1, upright};
}

struct BlockPlace {
  /// The block's first line: its position in the plan's loops, and its LinePlan::kNumber.
  int64_t line;
  int64_t number;
  int64_t chunk;
  /// The block's rows of LineArguments::paired, dense and of the loop's type.
  Matrix paired;
};

/// Calls `body(block, place)` in parallel. Unless the pass `writes`, the block has only its input.
template <class Body>
void for_each_block(const Context& context, const LinePlan& plan, const Blocking& blocking,
                    bool writes, const Tensor* paired, const Body& body) {
  const ScalarType dtype = compute_dtype(plan.out.dtype);
  const LoopDim& inner = plan.lines[0];
  const int64_t per_loop = ceil_div(inner.size, blocking.lines);
  const int64_t blocks = trip_count(plan.lines) / inner.size * per_loop * blocking.chunks;
  const int64_t grain = grain_for(2 * blocking.lines * blocking.columns);
  parallel_for(blocks, grain, [&](int64_t begin, int64_t end) {
    ScratchMatrix scratch(context);
    ScratchMatrix paired_rows(context);
    for (int64_t index = begin; index < end; ++index) {
      const int64_t chunk = index % blocking.chunks;
      const int64_t outer = index / blocking.chunks / per_loop;
      const int64_t first = index / blocking.chunks % per_loop * blocking.lines;
      const int64_t column = chunk * blocking.columns;
      const NestOffsets offsets = offsets_at(plan.lines, outer, 1);
      Matrix input = plan.input.shifted(offsets[LinePlan::kInput]).from(first, column);
      Matrix out = plan.out.shifted(offsets[LinePlan::kOut]).from(first, column);
      int64_t rows = std::min(blocking.lines, inner.size - first);
      int64_t columns = std::min(blocking.columns, plan.length - column);
      if (blocking.upright) {
        input = input.transposed();
        out = out.transposed();
        std::swap(rows, columns);
      }
      // Long columns are copied together, since their rows may all fall in a few cache sets.
      const bool scattered = blocking.upright && rows > kLinesPerCacheLine && per_loop > 1;
      const bool stages_input = scattered || !has_dense_rows(input, columns, dtype);
      const bool stages = writes ? scattered || !has_dense_rows(out, columns, dtype) : stages_input;
      const Matrix to = stages ? scratch.matrix(rows, columns, dtype) : out;
      if (stages_input) {
        copy_matrix(to, input, rows, columns);
        input = to;
      }
      const int64_t number = offsets[LinePlan::kNumber] + first * inner.stride[LinePlan::kNumber];
      BlockPlace place{outer * inner.size + first, number, chunk, {}};
      if (paired != nullptr) {
        const Matrix all{paired->data_ptr(), paired->dtype(), out.row_stride, out.column_stride};
        place.paired = with_dense_rows(all.shifted(offsets[LinePlan::kOut]).from(first, column),
                                       rows, columns, dtype, paired_rows);
      }
      body(LineBlock{input.data, input.row_stride, to.data, to.row_stride, rows, columns}, place);
      if (writes && stages) copy_matrix(out, to, rows, columns);
    }
  });
}

/// Element `line * blocking.chunks` is the summary of that whole line.
Scratch<LineSummary> summarise_lines(const Context& context, const LinePlan& plan,
                                     const Blocking& blocking, const LineLoop& loop) {
  const int64_t count = trip_count(plan.lines) * blocking.chunks;
  auto summaries = context.scratch<LineSummary>(count);
  const auto summarise = [&](const LineBlock& block, const BlockPlace& place) {
    for (int64_t row = 0; row < block.rows; ++row) {
      summaries[(place.line + row) * blocking.chunks + place.chunk] = loop.summarise(block, row);
    }
  };
  for_each_block(context, plan, blocking, false, nullptr, summarise);
  for (int64_t i = 0; i < count; i += blocking.chunks) {
    summaries[i] = loop.merge(&summaries[i], blocking.chunks);
  }
  return summaries;
}

/// The elements of a weight or a bias, dense and of that dtype. `copy` holds them if need be.
const std::byte* dense_parameter(const Context& context, const Tensor* parameter, ScalarType dtype,
                                 std::optional<Tensor>& copy) {
  if (parameter == nullptr) return nullptr;
  if (parameter->dtype() == dtype && parameter->is_contiguous()) return parameter->data_ptr();
  copy = context.temporary(parameter->sizes(), dtype);
  copy_elements(*copy, *parameter);
  return copy->data_ptr();
}

}  // namespace

void run_lines(const Context& context, const LineKernel& kernel, const LinePlan& plan,
               const LineArguments& arguments) {
  const ScalarType dtype = compute_dtype(plan.out.dtype);
  const LineLoops& loops = at_current_level(kernel.levels);
  const LineLoop& loop = dtype == kFloat64 ? loops.float64 : loops.float32;
  const Blocking blocking = choose_blocking(plan, loop);
  std::optional<Tensor> copies[2];
  const std::byte* weight = dense_parameter(context, arguments.weight, dtype, copies[0]);
  const std::byte* bias = dense_parameter(context, arguments.bias, dtype, copies[1]);
  Scratch<LineSummary> summaries;
  if (blocking.chunks > 1) summaries = summarise_lines(context, plan, blocking, loop);

  const auto write = [&](const LineBlock& block, const BlockPlace& place) {
    if (blocking.upright) return loop.down_columns(block);
    double statistics[2][kMostBlockLines];
    const int64_t skipped = place.chunk * blocking.columns * item_size(dtype);
    const LineParameters parameters{arguments.scalar,
                                    weight != nullptr ? weight + skipped : nullptr,
                                    bias != nullptr ? bias + skipped : nullptr,
                                    {statistics[0], statistics[1]},
                                    place.paired.data,
                                    place.paired.row_stride};
    if (blocking.chunks == 1) {
      loop.along_rows(block, parameters);
    } else {
      for (int64_t row = 0; row < block.rows; ++row) {
        loop.finish(block, row, summaries[(place.line + row) * blocking.chunks], parameters);
      }
    }
    for (int k = 0; k < 2; ++k) {
      const Tensor* result = arguments.statistics[k];
      if (result == nullptr || place.chunk > 0) continue;
      const Matrix to{result->data_ptr(), result->dtype(), 0,
                      plan.lines[0].stride[LinePlan::kNumber]};
      copy_matrix(to.shifted(place.number),
                  {reinterpret_cast<std::byte*>(statistics[k]), kFloat64, 0, 1}, 1, block.rows);
    }
  };
  for_each_block(context, plan, blocking, true, arguments.paired, write);
}

}  // namespace oploom::cpu
