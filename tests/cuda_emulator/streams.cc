// Streams and events. Nothing is ever left to wait for, so waits are only checked and recorded.

#include <chrono>
#include <deque>
#include <optional>
#include <unordered_set>

#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/runtime_state.h"

using Clock = std::chrono::steady_clock;

struct CUstream_st {
  int device;
};

struct CUevent_st {
  int device;
  bool timed;
  cudaStream_t stream = nullptr;
  std::optional<Clock::time_point> recorded = std::nullopt;
};

namespace emulator {
namespace {

// Only grows, so that no later stream gets a destroyed one's address and hides a stale handle.
auto& stream_records = *new std::deque<CUstream_st>;
auto& streams = *new std::unordered_set<cudaStream_t>;
auto& events = *new std::unordered_set<cudaEvent_t>;

CUevent_st& checked(cudaEvent_t event) {
  if (!events.contains(event)) fault("use of an event that was destroyed or never made");
  return *event;
}

}  // namespace

int device_of(cudaStream_t stream) {
  if (stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread) {
    return current_device();
  }
  if (!streams.contains(stream)) fault("use of a stream that was destroyed or never made");
  return stream->device;
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  const Lock lock;
  streams.insert(*stream = &stream_records.emplace_back(CUstream_st{current_device()}));
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Lock lock;
  return streams.erase(stream) != 0 ? cudaSuccess : refuse(cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Lock lock;
  device_of(stream);
  note_host_wait();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  const Lock lock;
  device_of(stream);
  if (checked(event).recorded) activity().waits.push_back({stream, event->stream});
  return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  const Lock lock;
  events.insert(*event = new CUevent_st{current_device(), (flags & cudaEventDisableTiming) == 0});
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const Lock lock;
  checked(event);
  events.erase(event);
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Lock lock;
  if (checked(event).device != device_of(stream)) return refuse(cudaErrorInvalidResourceHandle);
  event->stream = stream;
  event->recorded = Clock::now();
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Lock lock;
  if (checked(event).recorded) note_host_wait();
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Lock lock;
  if (!checked(start).timed || !checked(end).timed || !start->recorded || !end->recorded ||
      start->device != end->device) {
    return refuse(cudaErrorInvalidResourceHandle);
  }
  *milliseconds =
      std::chrono::duration<float, std::milli>(*end->recorded - *start->recorded).count();
  return cudaSuccess;
}
