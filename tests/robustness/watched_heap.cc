#include "tests/robustness/watched_heap.h"

#include <malloc.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "oploom/export.h"

namespace oploom::test {
namespace {

std::atomic<int64_t> live_blocks;
std::atomic<int64_t> live_bytes;
std::atomic<int64_t> live_mapped_bytes;
std::atomic<bool> is_short;
std::atomic<bool> is_lasting;
std::atomic<int64_t> grants_left;

bool refuses() {
  if (!is_short) return false;
  const int64_t left = grants_left--;
  if (left > 0 || (left < 0 && !is_lasting)) return false;
  errno = ENOMEM;
  return true;
}

void* counted(void* memory, int64_t sign) {
  if (memory == nullptr) return nullptr;
  live_blocks += sign;
  live_bytes += sign * static_cast<int64_t>(malloc_usable_size(memory));
  return memory;
}

}  // namespace

HeapUse heap_use() { return {live_blocks, live_bytes, live_mapped_bytes}; }

ShortOfMemory::ShortOfMemory(int64_t granted, Shortage shortage) {
  grants_left = granted;
  is_lasting = shortage == Shortage::Lasting;
  is_short = true;
}

ShortOfMemory::~ShortOfMemory() { is_short = false; }

bool memory_ran_short() { return grants_left < 0; }

// NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)
extern "C" {

void* __libc_malloc(size_t bytes);
void* __libc_calloc(size_t count, size_t bytes);
void* __libc_realloc(void* memory, size_t bytes);
void* __libc_memalign(size_t alignment, size_t bytes);
void __libc_free(void* memory);

OPLOOM_API void* malloc(size_t bytes) noexcept {
  return refuses() ? nullptr : counted(__libc_malloc(bytes), 1);
}

OPLOOM_API void* calloc(size_t count, size_t bytes) noexcept {
  return refuses() ? nullptr : counted(__libc_calloc(count, bytes), 1);
}

OPLOOM_API void* realloc(void* memory, size_t bytes) noexcept {
  return refuses() ? nullptr : counted(__libc_realloc(counted(memory, -1), bytes), 1);
}

OPLOOM_API void* memalign(size_t alignment, size_t bytes) noexcept {
  return refuses() ? nullptr : counted(__libc_memalign(alignment, bytes), 1);
}

OPLOOM_API void* aligned_alloc(size_t alignment, size_t bytes) noexcept {
  return memalign(alignment, bytes);
}

OPLOOM_API int posix_memalign(void** memory, size_t alignment, size_t bytes) noexcept {
  *memory = memalign(alignment, bytes);
  return *memory != nullptr ? 0 : ENOMEM;
}

OPLOOM_API void free(void* memory) noexcept { __libc_free(counted(memory, -1)); }

OPLOOM_API void* mmap(void* address, size_t bytes, int access, int flags, int file,
                      off_t offset) noexcept {
  if (refuses()) return MAP_FAILED;
  const int64_t result = syscall(SYS_mmap, address, bytes, access, flags, file, offset);
  if (result != -1) live_mapped_bytes += static_cast<int64_t>(bytes);
  return reinterpret_cast<void*>(result);  // NOLINT(performance-no-int-to-ptr)
}

OPLOOM_API int munmap(void* address, size_t bytes) noexcept {
  live_mapped_bytes -= static_cast<int64_t>(bytes);
  return static_cast<int>(syscall(SYS_munmap, address, bytes));
}
}
// NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name)

}  // namespace oploom::test
