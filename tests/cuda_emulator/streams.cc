// Streams and events. Nothing is ever left to wait for, so waits are only checked and recorded.

#include <chrono>
#include <deque>
#include <optional>
#include <unordered_set>
#include <vector>

#include "tests/cuda_emulator/capture.h"
#include "tests/cuda_emulator/fault.h"
#include "tests/cuda_emulator/runtime_state.h"

using Clock = std::chrono::steady_clock;

struct CUstream_st {
  int device;
  unsigned long long id;
};

struct CUevent_st {
  int device;
  bool timed;
  cudaStream_t stream = nullptr;
  std::optional<Clock::time_point> recorded = std::nullopt;
  int64_t host_waits_before = 0;
};

namespace emulator {
namespace {

auto& stream_records = *new std::deque<CUstream_st>;
// As in CUDA, the next stream gets the handle of one that was destroyed, but never its id.
auto& free_handles = *new std::vector<cudaStream_t>;
// The ids below are those of the default streams, whose handles are 0, 1 and 2.
unsigned long long next_stream_id = 3;
auto& streams = *new std::unordered_set<cudaStream_t>;
auto& events = *new std::unordered_set<cudaEvent_t>;

bool is_default(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

CUevent_st& checked(cudaEvent_t event) {
  current_device();
  if (!events.contains(event)) fault("use of an event that was destroyed or never made");
  return *event;
}

}  // namespace

int device_of(cudaStream_t stream) {
  const int current = current_device();
  if (is_default(stream)) return current;
  if (!streams.contains(stream)) fault("use of a stream that was destroyed or never made");
  return stream->device;
}

size_t events_in_use() {
  const Lock lock;
  return events.size();
}

}  // namespace emulator

using namespace emulator;

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  const Lock lock;
  if (free_handles.empty()) free_handles.push_back(&stream_records.emplace_back());
  *stream = free_handles.back();
  free_handles.pop_back();
  **stream = {current_device(), next_stream_id++};
  streams.insert(*stream);
  return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Lock lock;
  if (streams.erase(stream) == 0) return refuse(cudaErrorInvalidResourceHandle);
  free_handles.push_back(stream);
  return cudaSuccess;
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id) {
  const Lock lock;
  device_of(stream);
  *id = is_default(stream) ? reinterpret_cast<uintptr_t>(stream) : stream->id;
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Lock lock;
  device_of(stream);
  if (spoil_capture(stream)) return refuse(cudaErrorStreamCaptureUnsupported);
  note_host_wait();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned) {
  const Lock lock;
  device_of(stream);
  if (spoil_capture(stream)) fault("events are not emulated in a capture");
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
  if (spoil_capture(stream)) fault("events are not emulated in a capture");
  event->stream = stream;
  event->recorded = Clock::now();
  event->host_waits_before = host_wait_count();
  return cudaSuccess;
}

// Work counts as unfinished until the host has waited, since a device may take that long.
cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Lock lock;
  const bool pending = checked(event).recorded && event->host_waits_before == host_wait_count();
  return pending ? refuse(cudaErrorNotReady) : cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Lock lock;
  if (!checked(event).recorded) return cudaSuccess;
  activity().host_waits.push_back(event->stream);
  note_host_wait();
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
