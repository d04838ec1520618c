// The lock, the counters, the last error and the current device.

#include "tests/cuda_emulator/runtime_state.h"

#include <iterator>
#include <mutex>
#include <utility>

#include "tests/cuda_emulator/capture.h"
#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/launch_limits.h"

namespace emulator {
namespace {

std::recursive_mutex mutex;
bool work_pending = false;
int64_t host_waits = 0;
thread_local cudaError_t last_error = cudaSuccess;
thread_local int chosen_device = 0;
// No vector, since tensors with static lifetime are freed after a thread's objects.
thread_local int pushed_over[8];
thread_local size_t pushed_count = 0;

struct Description {
  const char* name;
  const char* text;
};

Description describe(cudaError_t status) {
  switch (status) {
    case cudaSuccess:
      return {"cudaSuccess", "no error"};
    case cudaErrorInvalidValue:
      return {"cudaErrorInvalidValue", "invalid argument"};
    case cudaErrorMemoryAllocation:
      return {"cudaErrorMemoryAllocation", "out of memory"};
    case cudaErrorInvalidConfiguration:
      return {"cudaErrorInvalidConfiguration", "invalid configuration argument"};
    case cudaErrorInvalidDevice:
      return {"cudaErrorInvalidDevice", "invalid device ordinal"};
    case cudaErrorInvalidResourceHandle:
      return {"cudaErrorInvalidResourceHandle", "invalid resource handle"};
    case cudaErrorNotReady:
      return {"cudaErrorNotReady", "device not ready"};
    case cudaErrorStreamCaptureUnsupported:
      return {"cudaErrorStreamCaptureUnsupported", "not permitted during a capture"};
    case cudaErrorStreamCaptureInvalidated:
      return {"cudaErrorStreamCaptureInvalidated", "an earlier error spoiled the capture"};
    default:
      return {"cudaErrorUnknown", "an error that the emulator never gives"};
  }
}

}  // namespace

Lock::Lock() { mutex.lock(); }
Lock::~Lock() { mutex.unlock(); }

cudaError_t refuse(cudaError_t status) { return last_error = status; }

int current_device() {
  const Lock lock;
  activity().needed_context[chosen_device] = true;
  return chosen_device;
}

void push_context(int device) {
  if (!is_device(device) || pushed_count == std::size(pushed_over)) fault("cannot push a context");
  pushed_over[pushed_count++] = std::exchange(chosen_device, device);
  current_device();
}

void pop_context() {
  if (pushed_count == 0) fault("there is no context to pop");
  chosen_device = pushed_over[--pushed_count];
}

Activity& activity() {
  static Activity& record = *new Activity;
  return record;
}

Activity take_activity() {
  const Lock lock;
  return std::exchange(activity(), {});
}

void note_work(cudaStream_t stream) {
  activity().last_stream = stream;
  work_pending = true;
}

void note_host_wait() {
  if (std::exchange(work_pending, false)) ++activity().synchronisations;
  ++host_waits;
}

int64_t host_wait_count() { return host_waits; }

}  // namespace emulator

using namespace emulator;

cudaError_t cudaGetLastError() { return std::exchange(last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error; }
const char* cudaGetErrorName(cudaError_t status) { return describe(status).name; }
const char* cudaGetErrorString(cudaError_t status) { return describe(status).text; }

cudaError_t cudaGetDeviceCount(int* count) {
  *count = kDeviceCount;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = chosen_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  if (!is_device(device)) return refuse(cudaErrorInvalidDevice);
  chosen_device = device;
  current_device();
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  // Few, so that grids sized by the device stay cheap and their threads have to loop.
  constexpr int kMultiprocessors = 2;
  if (!is_device(device)) return refuse(cudaErrorInvalidDevice);
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
      *value = kMaxBlockThreads;
      return cudaSuccess;
    case cudaDevAttrMaxSharedMemoryPerBlock:
      *value = kMaxSharedBytes;
      return cudaSuccess;
    case cudaDevAttrWarpSize:
      *value = warpSize;
      return cudaSuccess;
    case cudaDevAttrMultiProcessorCount:
      *value = kMultiprocessors;
      return cudaSuccess;
    case cudaDevAttrMemoryPoolsSupported:
      *value = 1;
      return cudaSuccess;
  }
  return refuse(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSynchronize() {
  const Lock lock;
  current_device();
  if (spoil_captures()) return refuse(cudaErrorStreamCaptureUnsupported);
  note_host_wait();
  return cudaSuccess;
}
