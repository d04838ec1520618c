#pragma once

// For loops along a row: the part of a register at its end, and folding a register's lanes.

#include "kernels/cpu/simd/level.h"

namespace oploom::cpu::OPLOOM_LEVEL {

/// Set in the first `count` lanes.
template <class V>
OPLOOM_INLINE math::MaskOf<V> first_lanes(int64_t count) {
  using Index = math::Like<Signed<sizeof(typename V::Lane)>, V>;
  return math::from_lanes<Index>([](int lane) { return lane; }) < Index(count);
}

/// The first `count` lanes from memory, and zeros. It touches no other element.
template <class V, class T>
OPLOOM_INLINE V load_first(const T* from, int64_t count) {
#ifdef __AVX512F__
  const auto bytes = static_cast<unsigned>(count * sizeof(T));
  if constexpr (sizeof(V) == 64) {
    return V::of(_mm512_maskz_loadu_epi8(_bzhi_u64(~uint64_t{0}, bytes), from));
  } else {
    return V::of(_mm256_maskz_loadu_epi8(_bzhi_u32(~0U, bytes), from));
  }
#elif defined(__AVX2__)
  const auto* words = reinterpret_cast<const float*>(from);
  if constexpr (sizeof(V) == 32) {
    return V::of(_mm256_maskload_ps(words, (__m256i)first_lanes<V>(count).raw));
  } else {
    return V::of(_mm_maskload_ps(words, (__m128i)first_lanes<V>(count).raw));
  }
#else
  return math::from_lanes<V>([&](int lane) { return lane < count ? from[lane] : T{0}; });
#endif
}

/// Writes fewer lanes than V has.
template <class V, class T>
OPLOOM_INLINE void store_first(V v, T* to, int64_t count) {
#ifdef __AVX512F__
  const auto bytes = static_cast<unsigned>(count * sizeof(T));
  _mm512_mask_storeu_epi8(to, _bzhi_u64(~uint64_t{0}, bytes), (__m512i)v.raw);
#else
  // AVX2 has a masked store too, but it is slower than this on AMD's cores.
  T lanes[V::kLanes];
  v.store(lanes);
  int64_t done = 0;
  for (int piece = V::kLanes / 2; piece > 0; piece /= 2) {
    if ((count & piece) == 0) continue;
    __builtin_memcpy(to + done, lanes + done, piece * sizeof(T));
    done += piece;
  }
#endif
}

/// Whole registers of a row, and the part at its end, behind one interface.
template <class V>
struct WholeLanes {
  OPLOOM_INLINE V load(const void* from, V /*rest*/ = 0) const { return V::load(from); }
  OPLOOM_INLINE void store(V v, void* to) const { v.store(to); }
};

template <class V>
struct FirstLanes {
  int64_t count;

  OPLOOM_INLINE V load(const typename V::Lane* from) const { return load_first<V>(from, count); }
  OPLOOM_INLINE V load(const typename V::Lane* from, V rest) const {
    return select(first_lanes<V>(count), load(from), rest);
  }
  OPLOOM_INLINE void store(V v, typename V::Lane* to) const { store_first(v, to, count); }
};

/// Calls `body(i, lanes)` for each register from `begin` to `end`.
template <class V, class Body>
OPLOOM_INLINE void along_row(int64_t begin, int64_t end, const Body& body) {
  for (; begin + V::kLanes <= end; begin += V::kLanes) body(begin, WholeLanes<V>());
  if (begin < end) body(begin, FirstLanes<V>{end - begin});
}

template <int Distance>
constexpr int partner_lane(int lane) {
  return lane ^ Distance;
}

/// Every lane becomes the fold of them all.
template <class V, class Fold>
OPLOOM_INLINE V fold_lanes(V v, const Fold& fold) {
  unrolled<__builtin_ctz(V::kLanes)>([&](auto round) {
    v = fold(v, shuffle<partner_lane<(V::kLanes / 2 >> decltype(round)::value)>>(v, v));
  });
  return v;
}

template <class V>
OPLOOM_INLINE V sum_of_lanes(V v) {
  return fold_lanes(v, [](V a, V b) { return a + b; });
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
