#pragma once

// One register of float32 from and to 16-bit floats in memory, with the bits of Half's and
// BFloat16's own conversions. The baseline has no such instructions, and casts through buffers.

#include "kernels/cpu/simd/level.h"

namespace oploom::cpu::OPLOOM_LEVEL {

#ifdef __AVX2__
inline constexpr bool kHasNarrowFloats = true;

template <class T>
OPLOOM_INLINE math::Vec<float, 4> widen_four(__m128i narrow) {
  if constexpr (std::is_same_v<T, Half>) return math::Vec<float, 4>::of(_mm_cvtph_ps(narrow));
  return math::Vec<float, 4>::of(_mm_unpacklo_epi16(_mm_setzero_si128(), narrow));
}

/// Up to a register of them.
template <class T, int Lanes = Full<float>::kLanes>
OPLOOM_INLINE math::Vec<float, Lanes> load_narrow(const void* from) {
  using V = math::Vec<float, Lanes>;
  constexpr bool kIsHalf = std::is_same_v<T, Half>;
  if constexpr (Lanes == 1) {
    return widen_four<T>(_mm_loadu_si16(from))[0];
  } else if constexpr (Lanes == 4) {
    return widen_four<T>(_mm_loadu_si64(from));
  } else if constexpr (Lanes == 8) {
    const __m128i narrow = _mm_loadu_si128(static_cast<const __m128i*>(from));
    if constexpr (kIsHalf) return V::of(_mm256_cvtph_ps(narrow));
    // Each half of the register picks its four elements from a copy of all eight.
    const __m256i spread = _mm256_setr_epi16(-1, 0x100, -1, 0x302, -1, 0x504, -1, 0x706, -1, 0x908,
                                             -1, 0xb0a, -1, 0xd0c, -1, 0xf0e);
    return V::of(_mm256_shuffle_epi8(_mm256_broadcastsi128_si256(narrow), spread));
  } else {
#ifdef __AVX512F__
    // The forms with a full mask are the same instructions; GCC 12 warns, wrongly, about the
    // others.
    const __m256i narrow = _mm256_loadu_si256(static_cast<const __m256i*>(from));
    if constexpr (kIsHalf) return V::of(_mm512_maskz_cvtph_ps(0xffff, narrow));
    return math::reinterpret<V>(Full<uint32_t>::of(_mm512_maskz_cvtepu16_epi32(0xffff, narrow))
                                << 16);
#endif
  }
}

/// The bfloat16 nearest to each lane, in the lane's lower half.
template <bool Rounds>
OPLOOM_INLINE Full<uint32_t> bfloat16_bits(Full<float> x) {
  const auto all = math::bits(x);
  if constexpr (!Rounds) return all >> 16;
  return select(math::is_nan(x), all | 0x400000, all + 0x7fff + ((all >> 16) & 1)) >> 16;
}

/// Stores two registers, since AVX2 packs two at once. Unless it Rounds, T must hold the values.
template <class T, bool Rounds = true>
OPLOOM_INLINE void store_narrow(T* to, Full<float> first, Full<float> second) {
#ifdef __AVX512F__
  const auto narrow = [](Full<float> x) {
    if constexpr (std::is_same_v<T, Half>)
      return _mm512_maskz_cvtps_ph(0xffff, x.raw, _MM_FROUND_NO_EXC);
    return _mm512_maskz_cvtepi32_epi16(0xffff, (__m512i)bfloat16_bits<Rounds>(x).raw);
  };
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), narrow(first));
  _mm256_storeu_si256(reinterpret_cast<__m256i*>(to + 16), narrow(second));
#else
  if constexpr (std::is_same_v<T, Half>) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to), _mm256_cvtps_ph(first.raw, _MM_FROUND_NO_EXC));
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + 8),
                     _mm256_cvtps_ph(second.raw, _MM_FROUND_NO_EXC));
  } else {
    const __m256i packed = _mm256_packus_epi32((__m256i)bfloat16_bits<Rounds>(first).raw,
                                               (__m256i)bfloat16_bits<Rounds>(second).raw);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(to), _mm256_permute4x64_epi64(packed, 0xd8));
  }
#endif
}
#else
inline constexpr bool kHasNarrowFloats = false;

template <class T, int Lanes = Full<float>::kLanes>
math::Vec<float, Lanes> load_narrow(const void* from);
template <class T, bool Rounds = true>
void store_narrow(T* to, Full<float> first, Full<float> second);
#endif

}  // namespace oploom::cpu::OPLOOM_LEVEL
