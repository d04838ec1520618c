#pragma once

// The tapes of the functions that one thread is inside, outermost first. Each op runs once, and
// every tape that follows one of its arguments records it.

#include "core/recorder.h"
#include "runtime/gradients/tape.h"

namespace oploom::runtime {

class TapeStack final : public Recorder {
 public:
  static TapeStack& of_this_thread();

  /// Makes `tape` the innermost while it lives.
  class Scope {
   public:
    explicit Scope(Tape& tape);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    RecorderScope recording_;
  };

  /// Stops all present tapes from recording, and returns what resume() takes.
  size_t pause() { return std::exchange(paused_, levels_.size()); }
  void resume(size_t paused) { paused_ = std::min(paused, levels_.size()); }

  bool run(const Op& op, Form form, const Arg* args, Tensor* const* outs,
           ResultObserver* observer) override;
  void viewed(const Op& op, Tensor* views, size_t count) override;
  void before_write(const Tensor& to) override;
  void after_write(const Tensor& to, const Tensor* from) override;
  bool traces(const Tensor& tensor) const override;

 private:
  struct Level {
    Tape* tape;
    /// As it was when this tape began.
    size_t paused;
  };

  std::vector<Level> levels_;
  /// The tapes before this one are under `no_grad`.
  size_t paused_ = 0;
  /// The next call is one that run() has passed back to the dispatcher.
  bool passes_next_ = false;
};

/// A dense copy. The tapes that are recording see it made.
Tensor copy_of(const Tensor& tensor);

}  // namespace oploom::runtime
