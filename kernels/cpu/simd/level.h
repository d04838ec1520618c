#pragma once

// Everything in this folder is compiled once for each SIMD level, with OPLOOM_LEVEL as its name.
// It may call only code that is inlined, or in that namespace: Note [One namespace for each level].

#include <utility>

#include "kernels/cpu/loops.h"
#include "kernels/math/vec.h"

namespace oploom::cpu::OPLOOM_LEVEL {

inline constexpr int kVectorBytes = OPLOOM_VECTOR_BYTES;

/// One register of T.
template <class T>
using Full = math::Vec<T, kVectorBytes / sizeof(T)>;

template <class T>
using Single = math::Vec<T, 1>;

template <int Count>
using Indices = std::make_integer_sequence<int, Count>;

/// Calls `body(i)` for i from 0 to Count - 1, each a compile-time constant.
template <int Count, class Body>
OPLOOM_INLINE void unrolled(const Body& body) {
  [&]<int... I>(std::integer_sequence<int, I...>) { (body(std::integral_constant<int, I>()), ...); }
  (std::make_integer_sequence<int, Count>());
}

/// The register whose lane i is lane `Source(i)` of `a` and `b` laid end to end.
template <auto Source, class V>
OPLOOM_INLINE V shuffle(V a, V b) {
  return [&]<int... I>(std::integer_sequence<int, I...>) {
    return V::of(__builtin_shufflevector(a.raw, b.raw, Source(I)...));
  }
  (std::make_integer_sequence<int, V::kLanes>());
}

/// Writes a register to an aligned address without first reading its line into the caches.
template <class V>
OPLOOM_INLINE void store_past_caches(V v, void* to) {
#if defined(__AVX512F__)
  _mm512_stream_si512(static_cast<__m512i*>(to), (__m512i)v.raw);
#elif defined(__AVX2__)
  _mm256_stream_si256(static_cast<__m256i*>(to), (__m256i)v.raw);
#elif defined(__SSE2__)
  _mm_stream_si128(static_cast<__m128i*>(to), (__m128i)v.raw);
#else
  v.store(to);
#endif
}

/// Starts fetching the line `bytes` past `address`, which need not be valid.
OPLOOM_INLINE void prefetch(const void* address, int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic could leave the array.
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(address) + bytes));
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
