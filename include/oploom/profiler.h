#pragma once

// Where the time and the memory go, op by op. docs/profiler.md is the guide.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "oploom/export.h"

namespace oploom {

/// One call of an op, or one labelled scope. "Self" leaves out the events nested in it.
struct ProfileEvent {
  std::string name;
  bool is_label = false;
  /// Of each tensor argument, in order.
  std::vector<std::vector<int64_t>> input_shapes;
  /// The system's id of the thread that began the event.
  int64_t thread = 0;
  /// How many events enclose this one.
  int depth = 0;
  /// Since the profiler started.
  int64_t start_ns = 0;
  int64_t self_ns = 0;
  int64_t total_ns = 0;
  /// Allocated, whether or not freed again.
  int64_t self_bytes = 0;
  int64_t total_bytes = 0;
  /// How long a CUDA stream took over the work that the event queued. The other times are the
  /// host's.
  int64_t self_device_ns = 0;
  int64_t total_device_ns = 0;
};

/// The sums over the events of one name, or of one name and set of shapes.
struct ProfileRow {
  std::string name;
  bool is_label = false;
  std::vector<std::vector<int64_t>> input_shapes;
  int64_t calls = 0;
  int64_t self_ns = 0;
  int64_t total_ns = 0;
  int64_t self_bytes = 0;
  int64_t total_bytes = 0;
  int64_t self_device_ns = 0;
  int64_t total_device_ns = 0;
};

/// Names sort in ascending order, and the others with the largest first.
enum class SortBy : uint8_t { SelfTime, TotalTime, Calls, Bytes, Name, DeviceTime };

struct SummaryOptions {
  SortBy sort_by = SortBy::SelfTime;
  size_t row_limit = SIZE_MAX;
  bool group_by_input_shape = false;
};

/// What a Profiler recorded.
struct OPLOOM_API Profile {
  /// In the order in which they began.
  std::vector<ProfileEvent> events;

  std::vector<ProfileRow> summary(const SummaryOptions& options = {}) const;
  /// summary() as text.
  std::string table(const SummaryOptions& options = {}) const;
  /// Writes a trace that Perfetto opens. If that fails it throws Error, and `path` is as it was.
  void export_chrome_trace(const std::string& path) const;
};

/// Records the ops and labels of all threads, from its construction until stop().
class OPLOOM_API Profiler {
 public:
  /// Throws Error if another is recording.
  Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  /// Hands over the events that have ended, once their work on devices has too. A second call gives
  /// none.
  Profile stop();

 private:
  std::vector<ProfileEvent> events_;
};

namespace detail {
struct CallEvent;
}

/// Makes its lifetime an event, if a profiler is recording. It may end on any thread.
class OPLOOM_API RecordFunction {
 public:
  explicit RecordFunction(std::string_view label);
  explicit RecordFunction(detail::CallEvent event);
  RecordFunction(const RecordFunction&) = delete;
  RecordFunction& operator=(const RecordFunction&) = delete;
  ~RecordFunction();

 private:
  struct Open;
  void begin(ProfileEvent&& event);

  std::unique_ptr<Open> open_;
};

}  // namespace oploom
