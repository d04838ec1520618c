#include "kernels/cuda/device/streams.h"

#include <map>
#include <mutex>
#include <utility>

#include "core/fail.h"
#include "kernels/cuda/device/context_calls.h"

namespace oploom::cuda {

/// A thread's hold on the record of a stream that it has set, other than the default one.
struct StreamChoice {
  explicit StreamChoice(StreamRef chosen) : record(std::move(chosen)) { ++record->threads_; }
  StreamChoice(const StreamChoice&) = delete;
  StreamChoice& operator=(const StreamChoice&) = delete;
  ~StreamChoice() { --record->threads_; }

  const StreamRef record;
};

namespace {

constexpr int kMostDevices = UINT8_MAX + 1;

// These have no destructors, since tensors with static lifetime are freed after a thread's objects.
thread_local int scoped_device = -1;
thread_local cudaStream_t diverted_to = nullptr;
thread_local cudaStream_t chosen_handles[kMostDevices];
/// Null until the thread first uses the stream that it has set.
thread_local const StreamChoice* choices[kMostDevices];

void set_handle(int device, cudaStream_t handle) {
  chosen_handles[device] = handle;
  delete std::exchange(choices[device], nullptr);
}

struct ResetAtThreadExit {
  ~ResetAtThreadExit() {
    for (int device = 0; device < kMostDevices; ++device) set_handle(device, nullptr);
  }
};

struct Records {
  std::mutex mutex;
  StreamRef defaults[kMostDevices];
  /// By device and stream id.
  std::map<std::pair<int, unsigned long long>, std::weak_ptr<StreamRecord>> others;
};

Records& records() {
  static Records& never_destroyed = *new Records;
  return never_destroyed;
}

const StreamRef& default_record(Device device) {
  const std::lock_guard lock(records().mutex);
  StreamRef& record = records().defaults[device.index];
  if (record == nullptr) record = std::make_shared<StreamRecord>(nullptr, device);
  return record;
}

void check_exists(Device device) {
  if (device.index >= count_devices()) {
    fail<ValueError>("expected a device index below {}, but got {}", count_devices(), device);
  }
}

}  // namespace

int count_devices() {
  static const int count = [] {
    int found = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&found); status != cudaSuccess) {
      static_cast<void>(cudaGetLastError());
      fail<DeviceError>("found no usable CUDA driver or device: {}", cudaGetErrorString(status));
    }
    return found;
  }();
  return count;
}

DeviceScope::DeviceScope(Device device) : device_(device.index), enclosing_(scoped_device) {
  if (enclosing_ == device_) return;
  check_exists(device);
  push_context(device_);
  scoped_device = device_;
}

// A failure here is one that lasts, so the next checked call reports it.
DeviceScope::~DeviceScope() {
  if (enclosing_ == device_) return;
  if (const StreamChoice* choice = choices[device_]) {
    cudaEventRecord(choice->record->done_, choice->record->handle_);
  }
  pop_context();
  scoped_device = enclosing_;
}

cudaStream_t current_stream() {
  if (diverted_to != nullptr) return diverted_to;
  return scoped_device >= 0 ? chosen_handles[scoped_device] : nullptr;
}

cudaStream_t chosen_stream(Device device) {
  check_exists(device);
  return diverted_to != nullptr ? diverted_to : chosen_handles[device.index];
}

void divert_work(cudaStream_t stream) { diverted_to = stream; }

void choose_stream(cudaStream_t handle, Device device) {
  check_exists(device);
  // That handle names another stream on each thread, and a tensor may be freed on any of them.
  if (handle == cudaStreamPerThread) {
    fail<ValueError>("expected a stream of its own, but got the per-thread default stream");
  }
  thread_local const ResetAtThreadExit reset;
  set_handle(device.index, handle == cudaStreamLegacy ? nullptr : handle);
}

StreamRecord::StreamRecord(cudaStream_t handle, Device device) : handle_(handle), device_(device) {
  check(cudaEventCreateWithFlags(&done_, cudaEventDisableTiming));
}

StreamRecord::~StreamRecord() { destroy_event(done_, device_); }

cudaEvent_t StreamRecord::latest_work() const {
  // A call in progress on this thread has not recorded its event yet.
  const StreamChoice* choice = choices[device_.index];
  if (handle_ == nullptr || (choice != nullptr && choice->record.get() == this)) {
    check(cudaEventRecord(done_, handle_));
  }
  return done_;
}

bool StreamRecord::is_idle() const {
  if (handle_ == nullptr || threads_ > 0) return false;
  const cudaError_t status = cudaEventQuery(done_);
  if (status != cudaErrorNotReady) check(status);
  static_cast<void>(cudaGetLastError());
  return status == cudaSuccess;
}

StreamRef record_of(cudaStream_t handle, Device device) {
  if (handle == nullptr || handle == cudaStreamLegacy) return default_record(device);
  std::pair<int, unsigned long long> key(device.index, 0);
  check(cudaStreamGetId(handle, &key.second));
  const std::lock_guard lock(records().mutex);
  auto& others = records().others;
  StreamRef record = others[key].lock();
  if (record == nullptr) {
    std::erase_if(others, [](const auto& entry) { return entry.second.expired(); });
    others[key] = record = std::make_shared<StreamRecord>(handle, device);
  }
  return record;
}

const StreamRef& current_record(Device device) {
  cudaStream_t handle = chosen_handles[device.index];
  if (handle == nullptr) return default_record(device);
  const StreamChoice*& choice = choices[device.index];
  if (choice == nullptr) choice = new StreamChoice(record_of(handle, device));
  return choice->record;
}

void destroy_event(cudaEvent_t event, Device device) noexcept {
  try {
    const DeviceScope scope(device);
    check(cudaEventDestroy(event));
  } catch (const std::exception&) {
    // The runtime has shut down or the context is lost, and the event has gone with it.
  }
}

}  // namespace oploom::cuda
