#pragma once

// How the drivers of both backends call a pointwise functor.

#include <utility>

#include "kernels/math/vec.h"

namespace oploom::math {

/// What an op's entry says about its functor's call operator.
struct Signature {
  int operands;
  /// Bit i is set if operand i is a mask.
  unsigned masks;
  bool gives_mask;
  /// Bit i is set if operand i is always one number, so that work on it can leave the loop.
  unsigned constants = 0;

  constexpr bool is_mask(int operand) const { return (masks >> operand & 1) != 0; }
  constexpr bool is_constant(int operand) const { return (constants >> operand & 1) != 0; }
};

inline namespace OPLOOM_LEVEL {

/// A functor with `kNeverRounds` says that a result has no more digits than its operand.
template <class Functor>
inline constexpr bool kNeverRounds = requires {
  requires Functor::kNeverRounds;
};

/// Calls the functor on `operand(0)`, `operand(1)` and so on; each index is a constant.
template <class Functor, Signature Form, class Operand, int... K>
OPLOOM_INLINE auto apply(const Operand& operand, std::integer_sequence<int, K...> /*indices*/) {
  return Functor()(operand(std::integral_constant<int, K>())...);
}

template <class Functor, Signature Form, class Operand>
OPLOOM_INLINE auto apply(const Operand& operand) {
  return apply<Functor, Form>(operand, std::make_integer_sequence<int, Form.operands>());
}

template <class Functor, Signature Form, class V, int... K>
constexpr bool is_callable_as(std::integer_sequence<int, K...> /*indices*/) {
  return std::is_invocable_r_v<std::conditional_t<Form.gives_mask, MaskOf<V>, V>, const Functor,
                               std::conditional_t<Form.is_mask(K), MaskOf<V>, V>...>;
}

/// Whether the functor takes and gives what the signature says. Its body is not looked at.
template <class Functor, Signature Form>
concept IsFunctor =
    is_callable_as<Functor, Form, Vec<float, 1>>(std::make_integer_sequence<int, Form.operands>());

}  // namespace OPLOOM_LEVEL
}  // namespace oploom::math
