// Reduces over any set of dims in one pass. The outputs are cut into tiles, whose states stay in
// the L1 cache while the input streams past in the order of memory. When there are few tiles, the
// reduced range is cut into parts as well. Every cut depends on the shape alone, so the bits of a
// result do not depend on the threads.

#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>

#include "kernels/cpu/drivers.h"
#include "kernels/cpu/tile/accumulation.h"
#include "kernels/cpu/tile/tiling.h"
#include "kernels/meta/kinds.h"
#include "kernels/plan/accumulation_plan.h"

namespace oploom::cpu {
namespace {

constexpr int64_t kEnoughTasks = 64;
// A part must be long enough that merging its states costs little beside computing them.
constexpr int64_t kShortestPart = 64;
// Below these, a row does not pay for folding a register, and columns do not fill one.
constexpr int64_t kShortestRow = 24;
constexpr int64_t kFewestColumns = 8;
// Narrower rows that lie end to end are read this many at a time, as one.
constexpr int64_t kJoinedRows = 64;

/// Whether `inner` is the finer of the two in the input's memory.
bool is_finer(const LoopDim& inner, const LoopDim& outer) {
  if (inner.size == 1 || outer.size == 1) return outer.size == 1;
  if (inner.stride[0] == 0 || outer.stride[0] == 0) return outer.stride[0] == 0;
  return std::abs(inner.stride[0]) < std::abs(outer.stride[0]);
}

/// Takes out the reduced loops along which the input stands still, and returns their trips.
int64_t remove_repeats(LoopNest& steps) {
  int64_t repeats = 1;
  for (LoopDim& loop : steps) {
    if (loop.stride[0] == 0 && loop.size > 1) repeats *= std::exchange(loop.size, 1);
  }
  if (repeats > 1) merge_loops(steps);
  return repeats;
}

class Reduction {
 public:
  Reduction(AccumulationPlan& plan, const ReductionLoop& loop)
      : plan_(plan),
        loop_(loop),
        repeats_(loop.indexed ? 1 : remove_repeats(plan.steps)),
        count_(trip_count(plan.steps)),
        joins_rows_(can_join_rows(plan, loop)),
        along_rows_(!joins_rows_ && choose_direction(plan, loop)),
        direct_(needs_no_cast(plan.input, loop.input) &&
                (along_rows_ ? plan.steps : plan.lanes)[0].stride[0] == 1),
        grid_(plan.lanes, choose_tile()),
        streamed_(plan.steps),
        rest_(plan.steps) {
    split_into_streams();
  }

  void run() const {
    const int64_t tile_work = grid_.shape().count() * count_;
    // A power of two is shared evenly by the usual numbers of threads.
    const auto grains = static_cast<int64_t>(std::bit_ceil<uint64_t>(tile_work / kGrainElements));
    const int64_t parts =
        std::min({ceil_div(kEnoughTasks, grid_.count()), grains, count_ / kShortestPart});
    if (parts > 1) return run_in_parts(parts);
    grid_.visit_in_parallel(count_ + 1, [&](const int64_t* offsets, TileShape shape) {
      TileStates states;
      accumulate(states.get(), offsets[0], shape, 0, 1);
      write(states.get(), offsets, shape);
    });
  }

 private:
  static bool can_join_rows(const AccumulationPlan& plan, const ReductionLoop& loop) {
    const LoopDim& lane = plan.lanes[0];
    const LoopDim& step = plan.steps[0];
    return !loop.indexed && lane.size > 1 && lane.size < kFewestColumns &&
           step.size >= 16 * kJoinedRows && step.stride[0] == lane.size * lane.stride[0];
  }

  /// Whether the vectors run along the reduced loop, rather than across the outputs.
  static bool choose_direction(AccumulationPlan& plan, const ReductionLoop& loop) {
    const auto pays = [&] {
      const LoopDim& step = plan.steps[0];
      const LoopDim& lane = plan.lanes[0];
      return step.size >= kShortestRow && (lane.size < kFewestColumns || is_finer(step, lane));
    };
    if (!pays() && plan.lanes[0].size < kFewestColumns) {
      // Both innermost loops are tiny, so a longer one has to fill the registers.
      if (!loop.indexed) prefer_long_loop(plan.steps, 0, kShortestRow);
      if (!pays()) prefer_long_loop(plan.lanes, 0, kFewestColumns);
    }
    return pays();
  }

