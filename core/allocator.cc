#include "core/allocator.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <new>

#include "core/fail.h"
#include "core/poison.h"
#include "core/profiler_hooks.h"
#include "oploom/settings.h"

namespace oploom {
namespace {

using detail::Storage;

constexpr size_t kCacheLine = 64;
constexpr size_t kHugePage = size_t{2} << 20;
// malloc is quick below this; above, it may hand pages back to the system on every free.
constexpr size_t kSmallestCached = size_t{32} << 10;
constexpr size_t kClassesPerDoubling = 8;

std::byte* align_up(void* address, size_t alignment) {
  const auto misalignment = reinterpret_cast<uintptr_t>(address) % alignment;
  return static_cast<std::byte*>(address) + (misalignment == 0 ? 0 : alignment - misalignment);
}

/// A large block. While cached, it is on the list of its size class, newest first.
struct Block : Storage {
  void* mapping = nullptr;
  size_t mapped_bytes = 0;
  size_t capacity = 0;
  uint64_t freed_at = 0;
  Block* older = nullptr;
  Block* newer = nullptr;
};

/// Rounds up by at most an eighth, so that similar sizes share blocks.
size_t capacity_for(size_t bytes) {
  const size_t step = std::bit_floor(bytes) / kClassesPerDoubling;
  return (bytes + step - 1) / step * step;
}

size_t size_class(size_t capacity) {
  const size_t step = std::bit_floor(capacity) / kClassesPerDoubling;
  return std::countr_zero(step) * kClassesPerDoubling + capacity / step - kClassesPerDoubling;
}

Block* map_block(size_t capacity) {
  const bool huge = capacity >= kHugePage;
  const size_t length = capacity + (huge ? kHugePage : 0) + 2 * kRedZoneBytes;
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  auto* block = new (std::nothrow) Block;
  if (block == nullptr) {
    munmap(mapping, length);
    return nullptr;
  }
  block->mapping = mapping;
  block->mapped_bytes = length;
  block->capacity = capacity;
  block->data =
      align_up(static_cast<std::byte*>(mapping) + kRedZoneBytes, huge ? kHugePage : kCacheLine);
  poison(mapping, length);
#ifdef MADV_HUGEPAGE
  if (huge) madvise(block->data, capacity, MADV_HUGEPAGE);
#endif
  return block;
}

void unmap_block(Block* block) {
  unpoison(block->mapping, block->mapped_bytes);
  munmap(block->mapping, block->mapped_bytes);
  delete block;
}

class BlockCache {
 public:
  /// Never destroyed, since tensors with static lifetime may be freed after it would be.
  static BlockCache& instance() {
    static BlockCache& cache = *new BlockCache;
    return cache;
  }

  Block* acquire(size_t bytes) {
    const size_t capacity = capacity_for(bytes);
    const std::lock_guard lock(mutex_);
    Block* block = classes_[size_class(capacity)].newest;
    if (block != nullptr) {
      unlink(block);
    } else {
      block = map_block(capacity);
    }
    if (block == nullptr) {
      shrink_to(0);
      block = map_block(capacity);
    }
    if (block != nullptr) stats_.live_bytes += capacity;
    return block;
  }

  void release(Block* block) {
    poison(block->data, block->capacity);
    const std::lock_guard lock(mutex_);
    stats_.live_bytes -= block->capacity;
    if (block->capacity > stats_.cache_limit) return unmap_block(block);
    shrink_to(stats_.cache_limit - block->capacity);
    List& list = classes_[size_class(block->capacity)];
    block->freed_at = ++clock_;
    block->newer = nullptr;
    block->older = list.newest;
    (list.newest != nullptr ? list.newest->newer : list.oldest) = block;
    list.newest = block;
    stats_.cached_bytes += block->capacity;
  }

  void set_limit(size_t bytes) {
    const std::lock_guard lock(mutex_);
    stats_.cache_limit = bytes;
    shrink_to(bytes);
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    shrink_to(0);
  }

  MemoryStats stats() {
    const std::lock_guard lock(mutex_);
    return stats_;
  }

 private:
  struct List {
    Block* newest = nullptr;
    Block* oldest = nullptr;
  };

  BlockCache() {
    // Otherwise a child could inherit the lock from a thread that it does not have.
    const auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  void unlink(Block* block) {
    List& list = classes_[size_class(block->capacity)];
    (block->newer != nullptr ? block->newer->older : list.newest) = block->older;
    (block->older != nullptr ? block->older->newer : list.oldest) = block->newer;
    stats_.cached_bytes -= block->capacity;
  }

  /// Unmaps the blocks that have waited longest.
  void shrink_to(size_t bytes) {
    const auto age = [](const List& list) {
      return list.oldest != nullptr ? list.oldest->freed_at : UINT64_MAX;
    };
    while (stats_.cached_bytes > bytes) {
      Block* oldest = std::ranges::min(classes_, {}, age).oldest;
      unlink(oldest);
      unmap_block(oldest);
    }
  }

  std::mutex mutex_;
  List classes_[64 * kClassesPerDoubling];
  uint64_t clock_ = 0;
  MemoryStats stats_{.live_bytes = 0, .cached_bytes = 0, .cache_limit = size_t{1} << 30};
};

/// The record and the elements share one malloc, which is far quicker than an aligned one.
Storage* allocate_small(size_t bytes) {
  void* memory = std::malloc(sizeof(Storage) + kCacheLine + bytes);
  if (memory == nullptr) return nullptr;
  auto* storage = new (memory) Storage;
  storage->data = align_up(storage + 1, kCacheLine);
  poison(storage + 1, kCacheLine + bytes);
  storage->destroy = [](Storage* self) { std::free(self); };
  return storage;
}

Storage* allocate_large(size_t bytes) {
  Block* block = BlockCache::instance().acquire(bytes);
  if (block == nullptr) return nullptr;
  block->references = 1;
  block->destroy = [](Storage* self) { BlockCache::instance().release(static_cast<Block*>(self)); };
  return block;
}

}  // namespace

detail::StorageRef allocate_host(size_t bytes) {
  Storage* storage = bytes < kSmallestCached ? allocate_small(bytes) : allocate_large(bytes);
  if (storage == nullptr) fail<OutOfMemoryError>("could not allocate {} bytes on cpu", bytes);
  storage->bytes = bytes;
  unpoison(storage->data, bytes);
  if (is_profiling()) record_allocation(bytes);
  return detail::StorageRef(storage);
}

MemoryStats memory_stats() { return BlockCache::instance().stats(); }
void set_cache_limit(size_t bytes) { BlockCache::instance().set_limit(bytes); }
void empty_cache() { BlockCache::instance().clear(); }

}  // namespace oploom
