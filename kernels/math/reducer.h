#pragma once

// A reducer serves reductions and scans on both backends. It is a class template over a Vec, whose
// one to four members, each as wide as that Vec, are its state, and start as the identity.
//
//   step(x)        takes one more element; step(x, index) also gets its place among those reduced,
//                  and sees them in rising order. A scan gives no index. step(x, Parameter) gets
//                  the reduction's number argument instead.
//   step_block(xs) optional, for reductions: takes an array of elements, for a reducer that has
//                  work to spread over several. Where V widens floats, these are still floats.
//   merge(other)   takes the state of other elements. In a scan they are the later ones; in a
//                  reduction the order must not matter.
//   finish()       gives a V, an IndexOf<V> or a Pair of those. finish(count) also gets the number
//                  of elements reduced, and finish(Parameter) the reduction's number argument.
//   can_regroup()  optional, for scans: false where merging this state could differ from stepping
//                  through its elements by more than rounding.
//   choose(parameter, use)
//                  optional and static, for reductions: returns use.operator()<R>() for the reducer
//                  R that serves this value of the number argument.
//   ForNarrowFloats
//                  optional, for reductions: a quicker reducer that gives the same results for
//                  float32 and 16-bit elements.
//
// V's lanes are double or int64_t, unless `static constexpr bool kKeepsType = true` says that the
// reducer never rounds or overflows; then they are the input's, with float for 16-bit floats.

#include "kernels/math/parameter.h"
#include "kernels/math/vec.h"

namespace oploom::math {
inline namespace OPLOOM_LEVEL {

template <class V>
using IndexOf = Like<int64_t, V>;

template <class First, class Second>
struct Pair {
  First first;
  Second second;
};

// What the drivers ask of a reducer.

template <template <class> class Reducer>
inline constexpr bool kKeepsType = requires {
  requires Reducer<Vec<double, 1>>::kKeepsType;
};

template <template <class> class Reducer>
inline constexpr bool kIsIndexed = requires(Reducer<Vec<double, 1>> state) {
  state.step(Vec<double, 1>(), Vec<int64_t, 1>());
};

/// A reducer with `kCountsBools` says that its state for bools is the number of true ones.
template <template <class> class Reducer>
inline constexpr bool kCountsBools = requires {
  requires Reducer<Vec<double, 1>>::kCountsBools;
};

template <class State, class V>
inline constexpr bool kTakesBlocks = requires(State state, V (&block)[2]) {
  state.step_block(block);
};

struct AnyUse {
  template <template <class> class Chosen>
  void operator()() const {}
};

template <template <class> class Reducer>
inline constexpr bool kChooses = requires {
  Reducer<Vec<double, 1>>::choose(0.0, AnyUse());
};

/// The lane type in which `Reducer` accumulates elements of type T.
template <template <class> class Reducer, class T>
using Accumulator =
    std::conditional_t<kKeepsType<Reducer>, std::conditional_t<kIs16BitFloat<T>, float, T>,
                       std::conditional_t<kIsFloat<T>, double, int64_t>>;

template <class State, class V>
OPLOOM_INLINE void step(State& state, V x, [[maybe_unused]] IndexOf<V> index,
                        [[maybe_unused]] Parameter parameter) {
  if constexpr (requires { state.step(x, index); }) {
    state.step(x, index);
  } else if constexpr (requires { state.step(x, parameter); }) {
    state.step(x, parameter);
  } else {
    state.step(x);
  }
}

template <class State>
OPLOOM_INLINE auto finish(const State& state, [[maybe_unused]] int64_t count,
                          [[maybe_unused]] Parameter parameter) {
  if constexpr (requires { state.finish(count, parameter); }) {
    return state.finish(count, parameter);
  } else if constexpr (requires { state.finish(count); }) {
    return state.finish(count);
  } else if constexpr (requires { state.finish(parameter); }) {
    return state.finish(parameter);
  } else {
    return state.finish();
  }
}

/// Calls `visit(result, position)` on each result that finish() gave.
template <class Results, class Visit>
OPLOOM_INLINE constexpr void for_each_result(const Results& results, const Visit& visit) {
  if constexpr (requires { results.second; }) {
    visit(results.first, 0);
    visit(results.second, 1);
  } else {
    visit(results, 0);
  }
}

/// Calls `visit(member, position)` on each member of a state.
template <template <class> class Reducer, class V, class Visit>
OPLOOM_INLINE void for_each_member(Reducer<V>& state, const Visit& visit) {
  constexpr size_t kMembers = sizeof(state) / sizeof(V);
  if constexpr (requires { state.second; }) {
    constexpr int kBefore = sizeof(state.first) / sizeof(V);
    for_each_member(state.first, visit);
    for_each_member(state.second, [&](auto& member, int k) { visit(member, kBefore + k); });
  } else if constexpr (kMembers == 1) {
    auto& [a] = state;
    visit(a, 0);
  } else if constexpr (kMembers == 2) {
    auto& [a, b] = state;
    visit(a, 0), visit(b, 1);
  } else if constexpr (kMembers == 3) {
    auto& [a, b, c] = state;
    visit(a, 0), visit(b, 1), visit(c, 2);
  } else {
    auto& [a, b, c, d] = state;
    visit(a, 0), visit(b, 1), visit(c, 2), visit(d, 3);
  }
}

/// Whether `Reducer` has the members above, and gives that many results.
template <template <class> class Reducer, int Results, class V = Vec<double, 1>>
concept IsReducer = requires(Reducer<V> state, V x) {
  requires kIsIndexed<Reducer> ||(
      requires { state.step(x); } || requires { state.step(x, Parameter()); });
  state.merge(state);
  requires(
      requires { state.finish(); } || requires { state.finish(int64_t{}); } ||
      requires { state.finish(Parameter()); } ||
      requires { state.finish(int64_t{}, Parameter()); });
  requires sizeof(finish(state, 0, {})) == Results * sizeof(V);
};

}  // namespace OPLOOM_LEVEL
}  // namespace oploom::math
