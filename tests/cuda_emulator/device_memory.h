#pragma once

// Each allocation is its own mapping: a guard page, a red zone, the data, a red zone of less than
// 256 bytes, and a guard page. Callers hold the Lock.

#include <cstddef>
#include <initializer_list>

namespace emulator {

inline constexpr int kHost = -1;
inline constexpr int kEveryDevice = -2;

/// Poisoned memory, or null if there is no room.
void* allocate(int device, size_t bytes);
void release(void* address);
size_t memory_limit();

/// The device that holds these bytes, or kHost. Faults if they leave a live allocation.
int owner_of(const void* address, size_t bytes);

/// While this lives, the calling thread may touch the memory of `device`.
class DeviceAccess {
 public:
  /// Naming addresses that will be touched only saves time.
  explicit DeviceAccess(int device, std::initializer_list<const void*> needed = {});
  ~DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
};

/// Faults if anything wrote just outside an allocation. Needs DeviceAccess.
void check_red_zones(int device);

}  // namespace emulator