  TileShape choose_tile() const {
    const LoopNest& lanes = plan_.lanes;
    int64_t limit = direct_ ? kTileElements : kTileElements / 8;
    if (is_finer(plan_.steps[0], lanes[0])) {
      // Each output has its own run of memory, so narrow tiles lose nothing and spread better.
      const int64_t per_output = std::max<int64_t>(along_rows_ ? plan_.steps[0].size : count_, 1);
      limit = std::min(limit, round_up(ceil_div(kGrainElements, per_output), 16));
      if (!direct_ && !along_rows_) {
        limit = std::clamp<int64_t>(kTileElements / per_output / 16 * 16, 64, kTileElements);
      }
    }
    const int64_t columns = even_piece(lanes[0].size, limit);
    // A second loop over outputs joins the tile if memory has it before the next reduced one.
    const bool stacks = lanes.size() > 1 && columns == lanes[0].size &&
                        (plan_.steps.size() == 1 || is_finer(lanes[1], plan_.steps[1]));
    const int64_t row_work = columns * std::max<int64_t>(plan_.steps[0].size, 1);
    const int64_t rows = std::min(kTileElements / columns, ceil_div(2 * kGrainElements, row_work));
    return {stacks ? rows : 1, columns};
  }

  /// Cuts the outermost reduced loop into kStreams equal blocks and a rest: see Note [Streams].
  void split_into_streams() {
    const LoopDim outer = plan_.steps.back();
    const int64_t block = outer.size / kStreams;
    const bool far_apart = std::abs(block * outer.stride[0]) * item_size(loop_.input) >= kPageBytes;
    // Without streams, a lone row would wait on the latency of every step.
    const bool lone_row = along_rows_ && plan_.lanes[0].size < kStreams && outer.stride[0] != 0;
    const bool in_order = loop_.indexed && !along_rows_;
    streamed_.back().size = direct_ && !in_order && (far_apart || lone_row) ? block : 0;
    rest_.back().size -= kStreams * streamed_.back().size;
    stream_gap_ = streamed_.back().size * outer.stride[0];
  }

  void run_in_parts(int64_t parts) const {
    const int64_t lanes = round_up(grid_.shape().count(), kMaxVectorBytes / loop_.member_bytes);
    const ScratchStates partials(loop_, grid_.count() * parts * lanes);
    const auto states_of = [&](int64_t task) {
      return from_lane(partials.get(), task * lanes, loop_);
    };
    std::atomic<uint64_t> settled_tiles = 0;
    static_assert(kEnoughTasks <= 64);
    parallel_for(grid_.count() * parts, 1, [&](int64_t begin, int64_t end) {
      for (int64_t task = begin; task < end; ++task) {
        const uint64_t tile_bit = uint64_t{1} << task / parts;
        grid_.visit(task / parts, task / parts + 1, [&](const int64_t* offsets, TileShape shape) {
          // Not in place, where threads would prefetch each other's lines at every step.
          TileStates own;
          if ((settled_tiles.load(std::memory_order_relaxed) & tile_bit) != 0) {
            return loop_.reset(states_of(task), shape.count());
          }
          accumulate(own.get(), offsets[0], shape, task % parts, parts);
          if (is_settled(own.get(), shape.count())) settled_tiles |= tile_bit;
          for (int k = 0; k < loop_.members; ++k) {
            std::memcpy(states_of(task).data + k * states_of(task).pitch,
                        own.get().data + k * own.get().pitch, shape.count() * loop_.member_bytes);
          }
        });
      }
    });
    int64_t task = 0;
    grid_.visit(0, grid_.count(), [&](const int64_t* offsets, TileShape shape) {
      const States total = states_of(task++);
      for (; task % parts != 0; ++task) loop_.merge(total, states_of(task), shape.count());
      write(total, offsets, shape);
    });
  }

  /// Whether neither value of a bool would change these states, as after `any` has met a true one.
  bool is_settled(States states, int64_t lanes) const {
    constexpr int64_t kMostLanes = 64;
    if (loop_.input != kBool || loop_.indexed || loop_.members > 1 || lanes > kMostLanes)
      return false;
    TileStates next;
    std::memcpy(next.get().data, states.data, lanes * loop_.member_bytes);
    return std::ranges::all_of(std::array{false, true}, [&](bool value) {
      std::array<bool, kMostLanes> row;
      row.fill(value);
      loop_.columns(next.get(), {row.data(), 0, 1, lanes}, 0, plan_.parameter);
      return std::memcmp(next.get().data, states.data, lanes * loop_.member_bytes) == 0;
    });
  }

