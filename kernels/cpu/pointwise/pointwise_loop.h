#pragma once

#include "kernels/cpu/simd/narrow_floats.h"
#include "kernels/math/functor.h"

// Clang may order an operation's operands differently in each copy of an unrolled loop. Which of
// two NaNs comes out would then depend on the element's position.
#ifdef __clang__
#define OPLOOM_SAME_CODE_EACH_TURN _Pragma("nounroll")
#else
#define OPLOOM_SAME_CODE_EACH_TURN
#endif

namespace oploom::cpu::OPLOOM_LEVEL {

using math::Signature;

template <class Functor, Signature Form>
inline constexpr bool kIsPointwiseFunctor = math::IsFunctor<Functor, Form>;

/// Reads a loop's operands one register at a time. 16-bit floats come as float32.
template <Signature Form, class T>
class OperandReader {
 public:
  using V = Full<std::conditional_t<kIs16BitFloat<T>, float, T>>;
  using Flags = math::Like<Signed<sizeof(typename V::Lane)>, V>;

  OPLOOM_INLINE OperandReader(const void* const* in, unsigned repeated) {
    unrolled<Form.operands>([&](auto k) {
      const bool still = (repeated >> k & 1) != 0;
      next_[k] = static_cast<const std::byte*>(in[k]);
      step_[k] = still ? 0 : V::kLanes * sizeof(T);
      if constexpr (Form.is_constant(k)) {
        fixed_[k] = Flags::load(in[k]);
      } else if constexpr (kIs16BitFloat<T>) {
        // A repeated operand is float32 already. Widening zeros and setting its bits needs no
        // branch.
        alignas(kMaxVectorBytes) static constexpr std::byte kZeros[kMaxVectorBytes] = {};
        fixed_[k] = Flags::load(still ? in[k] : kZeros);
        if (still) next_[k] = kZeros;
      }
    });
  }

  template <class Index>
  OPLOOM_INLINE auto operator()(Index k) const {
    [[maybe_unused]] const std::byte* from = next_[k];
    next_[k] += step_[k];
    if constexpr (Form.is_constant(k)) {
      return math::reinterpret<V>(fixed_[k]);
    } else if constexpr (kIs16BitFloat<T>) {
      const Flags bits = math::reinterpret<Flags>(load_narrow<T>(from)) | fixed_[k];
      if constexpr (Form.is_mask(k)) {
        return bits != 0;
      } else {
        return math::reinterpret<V>(bits);
      }
    } else if constexpr (Form.is_mask(k)) {
      return Flags::load(from) != 0;
    } else {
      return V::load(from);
    }
  }

 private:
  mutable const std::byte* next_[Form.operands];
  int64_t step_[Form.operands];
  Flags fixed_[Form.operands];
};

template <class Functor, Signature Form, class T>
[[gnu::flatten]] void pointwise_loop(void* out, const void* const* in, unsigned repeated,
                                     int64_t count, [[maybe_unused]] bool bypass) {
  using V = typename OperandReader<Form, T>::V;
  using Flags = typename OperandReader<Form, T>::Flags;
  // In a norm or a clamp only the first operand moves. Widening zeros for several others would take
  // longer than the functor does.
  constexpr unsigned kOthers = (1U << Form.operands) - 2;
  if constexpr (kIs16BitFloat<T> && Form.masks == 0 &&
                __builtin_popcount(kOthers & ~Form.constants) > 1) {
    constexpr Signature kStill{Form.operands, 0, Form.gives_mask, Form.constants | kOthers};
    if ((repeated & kOthers) == kOthers) {
      return pointwise_loop<Functor, kStill, T>(out, in, repeated, count, bypass);
    }
  }
  const OperandReader<Form, T> operands(in, repeated);
  const auto compute = [&] { return math::apply<Functor, Form>(operands); };

  if constexpr (Form.gives_mask) {
    // Masks are narrowed to bytes several at a time, by a loop that compiles to pack instructions.
    constexpr int kChunk = kMaxVectorBytes;
    for (int64_t i = 0; i < count; i += kChunk) {
      typename Flags::Lane masks[kChunk];
#pragma GCC unroll 1
      for (int j = 0; j < kChunk; j += V::kLanes) Flags::of(compute().raw).store(masks + j);
      for (int j = 0; j < kChunk; ++j) static_cast<uint8_t*>(out)[i + j] = masks[j] & 1;
    }
  } else if constexpr (kIs16BitFloat<T>) {
    OPLOOM_SAME_CODE_EACH_TURN
    for (int64_t i = 0; i < count; i += 2 * V::kLanes) {
      // A loop of two turns, which GCC unrolls only for a short functor.
      V results[2];
      OPLOOM_SAME_CODE_EACH_TURN
      for (V& result : results) result = compute();
      store_narrow<T, !math::kNeverRounds<Functor>>(static_cast<T*>(out) + i, results[0],
                                                    results[1]);
    }
  } else {
    OPLOOM_SAME_CODE_EACH_TURN
    for (int64_t i = 0; i < count; i += V::kLanes) {
      const V result = compute();
      T* to = static_cast<T*>(out) + i;
      bypass ? store_past_caches(result, to) : result.store(to);
    }
  }
}

/// The loops of a functor for the dtypes in `DTypes`, by the dtype that they read. Where a 16-bit
/// float has none, float32's serves. Its own takes repeated operands as float32.
template <class Functor, Signature Form, DTypeSet DTypes>
consteval PointwiseLoops pointwise_loops() {
  PointwiseLoops loops{};
  for_each_dtype([&]<class T>() {
    if constexpr (contains(DTypes, dtype_of<T>())) {
      using Compute = std::conditional_t<kIs16BitFloat<T>, float, T>;
      loops.by_dtype[static_cast<int>(dtype_of<Compute>())] =
          pointwise_loop<Functor, Form, Compute>;
      if constexpr (kIs16BitFloat<T> && kHasNarrowFloats) {
        loops.by_dtype[static_cast<int>(dtype_of<T>())] = pointwise_loop<Functor, Form, T>;
      }
    }
  });
  return loops;
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
