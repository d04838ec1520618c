#pragma once

// The vocabulary that functors and reducers are written in. A Vec<T, N> is N lanes of T: a register
// on the CPU, through the compiler's vector extensions, and one value (N = 1) on CUDA. Every
// operation means the same for every N: integers wrap, nothing is promoted, a bool stays 0 or 1.

#include <cstdint>
#include <limits>
#include <type_traits>

#include "core/convert.h"
#include "core/dtypes.h"

// Note [One namespace for each level]: code that is compiled once for each SIMD level lives in a
// namespace named for it. Otherwise the linker could give baseline code an AVX-512 copy of an
// inline function. tests/project checks the objects for such copies.
#ifndef OPLOOM_LEVEL
#define OPLOOM_LEVEL scalar
#endif

namespace oploom::math {
inline namespace OPLOOM_LEVEL {

#ifdef __CUDACC__
template <class T, int N>
struct Register;
#else
template <class T, int N>
struct Register {
  // GCC drops these attributes from a `using` in a template.
  // NOLINTBEGIN(modernize-use-using)
  typedef T Type __attribute__((vector_size(N * sizeof(T))));
  typedef T Unaligned __attribute__((vector_size(N * sizeof(T)), aligned(1), may_alias));
  // NOLINTEND(modernize-use-using)
};
#endif

template <class T>
struct Register<T, 1> {
  using Type = T;
  using Unaligned [[gnu::may_alias]] = T;
};

/// A truth value for each of N lanes of `Bytes` bytes.
template <size_t Bytes, int N>
struct Mask {
  using Raw = std::conditional_t<N == 1, bool, typename Register<Signed<Bytes>, N>::Type>;
  Raw raw;

  template <class Bits>
  OPLOOM_INLINE static Mask of(Bits bits) {
    return {(Raw)bits};
  }
  OPLOOM_INLINE friend Mask operator&(Mask a, Mask b) { return of(a.raw & b.raw); }
  OPLOOM_INLINE friend Mask operator|(Mask a, Mask b) { return of(a.raw | b.raw); }
  OPLOOM_INLINE friend Mask operator^(Mask a, Mask b) { return of(a.raw ^ b.raw); }
  OPLOOM_INLINE friend Mask operator!(Mask a) {
    if constexpr (N == 1) {
      return {!a.raw};
    } else {
      return {~a.raw};
    }
  }
};

template <class T, int N>
struct Vec {
  using Lane = T;
  using Raw = typename Register<Stored<T>, N>::Type;
  using Mask = math::Mask<sizeof(T), N>;
  static constexpr int kLanes = N;
  static constexpr bool kIsFloat = std::is_floating_point_v<T>;
  static constexpr bool kIsBool = std::is_same_v<T, bool>;

  Raw raw;

  Vec() = default;
  /// Every lane gets the number, so that constants mix freely with vectors.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  OPLOOM_INLINE Vec(Number x) {
    const Stored<T> lane = static_cast<T>(x);
    raw = lane - Raw{};
  }

  /// From a register of the same size.
  template <class Bits>
  OPLOOM_INLINE static Vec of(Bits bits) {
    Vec v;
    v.raw = (Raw)bits;
    if constexpr (kIsBool) v.raw = (Raw)((v.raw != 0) & 1);
    return v;
  }
  OPLOOM_INLINE static Vec load(const void* from) {
    return of(*static_cast<const typename Register<Stored<T>, N>::Unaligned*>(from));
  }
  OPLOOM_INLINE void store(void* to) const {
    *static_cast<typename Register<Stored<T>, N>::Unaligned*>(to) = raw;
  }
  OPLOOM_INLINE T operator[](int lane) const {
    if constexpr (N == 1) {
      return raw;
    } else {
      return raw[lane];
    }
  }

  /// The ends of the order: the infinities, for floats.
  OPLOOM_INLINE static Vec lowest() { return kIsFloat ? -kInfinity : Limits::lowest(); }
  OPLOOM_INLINE static Vec highest() { return kIsFloat ? kInfinity : Limits::max(); }
  OPLOOM_INLINE static Vec nan() { return Limits::quiet_NaN(); }

  OPLOOM_INLINE friend Vec operator+(Vec a, Vec b) { return of(a.wrapping() + b.wrapping()); }
  OPLOOM_INLINE friend Vec operator-(Vec a, Vec b) { return of(a.wrapping() - b.wrapping()); }
  OPLOOM_INLINE friend Vec operator*(Vec a, Vec b) { return of(a.wrapping() * b.wrapping()); }
  OPLOOM_INLINE friend Vec operator-(Vec a) { return of(-a.wrapping()); }
  /// Integers truncate. Dividing one by zero gives a value of no meaning, and never a trap.
  OPLOOM_INLINE friend Vec operator/(Vec a, Vec b) {
    if constexpr (kIsFloat) {
      return of(a.raw / b.raw);
    } else {
      const Mask negates = std::is_signed_v<T> ? b == -1 : b == 0;
      return select(negates, -a, of(a.raw / select(negates | (b == 0), 1, b).raw));
    }
  }
  OPLOOM_INLINE Vec& operator+=(Vec b) { return *this = *this + b; }
  OPLOOM_INLINE Vec& operator-=(Vec b) { return *this = *this - b; }
  OPLOOM_INLINE Vec& operator*=(Vec b) { return *this = *this * b; }

  // For integers and bool.
  OPLOOM_INLINE friend Vec operator&(Vec a, Vec b) { return of(a.raw & b.raw); }
  OPLOOM_INLINE friend Vec operator|(Vec a, Vec b) { return of(a.raw | b.raw); }
  OPLOOM_INLINE friend Vec operator^(Vec a, Vec b) { return of(a.raw ^ b.raw); }
  OPLOOM_INLINE friend Vec operator~(Vec a) { return a ^ -1; }
  OPLOOM_INLINE friend Vec operator<<(Vec a, int bits) { return of(a.wrapping() << bits); }
  OPLOOM_INLINE friend Vec operator>>(Vec a, int bits) { return of(a.raw >> bits); }

  OPLOOM_INLINE friend Mask operator==(Vec a, Vec b) { return Mask::of(a.raw == b.raw); }
  OPLOOM_INLINE friend Mask operator!=(Vec a, Vec b) { return Mask::of(a.raw != b.raw); }
  OPLOOM_INLINE friend Mask operator<(Vec a, Vec b) { return Mask::of(a.raw < b.raw); }
  OPLOOM_INLINE friend Mask operator<=(Vec a, Vec b) { return Mask::of(a.raw <= b.raw); }
  OPLOOM_INLINE friend Mask operator>(Vec a, Vec b) { return Mask::of(a.raw > b.raw); }
  OPLOOM_INLINE friend Mask operator>=(Vec a, Vec b) { return Mask::of(a.raw >= b.raw); }

  /// `a` where the mask is set, else `b`. One of the two may be a number.
  OPLOOM_INLINE friend Vec select(Mask mask, Vec a, Vec b) {
#if defined(__clang__) && defined(__AVX512F__)
    // Clang 22 may join this and the bit logic before it into a masked vpternlog with the wrong
    // truth table (LLVM issue 157929), so it must not see how the operands were made.
    if constexpr (sizeof(Raw) >= 16 && sizeof(Raw) <= 64) asm("" : "+v"(a.raw), "+v"(b.raw));
#endif
    return of(mask.raw ? a.raw : b.raw);
  }

 private:
  using Limits = std::numeric_limits<T>;
  static constexpr T kInfinity = Limits::infinity();

  /// The lanes in a type whose overflow is defined.
  OPLOOM_INLINE auto wrapping() const {
    if constexpr (kIsFloat) {
      return raw;
    } else if constexpr (N == 1) {
      return static_cast<Unsigned<sizeof(T) == 8 ? 8 : 4>>(raw);
    } else {
      return (typename Register<Unsigned<sizeof(T)>, N>::Type)raw;
    }
  }
};

template <class V>
using MaskOf = typename V::Mask;

/// As many lanes as V has, of another type.
template <class T, class V>
using Like = Vec<T, V::kLanes>;

/// The unsigned integers that hold the bits of V's lanes.
template <class V>
using BitsOf = Like<Unsigned<sizeof(typename V::Lane)>, V>;

/// The same bits as another Vec of the same size.
template <class To, class V>
OPLOOM_INLINE To reinterpret(V v) {
  return To::of(__builtin_bit_cast(typename To::Raw, v.raw));
}

template <class V>
OPLOOM_INLINE BitsOf<V> bits(V v) {
  return reinterpret<BitsOf<V>>(v);
}

/// The V whose lane i is `lane_value(i)`. This is the slow way; use it for what has no vector form.
template <class V, class LaneValue>
OPLOOM_INLINE V from_lanes(const LaneValue& lane_value) {
  if constexpr (V::kLanes == 1) {
    return V(lane_value(0));
  } else {
    V v = 0;
    for (int i = 0; i < V::kLanes; ++i) v.raw[i] = lane_value(i);
    return v;
  }
}

template <class V>
OPLOOM_INLINE MaskOf<V> is_nan(V x) {
  return x != x;
}

}  // namespace OPLOOM_LEVEL
}  // namespace oploom::math

#include "kernels/math/vec_functions.h"
