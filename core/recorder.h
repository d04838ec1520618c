#pragma once

// What the dispatcher tells a thread's gradient tapes. Outside `func::grad` there is no recorder,
// and a call pays one load.

#include <atomic>

#include "core/op.h"

namespace oploom {

class ResultObserver;

class Recorder {
 public:
  /// Runs the call, unless it returns false.
  virtual bool run(const Op& op, Form form, const Arg* args, Tensor* const* outs,
                   ResultObserver* observer) = 0;
  /// May replace the views that `op` has just made.
  virtual void viewed(const Op& op, Tensor* views, size_t count) = 0;
  virtual void before_write(const Tensor& to) = 0;
  /// `from` is null if no gradient passes through the write.
  virtual void after_write(const Tensor& to, const Tensor* from) = 0;
  /// Whether a gradient would flow through the tensor.
  virtual bool traces(const Tensor& tensor) const = 0;

 protected:
  ~Recorder() = default;
};

namespace detail {
[[gnu::visibility("hidden")]] extern std::atomic<int> recorder_count;
}

/// The calling thread's, or null.
OPLOOM_API Recorder* recorder_of_thread();

/// recorder_of_thread(), for the library's hot paths.
inline Recorder* current_recorder() {
  const bool is_any = detail::recorder_count.load(std::memory_order_relaxed) != 0;
  return is_any ? recorder_of_thread() : nullptr;
}

/// Gives the thread another recorder, or none, while it lives.
class RecorderScope {
 public:
  explicit RecorderScope(Recorder* recorder);
  RecorderScope(const RecorderScope&) = delete;
  RecorderScope& operator=(const RecorderScope&) = delete;
  ~RecorderScope();

 private:
  Recorder* outer_;
  bool counts_;
};

}  // namespace oploom
