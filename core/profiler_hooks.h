#pragma once

// What the dispatcher and the allocators tell the profiler.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "core/op.h"
#include "oploom/profiler.h"

namespace oploom {
namespace detail {

/// Numbers the recording in progress; 0 when there is none.
[[gnu::visibility("hidden")]] extern std::atomic<uint64_t> current_recording;

/// An event that is no label, with its name and shapes filled in.
struct CallEvent : ProfileEvent {};

}  // namespace detail

inline bool is_profiling() {
  return detail::current_recording.load(std::memory_order_relaxed) != 0;
}

/// The name and input shapes of a call, for a RecordFunction.
detail::CallEvent describe_call(const Op& op, Form form, const Arg* args);

/// Charges an allocation to the events that are open on this thread.
OPLOOM_API void record_allocation(size_t bytes);

/// Work that was queued on a device.
struct DeviceSpan {
  virtual ~DeviceSpan() = default;
  /// In nanoseconds.
  virtual int64_t wait_for_duration() = 0;
};

/// is_profiling(), for a backend that is another library.
OPLOOM_API bool wants_device_spans();

/// Charges the span to the events that are open on this thread. Nobody waits for it until the
/// profiler stops, so recording does not change how the host and the device overlap.
OPLOOM_API void record_device_span(std::unique_ptr<DeviceSpan> span) noexcept;

}  // namespace oploom
