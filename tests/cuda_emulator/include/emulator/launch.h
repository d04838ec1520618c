#pragma once

#include <cstddef>
#include <functional>

#include "emulator/device_code.h"
#include "emulator/runtime_api.h"

namespace emulator {

struct Launch {
  dim3 blocks;
  dim3 threads;
  size_t shared_bytes;
  cudaStream_t stream;
  size_t parameter_bytes;
  std::function<void()> thread;
  /// Tells kernels apart.
  const void* kernel;
  /// The address of any `__shared__` variable of the kernel's library or program.
  const void* shared_anchor;
};

#pragma GCC visibility push(default)
void run_launch(const Launch& launch);
/// Runs host code in place of a library's kernels. It may touch device memory, and counts as one
/// launch. A capture keeps it, to run later.
cudaError_t library_call(cudaStream_t stream, const std::function<void()>& body);
#pragma GCC visibility pop

/// Calls `thread` for every thread of the grid. A refusal is left for cudaGetLastError().
template <class Function>
void launch(dim3 blocks, dim3 threads, size_t shared_bytes, cudaStream_t stream,
            size_t parameter_bytes, const Function& thread, const void* kernel) {
  __shared__ char anchor;
  run_launch({blocks, threads, shared_bytes, stream, parameter_bytes, thread, kernel, &anchor});
}

}  // namespace emulator
