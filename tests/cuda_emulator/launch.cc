#include "emulator/launch.h"

#include "tests/cuda_emulator/capture.h"
#include "tests/cuda_emulator/device_memory.h"
#include "tests/cuda_emulator/launch_limits.h"
#include "tests/cuda_emulator/runtime_state.h"
#include "tests/cuda_emulator/scheduler.h"

namespace emulator {
namespace {

bool fits(dim3 sizes, dim3 limits) {
  return sizes.x > 0 && sizes.y > 0 && sizes.z > 0 && sizes.x <= limits.x && sizes.y <= limits.y &&
         sizes.z <= limits.z;
}

}  // namespace

void run_launch(const Launch& launch) {
  const dim3 threads = launch.threads;
  if (!fits(launch.blocks, kMaxGrid) || !fits(threads, kMaxBlock) ||
      threads.x * threads.y * threads.z > kMaxBlockThreads) {
    refuse(cudaErrorInvalidConfiguration);
  } else if (launch.shared_bytes > kMaxSharedBytes || launch.parameter_bytes > kMaxParameterBytes) {
    refuse(cudaErrorInvalidValue);
  } else {
    library_call(launch.stream, [launch] { run_grid(launch); });
  }
}

cudaError_t library_call(cudaStream_t stream, const std::function<void()>& body) {
  const Lock lock;
  const int device = current_device();
  if (device_of(stream) != device) return refuse(cudaErrorInvalidResourceHandle);
  const bool ran = run_unless_captured(stream, [device, body] {
    const DeviceAccess access(device);
    body();
    check_red_zones(device);
  });
  if (ran) {
    ++activity().launches;
    note_work(stream);
  }
  return cudaSuccess;
}

}  // namespace emulator
