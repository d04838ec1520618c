#pragma once

#include <algorithm>

#include "kernels/cpu/reduce/count_loops.h"
#include "kernels/cpu/simd/reducer_states.h"

namespace oploom::cpu::OPLOOM_LEVEL {

template <template <class> class Reducer, class In>
[[gnu::flatten]] void reduce_columns(States states, DenseRows rows, int64_t first_index,
                                     math::Parameter parameter) {
  using One = Single<math::Accumulator<Reducer, In>>;
  step_down_columns<Reducer, In, math::kTakesBlocks<Reducer<One>, One>, false>(
      states, rows, first_index, parameter, [](const auto&... /*unused*/) {});
}

/// Whether a step is so cheap that reading its element shows beside it.
template <template <class> class Reducer, class One = Single<double>>
inline constexpr bool kIsLight = !math::kIsIndexed<Reducer> && !math::kChooses<Reducer> &&
                                 !math::kTakesBlocks<Reducer<One>, One>;

template <int Distance>
constexpr int partner_lane(int lane) {
  return lane ^ Distance;
}

/// Merges all the lanes of a register into one state, halving their number each time.
template <template <class> class Reducer, class V, int Distance = V::kLanes / 2>
OPLOOM_INLINE auto fold_lanes(Reducer<V> state) {
  if constexpr (Distance == 0) {
    alignas(V) std::byte spilled[sizeof(state)];
    store_state({spilled, sizeof(V)}, 0, state);
    return load_state<Reducer<Single<typename V::Lane>>>({spilled, sizeof(V)}, 0);
  } else {
    Reducer<V> partner = state;
    math::for_each_member(partner, [](auto& member, int /*position*/) {
      member = shuffle<partner_lane<Distance>>(member, member);
    });
    state.merge(partner);
    return fold_lanes<Reducer, V, Distance / 2>(state);
  }
}

/// Reads kStreams rows at once, which also hides the latency of a step: one row of each stream, or,
/// when there is one block, a row from each quarter of it.
template <template <class> class Reducer, class In>
[[gnu::flatten]] void reduce_rows(States states, DenseRows rows, int64_t first_index,
                                  math::Parameter parameter) {
  using V = Full<math::Accumulator<Reducer, In>>;
  using One = Single<typename V::Lane>;
  const bool streamed = rows.stream_gap != 0;
  const int64_t whole = rows.length / V::kLanes * V::kLanes;
  const int64_t passes = streamed ? rows.count : (rows.count + kStreams - 1) / kStreams;
  const int64_t gap = streamed ? rows.stream_gap : passes * rows.stride;

  for (int64_t pass = 0; pass < passes; ++pass) {
    const int64_t live = streamed ? kStreams : (rows.count - pass + passes - 1) / passes;
    const In* first = static_cast<const In*>(rows.data) + pass * rows.stride;
    Reducer<V> state[kStreams];
    const In* from[kStreams];
    unrolled<kStreams>([&](auto k) { from[k] = k < live ? first + k * gap : first; });
    int64_t i = 0;
    if constexpr (math::kTakesBlocks<Reducer<V>, V>) {
      constexpr int kBlock = 8;
#pragma GCC unroll 1
      for (; i + kBlock * V::kLanes <= whole; i += kBlock * V::kLanes) {
        unrolled<kStreams>([&](auto k) { step_block<kBlock>(state[k], from[k] + i, V::kLanes); });
      }
    } else if constexpr (kIsLight<Reducer> && kVectorBytes > 16) {
      // Without the prefetch, rows come from memory about 15% slower.
      constexpr int64_t kBytesAhead = 768;
      constexpr int kPerLine = std::min<int>(64 / (V::kLanes * sizeof(In)), 4);
#pragma GCC unroll 1
      for (; i + kPerLine * V::kLanes <= whole; i += kPerLine * V::kLanes) {
        unrolled<kStreams>([&](auto k) { prefetch(from[k] + i, kBytesAhead); });
        unrolled<kStreams * kPerLine>([&](auto j) {
          const In* elements = from[j % kStreams] + i + j / kStreams * V::kLanes;
          math::step(state[j % kStreams], load_widened<V>(elements), 0, parameter);
        });
      }
    }
    auto index = math::from_lanes<math::IndexOf<V>>([&](int lane) { return first_index + lane; });
#pragma GCC unroll 1
    for (; i < whole; i += V::kLanes, index += V::kLanes) {
      unrolled<kStreams>([&](auto k) {
        math::step(state[k], load_widened<V>(from[k] + i), index + k * rows.index_gap, parameter);
      });
    }

    // The rest is rolled up, which halves the time that a reducer takes to compile. It works on a
    // copy, so that the states above can stay in registers.
    Reducer<V> ended[kStreams];
    unrolled<kStreams>([&](auto k) { ended[k] = state[k]; });
#pragma GCC unroll 1
    for (int k = 0; streamed && k < kStreams - 1; ++k) ended[kStreams - 1].merge(ended[k]);
#pragma GCC unroll 1
    for (int64_t k = streamed && whole == rows.length ? live - 1 : 0; k < live; ++k) {
      // Merged streams go with the last one's remainder, so that indices still rise.
      Reducer<One> row;
      if (!streamed || k == live - 1) row = fold_lanes(ended[k]);
#pragma GCC unroll 1
      for (i = whole; i < rows.length; ++i) {
        const In* element = first + k * gap + i;
        math::step(row, load_widened<One>(element), first_index + k * rows.index_gap + i,
                   parameter);
      }
      const int64_t lane = streamed ? pass : pass + k * passes;
      auto total = load_state<Reducer<One>>(states, lane);
      total.merge(row);
      store_state(states, lane, total);
    }
  }
}

template <template <class> class Reducer, class Lane>
[[gnu::flatten]] void merge_states(States into, States from, int64_t lanes) {
  across_lanes<Lane>(0, lanes, [&]<class V>(int64_t lane) {
    auto state = load_state<Reducer<V>>(into, lane);
    state.merge(load_state<Reducer<V>>(from, lane));
    store_state(into, lane, state);
  });
}

template <template <class> class Reducer, class Lane>
[[gnu::flatten]] void finish_states(States states, int64_t lanes, int64_t count,
                                    math::Parameter parameter, void* const* results) {
  across_lanes<Lane>(0, lanes, [&]<class V>(int64_t lane) {
    math::for_each_result(math::finish(load_state<Reducer<V>>(states, lane), count, parameter),
                          [&]<class R>(R result, int k) {
                            result.store(static_cast<typename R::Lane*>(results[k]) + lane);
                          });
  });
}

template <template <class> class Reducer, class In>
inline constexpr ReductionLoop kReductionLoop{
    reducer_info<Reducer, In, std::type_identity_t>(),
    math::kIsIndexed<Reducer>,
    reduce_columns<Reducer, In>,
    reduce_rows<Reducer, In>,
    merge_states<Reducer, math::Accumulator<Reducer, In>>,
    finish_states<Reducer, math::Accumulator<Reducer, In>>,
    nullptr,
};

/// `Bool` is a parameter so that Clang instantiates this only for the reducers that use it.
template <template <class> class Reducer, class Bool>
inline constexpr ReductionLoop kCountingLoop = [] {
  ReductionLoop loop = kReductionLoop<Reducer, math::Accumulator<Reducer, Bool>>;
  loop.input = kBool;
  loop.columns = count_columns;
  loop.rows = count_rows;
  return loop;
}();

/// float32 is widened as it is read, and so are 16-bit floats for a light reducer. The driver casts
/// the other narrow types in its buffer. The argument only names the reducer.
template <class T, template <class> class Reducer, class One>
constexpr const ReductionLoop* loop_of(const Reducer<One>* /*reducer*/) {
  constexpr bool kIsNarrowFloat = kIsFloat<T> && sizeof(T) <= 4;
  if constexpr (kIsNarrowFloat && requires { typename Reducer<One>::ForNarrowFloats; }) {
    return loop_of<T>(static_cast<typename Reducer<One>::ForNarrowFloats*>(nullptr));
  } else if constexpr (std::is_same_v<T, bool> && math::kCountsBools<Reducer>) {
    return &kCountingLoop<Reducer, T>;
  } else if constexpr (kIs16BitFloat<T> && kHasNarrowFloats && kIsLight<Reducer>) {
    return &kReductionLoop<Reducer, T>;
  } else {
    using In = std::conditional_t<kIsNarrowFloat, float, math::Accumulator<Reducer, T>>;
    return &kReductionLoop<Reducer, In>;
  }
}

template <template <class> class Reducer, class T>
inline constexpr const ReductionLoop* kLoopFor =
    loop_of<T>(static_cast<Reducer<Single<double>>*>(nullptr));

template <template <class> class Reducer, class T>
const ReductionLoop* choose_loop(double parameter) {
  return Reducer<Single<double>>::choose(
      parameter, []<template <class> class Chosen>() { return kLoopFor<Chosen, T>; });
}

template <template <class> class Reducer, class T>
inline constexpr ReductionLoop kChoosingLoop = [] {
  ReductionLoop loop = *kLoopFor<Reducer, T>;
  loop.choose = choose_loop<Reducer, T>;
  return loop;
}();

template <template <class> class Reducer, DTypeSet DTypes>
consteval ReductionLoops reduction_loops() {
  ReductionLoops loops{};
  for_each_dtype([&]<class T>() {
    if constexpr (contains(DTypes, dtype_of<T>()) && math::kChooses<Reducer>) {
      loops.by_dtype[static_cast<int>(dtype_of<T>())] = &kChoosingLoop<Reducer, T>;
    } else if constexpr (contains(DTypes, dtype_of<T>())) {
      loops.by_dtype[static_cast<int>(dtype_of<T>())] = kLoopFor<Reducer, T>;
    }
  });
  return loops;
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
