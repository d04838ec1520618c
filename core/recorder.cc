#include "core/recorder.h"

#include <utility>

namespace oploom {
namespace {

thread_local Recorder* own_recorder = nullptr;

}  // namespace

std::atomic<int> detail::recorder_count{0};

Recorder* recorder_of_thread() { return own_recorder; }

RecorderScope::RecorderScope(Recorder* recorder)
    : outer_(std::exchange(own_recorder, recorder)), counts_(recorder != nullptr) {
  if (counts_) ++detail::recorder_count;
}

RecorderScope::~RecorderScope() {
  if (counts_) --detail::recorder_count;
  own_recorder = outer_;
}

}  // namespace oploom
