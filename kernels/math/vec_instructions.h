#pragma once

// The few instructions that the compiler's vector extensions cannot spell. Each is optional:
// vec_functions.h has a portable form for a register that is not listed here.

#include "core/convert.h"

#if defined(__CUDACC__)
#elif defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace oploom::math {
inline namespace OPLOOM_LEVEL {

enum class Rounding { Nearest, Down, Up, TowardZero };  // In the order of x86's immediate.

namespace instruction {

// So that the names exist at every level. nvcc rejects a call of one that is no template, even
// inside `requires`.
template <class Raw>
void fma(Raw, Raw, Raw) = delete;
template <class Raw>
void sqrt(Raw) = delete;
template <class Raw>
void widen(Raw) = delete;
template <Rounding, class Raw>
void round(Raw) = delete;

template <class Raw>
void min(Raw, Raw) = delete;
template <class Raw>
void max(Raw, Raw) = delete;
template <class Raw>
void any(Raw) = delete;

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA) || defined(__CUDACC__)
inline constexpr bool kHasFma = true;
#else
inline constexpr bool kHasFma = false;
#endif

#if defined(__SSE2__) && !defined(__CUDACC__)
OPLOOM_INLINE __m128 min(__m128 a, __m128 b) { return _mm_min_ps(a, b); }
OPLOOM_INLINE __m128d min(__m128d a, __m128d b) { return _mm_min_pd(a, b); }
OPLOOM_INLINE __m128 max(__m128 a, __m128 b) { return _mm_max_ps(a, b); }
OPLOOM_INLINE __m128d max(__m128d a, __m128d b) { return _mm_max_pd(a, b); }
OPLOOM_INLINE bool any(__m128i mask) { return _mm_movemask_epi8(mask) != 0; }
OPLOOM_INLINE __m128 sqrt(__m128 x) { return _mm_sqrt_ps(x); }
OPLOOM_INLINE __m128d sqrt(__m128d x) { return _mm_sqrt_pd(x); }
#endif

#if defined(__AVX2__) && !defined(__CUDACC__)
OPLOOM_INLINE __m128 fma(__m128 a, __m128 b, __m128 c) { return _mm_fmadd_ps(a, b, c); }
OPLOOM_INLINE __m256 fma(__m256 a, __m256 b, __m256 c) { return _mm256_fmadd_ps(a, b, c); }
OPLOOM_INLINE __m256d fma(__m256d a, __m256d b, __m256d c) { return _mm256_fmadd_pd(a, b, c); }
OPLOOM_INLINE __m256 min(__m256 a, __m256 b) { return _mm256_min_ps(a, b); }
OPLOOM_INLINE __m256d min(__m256d a, __m256d b) { return _mm256_min_pd(a, b); }
OPLOOM_INLINE __m256 max(__m256 a, __m256 b) { return _mm256_max_ps(a, b); }
OPLOOM_INLINE __m256d max(__m256d a, __m256d b) { return _mm256_max_pd(a, b); }
OPLOOM_INLINE bool any(__m256i mask) { return _mm256_movemask_epi8(mask) != 0; }
OPLOOM_INLINE __m256 sqrt(__m256 x) { return _mm256_sqrt_ps(x); }
OPLOOM_INLINE __m256d sqrt(__m256d x) { return _mm256_sqrt_pd(x); }
OPLOOM_INLINE __m256d widen(__m128 x) { return _mm256_cvtps_pd(x); }
template <Rounding Mode>
OPLOOM_INLINE __m256 round(__m256 x) {
  return _mm256_round_ps(x, static_cast<int>(Mode) | _MM_FROUND_NO_EXC);
}
template <Rounding Mode>
OPLOOM_INLINE __m256d round(__m256d x) {
  return _mm256_round_pd(x, static_cast<int>(Mode) | _MM_FROUND_NO_EXC);
}
#endif

// The forms with a full mask are the same instructions; GCC 12 warns, wrongly, about the others.
#if defined(__AVX512F__) && !defined(__CUDACC__)
OPLOOM_INLINE __m512 fma(__m512 a, __m512 b, __m512 c) { return _mm512_fmadd_ps(a, b, c); }
OPLOOM_INLINE __m512d fma(__m512d a, __m512d b, __m512d c) { return _mm512_fmadd_pd(a, b, c); }
OPLOOM_INLINE __m512 min(__m512 a, __m512 b) { return _mm512_maskz_min_ps(0xffff, a, b); }
OPLOOM_INLINE __m512d min(__m512d a, __m512d b) { return _mm512_maskz_min_pd(0xff, a, b); }
OPLOOM_INLINE __m512 max(__m512 a, __m512 b) { return _mm512_maskz_max_ps(0xffff, a, b); }
OPLOOM_INLINE __m512d max(__m512d a, __m512d b) { return _mm512_maskz_max_pd(0xff, a, b); }
OPLOOM_INLINE bool any(__m512i mask) { return _mm512_test_epi64_mask(mask, mask) != 0; }
OPLOOM_INLINE __m512 sqrt(__m512 x) { return _mm512_maskz_sqrt_ps(0xffff, x); }
OPLOOM_INLINE __m512d sqrt(__m512d x) { return _mm512_maskz_sqrt_pd(0xff, x); }
OPLOOM_INLINE __m512d widen(__m256 x) { return _mm512_maskz_cvtps_pd(0xff, x); }
template <Rounding Mode>
OPLOOM_INLINE __m512 round(__m512 x) {
  return _mm512_maskz_roundscale_ps(0xffff, x, static_cast<int>(Mode) | _MM_FROUND_NO_EXC);
}
template <Rounding Mode>
OPLOOM_INLINE __m512d round(__m512d x) {
  return _mm512_maskz_roundscale_pd(0xff, x, static_cast<int>(Mode) | _MM_FROUND_NO_EXC);
}
#endif

}  // namespace instruction
}  // namespace OPLOOM_LEVEL
}  // namespace oploom::math
