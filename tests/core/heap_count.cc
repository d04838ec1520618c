// Counts heap allocations by standing in for the C library's, or, under a sanitizer that does that
// itself, through its hook.

#include "tests/core/heap_count.h"

#include <cerrno>
#include <cstddef>

#include "oploom/export.h"

namespace {
thread_local int allocations = 0;
}

#ifndef __has_feature
#define __has_feature(name) 0
#endif

extern "C" {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) || \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)

OPLOOM_API void __sanitizer_malloc_hook(const volatile void*, size_t) { ++allocations; }

#else

void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);

OPLOOM_API void* malloc(size_t bytes) noexcept {
  ++allocations;
  return __libc_malloc(bytes);
}

OPLOOM_API void* calloc(size_t count, size_t bytes) noexcept {
  ++allocations;
  return __libc_calloc(count, bytes);
}

OPLOOM_API void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  ++allocations;
  return __libc_memalign(alignment, bytes);
}

OPLOOM_API int posix_memalign(void** memory, size_t alignment, size_t bytes) noexcept {
  *memory = aligned_alloc(alignment, bytes);
  return *memory != nullptr ? 0 : ENOMEM;
}

#endif
}

int oploom::test::allocations_so_far() { return allocations; }
