#pragma once

// The kernel of a scan. It cuts a run into parts, finds each part's total, carries the state over
// the parts in order, and then steps through each part from the state before it. A part whose total
// cannot be regrouped is stepped through instead of merged.

#include "kernels/cuda/scan/look_back.h"

namespace oploom::cuda {

/// A round of a block's lanes in shared memory. Threads reach device memory interleaved, so that
/// accesses coalesce, and compute on parts of consecutive steps; this turns one into the other.
template <class Word>
struct ScanTile {
  // The padding keeps both ways of walking the tile off a single bank.
  static constexpr int kPartPitch = kAccumulatedItems + 1;

  Word words[kBlockThreads * (kPartPitch + 1)];

  __device__ __forceinline__ Word& at(const BlockShape& shape, int lane, int step) {
    return words[lane * (shape.sharers * kPartPitch | 1) + step +
                 static_cast<unsigned>(step) / kAccumulatedItems];
  }
};

/// Where a lane's segment starts in each operand, and how many steps it has.
struct Segment {
  int64_t offsets[1 + kFirstStep] = {};
  int64_t steps = 0;

  __device__ __forceinline__ Segment(const ScanArguments& args, int64_t lane) {
    if (lane >= args.lanes.trips) return;
    args.nests.locate(args.lanes, lane, offsets);
    const int64_t left = args.length - offsets[kFirstStep];
    steps = left < args.segment_length ? left : args.segment_length;
  }
};

/// Segments wait for earlier ones, so blocks take them in the order in which they start.
__device__ __forceinline__ int64_t place_of_block(const ScanArguments& args) {
  __shared__ unsigned place;
  if (args.segments == 1) return blockIdx.x;
  if (threadIdx.x == 0) place = atomicAdd(args.started_blocks, 1U);
  __syncthreads();
  return place;
}

/// Gives each of the first threads what lies before its segment. The whole block calls it, with the
/// totals of its parts in `parts`, which it spoils. A lane's sharers divide the levels among them.
template <class State>
__device__ __forceinline__ Aggregate<State> look_back(const ScanArguments& args, int64_t first_lane,
                                                      int carried_steps, Parked<State>* parts) {
  __shared__ unsigned restarts[kBlockThreads];
  const BlockShape& shape = args.shape;
  const int carried = static_cast<int>(threadIdx.x);
  const int share = args.levels_per_sharer;
  if (carried_steps > 0) {
    const LookBack<State> segment(args, first_lane + carried);
    Aggregate<State> whole;
    OPLOOM_ROLLED
    for (int part = 0; part * kAccumulatedItems < carried_steps && whole.restart == 0; ++part) {
      whole.append({parts[shape.thread(carried, part)].get()}, segment.end());
    }
    segment.publish_total(whole);
  }
  __syncthreads();

  const int low = shape.sharer() * share;
  if (low < args.levels && first_lane + shape.lane() < args.lanes.trips) {
    const Aggregate<State> found =
        LookBack<State>(args, first_lane + shape.lane())
            .climb(low, low + share < args.levels ? low + share : args.levels);
    parts[threadIdx.x].set(found.total);
    restarts[threadIdx.x] = found.restart;
  }
  __syncthreads();

  Aggregate<State> before;
  if (carried_steps > 0) {
    const LookBack<State> segment(args, first_lane + carried);
    OPLOOM_ROLLED
    for (int sharer = (args.levels - 1) / share; sharer >= 0; --sharer) {
      const int thread = shape.thread(carried, sharer);
      before.append({parts[thread].get(), restarts[thread]},
                    segment.end_of_siblings(sharer * share));
    }
  }
  __syncthreads();
  return before;
}

template <class State, class V, class In>
__global__ void __launch_bounds__(kBlockThreads, kFewestResidentBlocks)
    scan(const __grid_constant__ ScanArguments args) {
  constexpr int kItems = kAccumulatedItems;
  using Raw = typename V::Raw;
  using Word = Unsigned<sizeof(Raw)>;
  __shared__ ScanTile<Word> tile;
  __shared__ Parked<State> parts[kBlockThreads];

  const BlockShape& shape = args.shape;
  const int lane = shape.lane();
  const int sharer = shape.sharer();
  const int round = shape.sharers * kItems;
  const int64_t first_lane = place_of_block(args) * shape.lanes;
  const Segment segment(args, first_lane + lane);
  Word* const part_words = &tile.at(shape, lane, sharer * kItems);
  const auto steps_in_round = [&](int64_t left) {
    return static_cast<int>(left < 0 ? 0 : left < round ? left : round);
  };
  const auto step_part = [&](State& state, int of_lane, int part, int left) {
    OPLOOM_ROLLED
    for (int step = part * kItems; step < (part + 1) * kItems && step < left; ++step) {
      state.step(V::of(from_word<Raw>(tile.at(shape, of_lane, step))));
    }
  };

  // The first threads of the block each carry one lane's state from round to round.
  const int carried = static_cast<int>(threadIdx.x);
  const int64_t carried_steps =
      carried < shape.lanes ? Segment(args, first_lane + carried).steps : 0;
  State running;

  OPLOOM_ROLLED
  for (int64_t done = 0; done < args.segment_length; done += round) {
    const int left = steps_in_round(segment.steps - done);
    const int count = items_before<kItems>(left - sharer, shape.sharers);
    const auto batch = [&](int k) {
      return Batch{segment.offsets[k] + (done + sharer) * args.strides[k],
                   shape.sharers * args.strides[k], count};
    };
    Stored<In> loaded[kItems];
    load_batch<In>(args.input, batch(0), loaded);
    OPLOOM_UNROLLED
    for (int i = 0; i < kItems; ++i) {
      tile.at(shape, lane, sharer + i * shape.sharers) = to_word(V::of(loaded[i]).raw);
    }
    __syncthreads();

    V values[kItems];
    State state;
    OPLOOM_UNROLLED
    for (int i = 0; i < kItems; ++i) {
      values[i] = V::of(from_word<Raw>(part_words[i]));
      if (sharer * kItems + i < left) state.step(values[i]);
    }
    parts[threadIdx.x].set(state);
    __syncthreads();

    const int carried_left = steps_in_round(carried_steps - done);
    if (args.segments > 1) {
      const Aggregate<State> earlier = look_back(args, first_lane, carried_left, parts);
      parts[threadIdx.x].set(state);
      __syncthreads();
      // No barrier may come between this wait and the publishing below, which it may be waiting
      // for.
      if (carried_left > 0)
        running = LookBack<State>(args, first_lane + carried).state_after(earlier);
    }
    OPLOOM_ROLLED
    for (int part = 0; part * kItems < carried_left; ++part) {
      Parked<State>& slot = parts[shape.thread(carried, part)];
      const State total = slot.get();
      slot.set(running);
      if (can_regroup(total)) {
        running.merge(total);
      } else {
        step_part(running, carried, part, carried_left);
      }
    }
    if (args.segments > 1 && carried_left > 0) {
      LookBack<State>(args, first_lane + carried).publish_last_state(running);
    }
    __syncthreads();

    const State before = parts[threadIdx.x].get();
    math::for_each_result(decltype(state.finish()){}, [&]<class R>(R /*type*/, int k) {
      if (k > 0) __syncthreads();
      state = before;
      OPLOOM_UNROLLED
      for (int i = 0; i < kItems; ++i) {
        state.step(values[i]);
        math::for_each_result(state.finish(), [&](auto result, int position) {
          if (position == k) part_words[i] = to_word(result.raw);
        });
      }
      __syncthreads();
      // These are the words that this thread writes first in the next round, so no barrier follows.
      typename R::Raw written[kItems];
      OPLOOM_UNROLLED
      for (int i = 0; i < kItems; ++i) {
        written[i] = from_word<typename R::Raw>(tile.at(shape, lane, sharer + i * shape.sharers));
      }
      store_batch<typename R::Lane>(args.outputs[k], batch(1 + k), written);
    });
  }
}

template <template <class> class Reducer, DTypeSet DTypes>
constexpr ScanKernels scan_kernels() {
  ScanKernels kernels{};
  for_each_dtype([&]<class T>() {
    if constexpr (contains(DTypes, dtype_of<T>())) {
      using V = VecFor<Reducer, T>;
      using In = ReadAs<Reducer, T>;
      kernels.by_dtype[static_cast<int>(dtype_of<T>())] = {scan<Reducer<V>, V, In>,
                                                           sizeof(Posting<Reducer<V>>)};
    }
  });
  return kernels;
}

}  // namespace oploom::cuda
