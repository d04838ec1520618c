#pragma once

// A result that the caches cannot hold is written past them. That spares reading each of its lines
// first, which is a quarter of the memory traffic of `add`.

#include <unistd.h>

#include <algorithm>
#include <cstdint>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace oploom::cpu {

inline bool outgrows_caches(int64_t bytes) {
  // Virtual machines report anything from 0 to the total of several sockets.
  constexpr int64_t kLeast = int64_t{32} << 20;
  constexpr int64_t kMost = int64_t{128} << 20;
  if (bytes < kLeast) return false;
#ifdef _SC_LEVEL3_CACHE_SIZE
  static const int64_t last_level = sysconf(_SC_LEVEL3_CACHE_SIZE);
  return bytes >= std::min(last_level, kMost);
#else
  return bytes >= kMost;
#endif
}

/// Each thread calls this after such writes, which are not ordered as others are.
inline void finish_bypassing() {
#ifdef __SSE2__
  _mm_sfence();
#endif
}

}  // namespace oploom::cpu