  /// Computes a tile's states over one of `parts` equal parts of the reduced positions.
  void accumulate(States states, int64_t offset, TileShape shape, int64_t part,
                  int64_t parts) const {
    loop_.reset(states, shape.count());
    const auto walk = [&](const LoopNest& nest, int64_t base, int64_t first_index, int64_t gap) {
      const int64_t count = trip_count(nest);
      const int64_t share =
          parts == 1 ? count : round_up(ceil_div(count, parts), nest.size() == 1 ? 16 : 1);
      int64_t begin = part * share;
      const int64_t end = std::min(begin + share, count);
      if (begin >= end) return;
      for (Cursor at(nest, begin); begin < end;) {
        const int64_t run = std::min(nest[0].size - at.index(0), end - begin);
        for (int64_t row = 0; row < shape.rows; ++row) {
          const int64_t start = base + at.offsets()[0] + row * grid_.row().stride[0];
          const States own = from_lane(states, row * shape.columns, loop_);
          const int64_t done = joins_rows_ ? step_joined(own, start, {shape.columns, run}, gap) : 0;
          if (done == run) continue;
          step_through(own, start + done * nest[0].stride[0], {shape.columns, run - done},
                       nest[0].stride[0], {first_index + begin, gap, gap != 0 ? count : 0});
        }
        at.advance(run);
        begin += run;
      }
    };
    walk(streamed_, offset, 0, stream_gap_);
    walk(rest_, offset + kStreams * stream_gap_, kStreams * trip_count(streamed_), 0);
  }

  /// The index of a run's first step, and the gaps between its streams: see DenseRows.
  struct Streams {
    int64_t index;
    int64_t gap;
    int64_t index_gap;
  };

  /// Takes as many steps as make whole joined rows, and returns their number.
  [[gnu::noinline]] int64_t step_joined(States states, int64_t offset, Batch all,
                                        int64_t stream_gap) const {
    const Batch joined{all.lanes * kJoinedRows, all.steps / kJoinedRows};
    if (joined.steps == 0) return 0;
    TileStates wide;
    loop_.reset(wide.get(), joined.lanes);
    step_through(wide.get(), offset, joined, plan_.steps[0].stride[0] * kJoinedRows,
                 {0, stream_gap, 0});
    for (int64_t half = joined.lanes / 2; half >= all.lanes; half /= 2) {
      loop_.merge(wide.get(), from_lane(wide.get(), half, loop_), half);
    }
    loop_.merge(states, wide.get(), all.lanes);
    return joined.steps * kJoinedRows;
  }

  /// Steps neighbouring outputs through a run of the innermost reduced loop.
  void step_through(States states, int64_t offset, Batch all, int64_t step_stride,
                    Streams streams) const {
    const auto [index, stream_gap, index_gap] = streams;
    const int64_t lane_stride = grid_.column().stride[0];
    const auto sweep = along_rows_ ? loop_.rows : loop_.columns;
    const TileShape strides = oriented(along_rows_, lane_stride, step_stride);
    if (direct_) {
      const TileShape shape = oriented(along_rows_, all.lanes, all.steps);
      const std::byte* data = plan_.input.data + offset * item_size(loop_.input);
      return sweep(states, {data, strides.rows, shape.rows, shape.columns, stream_gap, index_gap},
                   index, plan_.parameter);
    }
    TileBuffer buffer;
    const Batch batch = batch_for_buffer(all.lanes, all.steps, along_rows_);
    for (int64_t lane = 0; lane < all.lanes; lane += batch.lanes) {
      for (int64_t step = 0; step < all.steps; step += batch.steps) {
        const TileShape shape = oriented(along_rows_, std::min(batch.lanes, all.lanes - lane),
                                         std::min(batch.steps, all.steps - step));
        const int64_t start = offset + lane * lane_stride + step * step_stride;
        transfer(dense_tile(buffer, loop_.input, shape),
                 tile_of(plan_.input, start, strides.rows, strides.columns), shape,
                 plan_.input.via);
        DenseRows rows{buffer.data, shape.columns, shape.rows, shape.columns};
        if (along_rows_ && plan_.lanes[0].size < kStreams && rows.length % kStreams == 0) {
          rows.length = rows.stream_gap = rows.index_gap = rows.length / kStreams;
        }
        sweep(from_lane(states, lane, loop_), rows, index + step, plan_.parameter);
      }
    }
  }

