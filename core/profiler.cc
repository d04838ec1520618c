#include "oploom/profiler.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <new>
#include <tuple>
#include <utility>

#include "core/dispatch.h"
#include "core/profiler_hooks.h"

namespace oploom {

std::atomic<uint64_t> detail::current_recording{0};

namespace {

using detail::current_recording;

thread_local int64_t cached_thread_id = 0;
thread_local int64_t bytes_allocated_here = 0;

int64_t thread_id() {
  if (cached_thread_id == 0) cached_thread_id = gettid();
  return cached_thread_id;
}

int64_t now_ns() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

struct QueuedSpan {
  /// The thread, and the time at which it was queued.
  std::pair<int64_t, int64_t> origin;
  std::unique_ptr<DeviceSpan> span;
};

/// Where events go when they end.
struct Sink {
  /// Never destroyed, since other threads may still call ops while the process exits.
  static Sink& instance() {
    static Sink& sink = *new Sink;
    return sink;
  }

  void detach() {
    events = nullptr;
    spans.clear();
    current_recording = 0;
  }

  std::mutex mutex;
  std::vector<ProfileEvent>* events = nullptr;
  std::vector<QueuedSpan> spans;
  uint64_t recordings = 0;
  int64_t started_ns = 0;

 private:
  Sink() {
    // A worker that is forked during a recording would collect events that nobody reads.
    const auto in_child = [] {
      cached_thread_id = 0;
      instance().detach();
      instance().mutex.unlock();
    };
    pthread_atfork([] { instance().mutex.lock(); }, [] { instance().mutex.unlock(); }, in_child);
  }
};

/// Gives each event the device time of what its thread queued while it was open.
void add_device_times(std::vector<ProfileEvent>& events, std::vector<QueuedSpan>& spans) {
  std::ranges::sort(spans, {}, &QueuedSpan::origin);
  std::vector<int64_t> sums = {0};
  for (const QueuedSpan& queued : spans) {
    sums.push_back(sums.back() + queued.span->wait_for_duration());
  }
  for (ProfileEvent& event : events) {
    const auto sum_until = [&](int64_t ns) {
      const auto after =
          std::ranges::upper_bound(spans, std::pair(event.thread, ns), {}, &QueuedSpan::origin);
      return sums[after - spans.begin()];
    };
    event.total_device_ns = sum_until(event.start_ns + event.total_ns) - sum_until(event.start_ns);
    event.self_device_ns = event.total_device_ns;
  }
}

/// Works out the nesting from the times. A stack kept while recording would not do, because labels
/// in coroutines end out of order, and on other threads.
void subtract_nested(std::vector<ProfileEvent>& events) {
  const auto end = [](const ProfileEvent& event) { return event.start_ns + event.total_ns; };
  std::ranges::sort(events, {}, [](const ProfileEvent& event) {
    return std::tuple(event.start_ns, -event.total_ns);
  });
  std::vector<ProfileEvent*> by_thread;
  by_thread.reserve(events.size());
  for (ProfileEvent& event : events) by_thread.push_back(&event);
  std::ranges::stable_sort(by_thread, {}, &ProfileEvent::thread);

  std::vector<ProfileEvent*> enclosing;
  for (ProfileEvent* event : by_thread) {
    while (!enclosing.empty() &&
           (enclosing.back()->thread != event->thread || end(*enclosing.back()) < end(*event))) {
      enclosing.pop_back();
    }
    event->depth = static_cast<int>(enclosing.size());
    if (!enclosing.empty()) {
      ProfileEvent& parent = *enclosing.back();
      parent.self_ns -= std::min(parent.self_ns, event->total_ns);
      parent.self_device_ns -= std::min(parent.self_device_ns, event->total_device_ns);
      parent.self_bytes -= std::min(parent.self_bytes, event->total_bytes);
    }
    enclosing.push_back(event);
  }
}

}  // namespace

Profiler::Profiler() {
  Sink& sink = Sink::instance();
  const std::lock_guard lock(sink.mutex);
  if (sink.events != nullptr) throw Error("another profiler is already recording");
  sink.events = &events_;
  sink.started_ns = now_ns();
  current_recording = ++sink.recordings;
}

Profiler::~Profiler() {
  Sink& sink = Sink::instance();
  const std::lock_guard lock(sink.mutex);
  if (sink.events == &events_) sink.detach();
}

Profile Profiler::stop() {
  Profile profile;
  std::vector<QueuedSpan> spans;
  {
    Sink& sink = Sink::instance();
    const std::lock_guard lock(sink.mutex);
    if (sink.events == &events_) {
      spans.swap(sink.spans);
      sink.detach();
    }
    profile.events.swap(events_);
  }
  add_device_times(profile.events, spans);
  subtract_nested(profile.events);
  return profile;
}

struct RecordFunction::Open {
  ProfileEvent event;
  uint64_t recording;
  int64_t bytes_before;
};

RecordFunction::RecordFunction(std::string_view label) {
  if (!is_profiling()) return;
  ProfileEvent event;
  event.name = label;
  event.is_label = true;
  begin(std::move(event));
}

RecordFunction::RecordFunction(detail::CallEvent event) { begin(std::move(event)); }

void RecordFunction::begin(ProfileEvent&& event) {
  const uint64_t recording = current_recording;
  if (recording == 0) return;
  open_ = std::make_unique<Open>(Open{std::move(event), recording, bytes_allocated_here});
  open_->event.thread = thread_id();
  open_->event.start_ns = now_ns();
}

RecordFunction::~RecordFunction() {
  if (open_ == nullptr) return;
  ProfileEvent& event = open_->event;
  event.self_ns = event.total_ns = now_ns() - event.start_ns;
  if (event.thread == thread_id()) {
    event.self_bytes = event.total_bytes = bytes_allocated_here - open_->bytes_before;
  }
  Sink& sink = Sink::instance();
  const std::lock_guard lock(sink.mutex);
  if (current_recording != open_->recording) return;
  event.start_ns -= sink.started_ns;
  try {
    sink.events->push_back(std::move(event));
  } catch (const std::bad_alloc&) {
    sink.detach();  // The op has succeeded, so the recording ends here rather than the program.
  }
}

detail::CallEvent describe_call(const Op& op, Form form, const Arg* args) {
  detail::CallEvent event;
  event.name = form_name(op, form);
  for_each_tensor(op, args, [&](const Tensor& tensor, const Param& /*param*/) {
    event.input_shapes.emplace_back(tensor.sizes().begin(), tensor.sizes().end());
  });
  return event;
}

void record_allocation(size_t bytes) { bytes_allocated_here += static_cast<int64_t>(bytes); }

bool wants_device_spans() { return is_profiling(); }

void record_device_span(std::unique_ptr<DeviceSpan> span) noexcept {
  Sink& sink = Sink::instance();
  const std::lock_guard lock(sink.mutex);
  if (sink.events == nullptr) return;
  try {
    sink.spans.push_back({{thread_id(), now_ns() - sink.started_ns}, std::move(span)});
  } catch (const std::bad_alloc&) {
    sink.detach();
  }
}

}  // namespace oploom
