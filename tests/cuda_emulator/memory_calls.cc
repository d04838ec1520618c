// The runtime's allocation, copy and memset calls.

#include <cstring>

#include "tests/cuda_emulator/capture.h"
#include "tests/cuda_emulator/device_memory.h"
#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/runtime_state.h"

/// A pool keeps nothing, so that every allocation is poisoned and guarded.
struct CUmemPoolHandle_st {
  int device;
};

using namespace emulator;

namespace {

cudaError_t allocate_on(int device, void** address, size_t bytes, cudaStream_t stream) {
  *address = bytes == 0 ? nullptr : allocate(device, bytes);
  if (*address != nullptr) note_allocation(stream, *address, bytes);
  return bytes == 0 || *address != nullptr ? cudaSuccess : refuse(cudaErrorMemoryAllocation);
}

void transfer(cudaStream_t stream, const std::function<void()>& work) {
  device_of(stream);
  if (!run_unless_captured(stream, work)) return;
  ++activity().transfers;
  note_work(stream);
}

cudaMemcpyKind kind_between(int to, int from) {
  if (from == kHost) return to == kHost ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
  return to == kHost ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

}  // namespace

cudaError_t cudaMalloc(void** address, size_t bytes) {
  return cudaMallocAsync(address, bytes, nullptr);
}

cudaError_t cudaMallocAsync(void** address, size_t bytes, cudaStream_t stream) {
  const Lock lock;
  return allocate_on(device_of(stream), address, bytes, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** address, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  const Lock lock;
  device_of(stream);
  return allocate_on(pool->device, address, bytes, stream);
}

cudaError_t cudaFree(void* address) {
  cudaDeviceSynchronize();
  return cudaFreeAsync(address, nullptr);
}

cudaError_t cudaFreeAsync(void* address, cudaStream_t stream) {
  const Lock lock;
  device_of(stream);
  if (address != nullptr && !defer_release(stream, address)) release(address);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const Lock lock;
  const size_t used = bytes_in_use(current_device());
  *total = memory_limit();
  *free = used < *total ? *total - used : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  static CUmemPoolHandle_st pools[kDeviceCount] = {{0}, {1}};
  if (!is_device(device)) return refuse(cudaErrorInvalidDevice);
  *pool = &pools[device];
  return cudaSuccess;
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  if (properties->allocType != cudaMemAllocationTypePinned ||
      properties->location.type != cudaMemLocationTypeDevice) {
    return refuse(cudaErrorInvalidValue);
  }
  return cudaDeviceGetDefaultMemPool(pool, properties->location.id);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void* value) {
  return pool != nullptr && value != nullptr ? cudaSuccess : refuse(cudaErrorInvalidValue);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return pool != nullptr ? cudaSuccess : refuse(cudaErrorInvalidValue);
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  const Lock lock;
  const cudaError_t status = cudaMemcpyAsync(to, from, bytes, kind, nullptr);
  note_host_wait();
  return status;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  const Lock lock;
  const int destination = owner_of(to, bytes);
  if (kind != cudaMemcpyDefault && kind != kind_between(destination, owner_of(from, bytes))) {
    return refuse(cudaErrorInvalidValue);
  }
  owner_of(from, bytes);
  const auto* source = static_cast<const std::byte*>(from);
  auto* target = static_cast<std::byte*>(to);
  if (source < target + bytes && target < source + bytes) fault("a copy overlaps itself");
  const bool on_host = destination == kHost || owner_of(from, bytes) == kHost;
  if (on_host && spoil_capture(stream)) return refuse(cudaErrorStreamCaptureUnsupported);
  transfer(stream, [=] {
    const DeviceAccess access(kEveryDevice, {to, from});
    std::memcpy(to, from, bytes);
  });
  // A copy to pageable memory returns only when it is done.
  if (destination == kHost) note_host_wait();
  return cudaSuccess;
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  const Lock lock;
  if (bytes > 0 && (owner_of(to, bytes) != to_device || owner_of(from, bytes) != from_device)) {
    return refuse(cudaErrorInvalidValue);
  }
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream) {
  if (bytes == 0) return cudaSuccess;
  const Lock lock;
  const int device = owner_of(to, bytes);
  if (device == kHost) return refuse(cudaErrorInvalidValue);
  transfer(stream, [=] {
    const DeviceAccess access(device, {to});
    std::memset(to, value, bytes);
  });
  return cudaSuccess;
}
