#pragma once

// This program's malloc and mmap, and so its operator new, keep count and can be made to fail.

#include <cstdint>

namespace oploom::test {

/// Of all threads.
struct HeapUse {
  int64_t blocks;
  int64_t bytes;
  int64_t mapped_bytes;
};

HeapUse heap_use();

enum class Shortage : uint8_t {
  Brief,    ///< One allocation fails.
  Lasting,  ///< So does every one after it.
};

/// While this lives, `granted` allocations succeed, and then memory runs short.
class ShortOfMemory {
 public:
  ShortOfMemory(int64_t granted, Shortage shortage);
  ShortOfMemory(const ShortOfMemory&) = delete;
  ShortOfMemory& operator=(const ShortOfMemory&) = delete;
  ~ShortOfMemory();
};

/// Whether an allocation failed under the latest ShortOfMemory.
bool memory_ran_short();

}  // namespace oploom::test
