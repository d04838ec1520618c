// The first run of a plan finds its ranges of steps. A range is captured once two runs in a row
// have found its tensors at the same addresses, and is replayed for as long as they stay there.

#include "runtime/run/replay.h"

#include <algorithm>
#include <map>

#include "core/tensor_layout.h"

namespace oploom::runtime {
namespace {

using RunPlainly = std::function<void(int64_t, int64_t)>;

/// Inputs and outputs are elsewhere in each run, and a host tensor's value goes into the launch.
bool stays_put(const Program& program, const Buffer* buffer) {
  if (buffer == nullptr) return true;
  if (buffer->device != program.device) return false;
  return buffer->place == Buffer::Place::Arena || buffer->state >= 0 ||
         (buffer->place == Buffer::Place::Imported && program.is_state(buffer->base));
}

bool can_replay(const Program& program, const Step& step) {
  const auto stays = [&](const Buffer* buffer) { return stays_put(program, buffer); };
  const bool is_planned = step.action == Step::Action::Kernel || step.action == Step::Action::Copy;
  // The host draws the seeds, and keeps what an update in place overwrites.
  return is_planned && !step.instruction->is_random() && step.instruction->updates == nullptr &&
         std::ranges::all_of(step.reads, stays) && std::ranges::all_of(step.writes, stays);
}

/// One tensor for each buffer or constant, and one for all of the arena.
std::vector<CapturedWork::Use> uses_of(const Plan& plan, const StepRange& range) {
  std::map<const void*, CapturedWork::Use> by_memory;
  const auto add = [&](const Tensor& tensor, const Buffer* buffer) {
    if (!tensor.defined() || tensor.numel() == 0 || tensor.device().is_cpu()) return;
    const bool in_arena = buffer != nullptr && buffer->place == Buffer::Place::Arena;
    if (buffer != nullptr) {
      by_memory[in_arena ? nullptr : buffer] = {&tensor, true};
    } else if (TensorAccess::storage(tensor).get() != nullptr) {
      by_memory[tensor.data_ptr()] = {&tensor, false};
    }
  };
  for (int64_t s = range.begin; s < range.end; ++s) {
    const Step& step = plan.steps[s];
    for (size_t i = 0; i < step.reads.size(); ++i) add(step.arguments.tensors[i], step.reads[i]);
    for (size_t i = 0; i < step.writes.size(); ++i) add(step.outs[i], step.writes[i]);
  }
  std::vector<CapturedWork::Use> uses;
  uses.reserve(by_memory.size());
  for (const auto& [memory, use] : by_memory) uses.push_back(use);
  return uses;
}

/// Notes where the tensors are now, and tells whether any was elsewhere.
bool has_moved(StepRange& range) {
  bool moved = false;
  range.addresses.resize(range.uses.size());
  for (size_t i = 0; i < range.uses.size(); ++i) {
    const std::byte* address = range.uses[i].tensor->data_ptr();
    moved |= std::exchange(range.addresses[i], address) != address;
  }
  return moved;
}

std::vector<StepRange> find_ranges(const Program& program, const Plan& plan, int64_t begin,
                                   int64_t end, const RunPlainly& run_plainly) {
  std::vector<StepRange> step_ranges;
  for (int64_t first = begin; first < end; first = plan.steps[first].group_end) {
    const int64_t past = plan.steps[first].group_end;
    const int64_t waits = cuda_backend().host_waits();
    run_plainly(first, past);
    const bool replays = cuda_backend().host_waits() == waits &&
                         std::all_of(plan.steps.begin() + first, plan.steps.begin() + past,
                                     [&](const Step& step) { return can_replay(program, step); });
    if (step_ranges.empty() || step_ranges.back().replays != replays) {
      step_ranges.push_back({.begin = first, .replays = replays});
    }
    step_ranges.back().end = past;
  }
  for (StepRange& range : step_ranges) {
    if (!range.replays) continue;
    range.uses = uses_of(plan, range);
    has_moved(range);
  }
  return step_ranges;
}

void run_range(StepRange& range, Device device, const RunPlainly& run_plainly) {
  const auto run = [&] { run_plainly(range.begin, range.end); };
  if (!range.replays || has_moved(range)) {
    range.work = nullptr;
    return run();
  }
  if (range.work == nullptr) {
    try {
      range.work = cuda_backend().capture(device, run);
    } catch (const Error&) {
      // A capture runs nothing. A pack's kernel may wait, or call what CUDA cannot capture.
      range.replays = false;
      return run();
    }
  }
  range.work->replay(range.uses);
}

}  // namespace

void run_with_replay(const Program& program, Plan& plan, int64_t begin, int64_t end,
                     const RunPlainly& run_plainly) {
  if (begin == end) return;
  std::vector<StepRange>& step_ranges = plan.step_ranges[begin];
  if (step_ranges.empty()) {
    step_ranges = find_ranges(program, plan, begin, end, run_plainly);
    return;
  }
  for (StepRange& range : step_ranges) run_range(range, program.device, run_plainly);
}

}  // namespace oploom::runtime
