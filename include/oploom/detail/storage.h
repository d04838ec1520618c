#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "oploom/device.h"

namespace oploom::detail {

/// A counted block of memory, shared by a tensor and its views.
struct Storage {
  std::byte* data = nullptr;
  size_t bytes = 0;
  /// Frees the memory and this record. It runs on whichever thread drops the last reference.
  void (*destroy)(Storage*) = nullptr;
  int64_t references = 1;
  /// Not 0 once a gradient tape knows this memory. Unlike the address, it is never used again.
  uint64_t identity = 0;
  /// The record that owns the memory, if this one only gives it another identity.
  Storage* original = nullptr;
  Device device;
  bool read_only = false;
  /// The memory is the caller's, so a tensor on it is never resized.
  bool borrowed = false;
  /// There is no memory at `data`: the graph planner works out shapes on such tensors.
  bool placeholder = false;
};

/// Owns one reference. It uses the atomic builtins because <atomic> is slow to compile.
class StorageRef {
 public:
  StorageRef() = default;
  /// A cache may hand out a record that was used before.
  explicit StorageRef(Storage* adopted) : storage_(adopted) { adopted->identity = 0; }
  StorageRef(const StorageRef& other) : storage_(other.storage_) {
    if (storage_) __atomic_fetch_add(&storage_->references, 1, __ATOMIC_RELAXED);
  }
  StorageRef(StorageRef&& other) noexcept : storage_(std::exchange(other.storage_, nullptr)) {}
  StorageRef& operator=(StorageRef other) noexcept {
    std::swap(storage_, other.storage_);
    return *this;
  }
  ~StorageRef() {
    if (storage_ == nullptr) return;
    // A sole owner cannot race with anyone, and skips the locked instruction.
    if (__atomic_load_n(&storage_->references, __ATOMIC_ACQUIRE) == 1 ||
        __atomic_sub_fetch(&storage_->references, 1, __ATOMIC_ACQ_REL) == 0) {
      storage_->destroy(storage_);
    }
  }

  Storage* get() const { return storage_; }
  Storage* operator->() const { return storage_; }

 private:
  Storage* storage_ = nullptr;
};

}  // namespace oploom::detail
