#include "kernels/cuda/device/runtime.h"

#include "core/fail.h"

namespace oploom::cuda {
namespace {

thread_local int64_t waits = 0;

void wait_for_stream() {
  ++waits;
  check(cudaStreamSynchronize(current_stream()));
}

}  // namespace

int64_t host_waits() { return waits; }

void fail_with(cudaError_t status) {
  static_cast<void>(cudaGetLastError());
  if (status == cudaErrorMemoryAllocation) fail<OutOfMemoryError>("out of device memory");
  fail<DeviceError>("CUDA failed: {}", cudaGetErrorString(status));
}

void read_back(void* host, const void* device, size_t bytes) {
  check(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, current_stream()));
  wait_for_stream();
}

void upload(void* device, const void* host, size_t bytes) {
  check(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, current_stream()));
  // Pinned memory is read only when the stream gets there.
  wait_for_stream();
}

}  // namespace oploom::cuda