  /// Merges the states with themselves, doubling them for each bit of `repeats_`.
  [[gnu::noinline]] void repeat(States states, int64_t lanes) const {
    TileStates once;
    loop_.reset(once.get(), lanes);
    loop_.merge(once.get(), states, lanes);
    for (auto bit = std::bit_floor<uint64_t>(repeats_) >> 1; bit != 0; bit >>= 1) {
      loop_.merge(states, states, lanes);
      if ((repeats_ & bit) != 0) loop_.merge(states, once.get(), lanes);
    }
  }

  void write(States states, const int64_t* offsets, TileShape shape) const {
    if (repeats_ > 1) repeat(states, shape.count());
    const OffStack<std::array<TileBuffer, kMaxReducerResults>> memory;
    auto& buffers = *memory;
    void* const results[] = {buffers[0].data, buffers[1].data};
    loop_.finish(states, shape.count(), count_ * repeats_, plan_.parameter, results);
    for (int k = 0; k < plan_.results; ++k) {
      transfer(grid_.tile(plan_.outputs[k], 1 + k, offsets),
               dense_tile(buffers[k], loop_.results[k], shape), shape, loop_.results[k]);
    }
  }

  const AccumulationPlan& plan_;
  const ReductionLoop& loop_;
  /// How often each of the `count_` reduced elements occurs.
  int64_t repeats_;
  int64_t count_;
  bool joins_rows_;
  bool along_rows_;
  /// The loop can read the input where it lies.
  bool direct_;
  TileGrid grid_;
  /// The reduced loops of the first stream, and of what the streams leave over.
  LoopNest streamed_;
  LoopNest rest_;
  int64_t stream_gap_ = 0;
};

void reduce(const Call& call) {
  const ReductionLoop* const* loops = loops_of<ReductionLoops>(call.op).by_dtype;
  // A loop for bools gives the same integers as one for int64, and may not need to widen them.
  const bool of_bools = call.common == kInt64 && call.args[0].tensor().dtype() == kBool;
  const ReductionLoop* for_bools = of_bools ? loops[static_cast<int>(kBool)] : nullptr;
  const ReductionLoop& general = *(for_bools ? for_bools : loops[static_cast<int>(call.common)]);
  AccumulationPlan plan = plan_reduction(call, general.indexed);
  const ReductionLoop& loop = general.choose ? *general.choose(plan.parameter.value) : general;
  if (plan.input.via == loop.input) plan.input.via = plan.input.dtype;
  Reduction(plan, loop).run();
}

/// Where the input is expanded along dims that stay, reduces one slice and repeats its results.
[[gnu::noinline]] void reduce_expanded(const Call& call, DimSet expanded, DimSet reduced) {
  const Tensor& self = call.args[0].tensor();
  Dims sizes(self.sizes());
  for (int64_t d = 0; d < self.dim(); ++d) sizes[d] = has_dim(expanded, d) ? 1 : sizes[d];
  const Tensor slice = strided_view(self, sizes, self.strides());
  Arg args[kMaxArguments] = {slice};
  std::copy_n(call.args + 1, call.op.params.size() - 1, args + 1);
  Call narrow(call.op, args);
  narrow.common = call.common;
  Tensor results[kMaxReducerResults];
  const Dims kept = reduced_sizes(sizes, reduced, call.outs[0]->dim() == self.dim());
  for (size_t k = 0; k < call.op.results.size(); ++k) {
    results[k] = Context(kCPU).temporary(kept, call.outs[k]->dtype());
    narrow.outs[k] = &results[k];
  }
  reduce(narrow);
  for (size_t k = 0; k < call.op.results.size(); ++k) copy_elements(*call.outs[k], results[k]);
}

}  // namespace

void run_reduction(Call& call) {
  const Tensor& self = call.args[0].tensor();
  if (self.is_contiguous()) return reduce(call);
  const DimSet reduced = meta::dims_to_reduce(call);
  DimSet expanded = 0;
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (self.strides()[d] == 0 && self.sizes()[d] > 1) expanded |= (DimSet{1} << d) & ~reduced;
  }
  expanded == 0 ? reduce(call) : reduce_expanded(call, expanded, reduced);
}

}  // namespace oploom::cpu
