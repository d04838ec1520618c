#pragma once

// Tells AddressSanitizer which bytes of a block belong to no tensor. In other builds, does nothing.

#include <cstddef>

#if defined(__SANITIZE_ADDRESS__)
#define OPLOOM_HAS_ASAN
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define OPLOOM_HAS_ASAN
#endif
#endif

#ifdef OPLOOM_HAS_ASAN
#include <sanitizer/asan_interface.h>
#endif

namespace oploom {

#ifdef OPLOOM_HAS_ASAN
/// Kept poisoned on each side of a mapped block, whose neighbour could otherwise be a live one.
inline constexpr size_t kRedZoneBytes = 4096;
// Inlined, this looks to GCC like a read of uninitialised memory.
[[gnu::noinline]] inline void poison(void* start, size_t bytes) {
  __asan_poison_memory_region(start, bytes);
}
inline void unpoison(void* start, size_t bytes) { __asan_unpoison_memory_region(start, bytes); }
#else
inline constexpr size_t kRedZoneBytes = 0;
inline void poison(void* /*start*/, size_t /*bytes*/) {}
inline void unpoison(void* /*start*/, size_t /*bytes*/) {}
#endif

}  // namespace oploom
