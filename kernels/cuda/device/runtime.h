#pragma once

// The CUDA runtime, with its statuses turned into errors.

#include <cuda_runtime.h>

#include <cstdint>

namespace oploom::cuda {

/// Throws OutOfMemoryError or DeviceError, and clears the runtime's record of the status.
[[noreturn]] void fail_with(cudaError_t status);

inline void check(cudaError_t status) {
  if (status != cudaSuccess) fail_with(status);
}

/// Where this thread queues its work. While a kernel of the table runs, the device of its call is
/// the runtime's current one, and this is that device's stream.
cudaStream_t current_stream();

/// Copies from the device once the current stream gets there, and waits for it.
void read_back(void* host, const void* device, size_t bytes);

/// Copies to the device once the current stream gets there, and waits for it.
void upload(void* device, const void* host, size_t bytes);

/// How often this thread has called those two.
int64_t host_waits();

}  // namespace oploom::cuda
