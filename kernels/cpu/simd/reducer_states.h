#pragma once

// What the loops of reductions and scans share: moving states and elements in and out of registers,
// and stepping down columns.

#include "kernels/cpu/simd/narrow_floats.h"
#include "kernels/math/reducer.h"

namespace oploom::cpu::OPLOOM_LEVEL {

template <template <class> class Reducer, int Results>
inline constexpr bool kIsReducer = math::IsReducer<Reducer, Results>;

template <class State>
OPLOOM_INLINE State load_state(States states, int64_t lane) {
  State state;
  math::for_each_member(state, [&]<class V>(V& member, int k) {
    member = V::load(states.data + k * states.pitch + lane * sizeof(typename V::Lane));
  });
  return state;
}

template <class State>
OPLOOM_INLINE void store_state(States states, int64_t lane, State state) {
  math::for_each_member(state, [&]<class V>(V& member, int k) {
    member.store(states.data + k * states.pitch + lane * sizeof(typename V::Lane));
  });
}

/// As many elements as V has lanes, widened to them.
template <class V, class In>
OPLOOM_INLINE V load_widened(const In* from) {
  if constexpr (kIs16BitFloat<In>) {
    return math::cast<typename V::Lane>(load_narrow<In, V::kLanes>(from));
  } else {
    return math::cast<typename V::Lane>(math::Like<In, V>::load(from));
  }
}

/// Steps a state through `Count` registers of elements, `gap` apart, as one block.
template <int Count, template <class> class Reducer, class V, class In>
OPLOOM_INLINE void step_block(Reducer<V>& state, const In* from, int64_t gap) {
  math::Like<In, V> block[Count];
  unrolled<Count>([&](auto i) { block[i] = math::Like<In, V>::load(from + i * gap); });
  state.step_block(block);
}

/// Calls `body.operator()<V>(lane)` with whole registers, and then with single lanes.
template <class Lane, class Body>
OPLOOM_INLINE void across_lanes(int64_t begin, int64_t end, const Body& body) {
  constexpr int kLanes = Full<Lane>::kLanes;
#pragma GCC unroll 1
  for (; begin + kLanes <= end; begin += kLanes) body.template operator()<Full<Lane>>(begin);
#pragma GCC unroll 1
  for (; begin < end; ++begin) body.template operator()<Single<Lane>>(begin);
}

template <template <class> class Reducer, class Lane>
[[gnu::flatten]] void reset_states(States states, int64_t lanes) {
  across_lanes<Lane>(0, lanes,
                     [&]<class V>(int64_t lane) { store_state(states, lane, Reducer<V>()); });
}

/// Steps state c through column c, calling `after(state, row, column)` at each step. With `Blocks`,
/// it takes kStreams rows as one block where it can, and calls nothing for those. With `Pairs`,
/// columns that do not fill a register go two at a time.
template <template <class> class Reducer, class In, bool Blocks, bool Pairs, class After>
OPLOOM_INLINE void step_down_columns(States states, DenseRows rows, int64_t first_index,
                                     math::Parameter parameter, const After& after) {
  using Lane = math::Accumulator<Reducer, In>;
  // States stay in registers for a batch of rows, as far as Note [Streams] allows.
  const bool streamed = rows.stream_gap != 0;
  const bool own_pages = __builtin_labs(rows.stride) * int64_t{sizeof(In)} >= kPageBytes;
  const bool narrow = rows.length * sizeof(In) <= 128;
  const int64_t batch = streamed ? 1 : own_pages ? kStreams : narrow ? 16 : Blocks ? kStreams : 1;
  const int64_t hop = streamed ? rows.stream_gap : rows.stride;
  const int64_t lookahead = own_pages ? batch * rows.stride * int64_t{sizeof(In)} : 0;

  for (int64_t top = 0; top < rows.count; top += batch) {
    const int64_t hops = streamed ? kStreams : batch < rows.count - top ? batch : rows.count - top;
    const In* first = static_cast<const In*>(rows.data) + top * rows.stride;
    const auto strip = [&]<class V, int Registers = 1>(int64_t column) {
      Reducer<V> state[Registers];
      unrolled<Registers>(
          [&](auto k) { state[k] = load_state<Reducer<V>>(states, column + k * V::kLanes); });
      int64_t i = 0;
      if constexpr (Blocks) {
#pragma GCC unroll 1
        for (; i + kStreams <= hops; i += kStreams) {
          unrolled<Registers>([&](auto k) {
            step_block<kStreams>(state[k], first + i * hop + column + k * V::kLanes, hop);
          });
        }
      }
      // A batch has a row at least.
      if (!Blocks && hops < 1) __builtin_unreachable();
#pragma GCC unroll 1
      for (; i < hops; ++i) {
        const In* from = first + i * hop + column;
        if constexpr (Registers > 1) prefetch(from, lookahead);
        unrolled<Registers>([&](auto k) {
          math::step(state[k], load_widened<V>(from + k * V::kLanes), first_index + top + i,
                     parameter);
          after(state[k], top + i, column + k * V::kLanes);
        });
      }
      unrolled<Registers>([&](auto k) { store_state(states, column + k * V::kLanes, state[k]); });
    };
    // Several registers side by side hide the latency of a step.
    constexpr int kSideBySide = 4;
    constexpr int kWide = kSideBySide * Full<Lane>::kLanes;
    int64_t column = 0;
    if constexpr (!Blocks) {
      for (; column + kWide <= rows.length; column += kWide) {
        strip.template operator()<Full<Lane>, kSideBySide>(column);
      }
    }
    if constexpr (Pairs && sizeof(Lane) == 8 && Full<Lane>::kLanes > 2) {
      const int64_t whole = column + ((rows.length - column) & -Full<Lane>::kLanes);
      for (; column < whole; column += Full<Lane>::kLanes)
        strip.template operator()<Full<Lane>>(column);
      for (; column + 2 <= rows.length; column += 2)
        strip.template operator()<math::Vec<Lane, 2>>(column);
      if (column < rows.length) strip.template operator()<Single<Lane>>(column);
    } else {
      across_lanes<Lane>(column, rows.length, strip);
    }
  }
}

/// `Written<T>` is the type in which the loop writes a result whose lanes are T.
template <template <class> class Reducer, class In, template <class> class Written>
consteval ReducerInfo reducer_info() {
  using V = Single<math::Accumulator<Reducer, In>>;
  static_assert(sizeof(Reducer<V>) <= kMaxStateMembers * sizeof(V));
  ReducerInfo info{.input = dtype_of<In>(),
                   .results = {},
                   .members = sizeof(Reducer<V>) / sizeof(V),
                   .member_bytes = sizeof(V),
                   .reset = reset_states<Reducer, typename V::Lane>};
  math::for_each_result(
      decltype(math::finish(Reducer<V>(), 0, {})){},
      [&]<class R>(const R&, int k) { info.results[k] = dtype_of<Written<typename R::Lane>>(); });
  return info;
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
