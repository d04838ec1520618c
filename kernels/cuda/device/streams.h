#pragma once

// Devices, and each thread's stream on them.

#include <atomic>
#include <memory>

#include "kernels/cuda/device/runtime.h"
#include "oploom/device.h"

namespace oploom::cuda {

/// Throws DeviceError when there is no driver or no device.
int count_devices();

/// Makes a device the thread's current one for the length of a call. Every call into CUDA needs a
/// scope, or else the runtime creates a context on cuda:0 for it.
class DeviceScope {
 public:
  /// Throws ValueError when there is no such device.
  explicit DeviceScope(Device device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int device_;
  /// The device of the enclosing scope, or -1.
  int enclosing_;
};

/// This thread's stream on the device. These two need no scope, and fail only on bad arguments.
cudaStream_t chosen_stream(Device device);
void choose_stream(cudaStream_t handle, Device device);

/// Until it is called with null, this thread's work goes to `stream`, which is being captured. Uses
/// of tensors are still ordered on the chosen stream, where the graph will run.
void divert_work(cudaStream_t stream);

/// A stream that has been used. The caller may destroy the stream while the record lives, and CUDA
/// then gives its handle to another, so records are found by cudaStreamGetId, which is unique.
class StreamRecord {
 public:
  StreamRecord(cudaStream_t handle, Device device);
  StreamRecord(const StreamRecord&) = delete;
  StreamRecord& operator=(const StreamRecord&) = delete;
  ~StreamRecord();

  /// Valid only for the default stream, and for one that the calling thread has set or was given.
  cudaStream_t handle() const { return handle_; }

  /// An event that follows all the work that oploom has queued on the stream.
  cudaEvent_t latest_work() const;

  /// Whether that work is done, and no thread is in a position to queue more.
  bool is_idle() const;

 private:
  friend class DeviceScope;
  friend struct StreamChoice;

  cudaStream_t handle_;
  Device device_;
  /// Recorded after each call on the stream. The default stream skips that cost: it cannot be
  /// destroyed, so its event is recorded when somebody has to wait.
  cudaEvent_t done_ = nullptr;
  /// How many threads have the stream set.
  std::atomic<int> threads_ = 0;
};

using StreamRef = std::shared_ptr<StreamRecord>;

/// The record of a stream that exists, and of this thread's stream. Both need a scope.
StreamRef record_of(cudaStream_t handle, Device device);
const StreamRef& current_record(Device device);

/// For destructors: it makes its own scope, and ignores failure.
void destroy_event(cudaEvent_t event, Device device) noexcept;

}  // namespace oploom::cuda
