#pragma once

// What a test may ask of the emulator beyond CUDA's own interface.

#include <cstdint>
#include <vector>

#include "emulator/runtime_api.h"

#pragma GCC visibility push(default)

namespace emulator {

inline constexpr int kDeviceCount = 2;

/// Every 16 bits of fresh memory. It is NaN in each float format, and far too large as an index.
inline constexpr uint64_t kPoison = 0x7ffd'7ffd'7ffd'7ffd;

/// The order of a grid's blocks and of a block's threads. Varied picks anew for each launch.
enum class Order { Varied, Forward, Reverse, Shuffled };

/// The default is Varied, or the value of OPLOOM_EMULATOR_ORDER in lower case.
void set_order(Order order);
/// Restarts the choices of Varied and Shuffled. The default is 1, or OPLOOM_EMULATOR_SEED.
void set_seed(uint64_t seed);

/// Allocations fail past this many bytes on a device. Returns the former limit.
size_t set_memory_limit(size_t bytes);
size_t bytes_in_use(int device = 0);
size_t events_in_use();

struct StreamWait {
  cudaStream_t waiting;
  /// Where the event was recorded.
  cudaStream_t awaited;
};

struct Activity {
  /// Kernels and library calls.
  int64_t launches = 0;
  /// What a graph holds counts in nothing else.
  int64_t graph_launches = 0;
  /// Copies and memsets.
  int64_t transfers = 0;
  /// The times that the host waited for queued work.
  int64_t synchronisations = 0;
  /// The stream of the latest launch or transfer.
  cudaStream_t last_stream = nullptr;
  std::vector<StreamWait> waits;
  /// Where the events that the host waited for were recorded.
  std::vector<cudaStream_t> host_waits;
  /// By device: whether a call needed its context, which CUDA would have created if need be.
  bool needed_context[kDeviceCount] = {};
};

/// What has happened since the last call of this.
Activity take_activity();

}  // namespace emulator

#pragma GCC visibility pop
