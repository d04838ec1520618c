#include "runtime/run/executor.h"

#include <algorithm>

#include "core/context.h"
#include "core/dispatch.h"
#include "core/outputs.h"
#include "core/overlap.h"
#include "core/profiler_hooks.h"
#include "core/tile_stack.h"
#include "runtime/run/debug_checks.h"
#include "runtime/run/interface_checks.h"
#include "runtime/run/replay.h"
#include "runtime/run/stopwatch.h"

namespace oploom::runtime {
namespace {

template <class Action>
class AtExit {
 public:
  explicit AtExit(Action action) : action_(action) {}
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() { action_(); }

 private:
  Action action_;
};

/// So that a plan keeps no input or output alive.
void unbind(Plan& plan) {
  for (const Buffer* buffer : plan.outside_arena) {
    for (const Buffer::User& user : buffer->users) TensorAccess::rebind(*user.tensor, {}, nullptr);
  }
  if (!plan.steps.empty() && plan.steps.back().writes.empty()) {
    for (Tensor& unplanned : plan.steps.back().outs) unplanned = Tensor();
  }
}

bool is_supplied(const Tensor& output, const Tensor& result) {
  return output.defined() && output.sizes() == result.sizes();
}

detail::CallEvent describe_group(const Plan& plan, const Step& first) {
  detail::CallEvent event;
  if (first.call) {
    event = describe_call(first.call->op, Form::Out, first.call->args);
  } else {
    event.name = first.instruction->node->op;
  }
  for (int64_t s = first.group_begin + 1; s < first.group_end; ++s) {
    event.name += " + " + form_name(plan.steps[s].call->op, Form::Out);
  }
  return event;
}

}  // namespace

// Only the CPU draws on the workspace. On CUDA, the allocator's own pool already reuses memory, and
// knows which streams still need it.
Executor::Executor(const Program& program, cuda::Stream stream)
    : program_(program),
      stream_(stream),
      plans_(program),
      workspace_(kCPU),
      frame_(program.value_count()),
      finished_(program.outputs.size()) {}

void Executor::rehearse(TensorList inputs, TensorList state, std::vector<Tensor>& outputs,
                        StepObserver* observer) {
  observer_ = observer;
  is_rehearsal_ = true;
  const AtExit restore([&] {
    observer_ = nullptr;
    is_rehearsal_ = false;
  });
  run(inputs, state, outputs);
}

void Executor::run(TensorList inputs, TensorList state, std::vector<Tensor>& outputs) {
  inputs_ = inputs;
  state_ = state;
  const WorkspaceScope scope(&workspace_);
  SeedScope seed;
  seed_ = &seed;
  const AtExit release([&] {
    undo_log_.clear();
    std::fill_n(frame_.begin(), program_.first_constant(), Slot());
    workspace_.end_round();
  });
  for (ValueId i = 0; program_.is_input(i); ++i) {
    frame_[i].base = i;
    frame_[i].memory = program_.is_state(i) ? state[i - inputs.size()] : inputs[i];
  }
  try {
    for (Plan* plan = &plans_.plan_for(0, frame_);; plan = &plans_.plan_for(plan->end, frame_)) {
      run_segment(*plan, outputs);
      if (plan->is_last) break;
    }
  } catch (...) {
    std::ranges::fill(frame_, Slot());
    std::ranges::fill(finished_, Tensor());
    undo_log_.roll_back();
    throw;
  }
  if (is_rehearsal_) undo_log_.roll_back();
}

void Executor::run_segment(Plan& plan, std::vector<Tensor>& outputs) {
  if (plan.is_last) check_supplied_outputs(*program_.graph, plan, outputs);
  if (observer_ != nullptr) observer_->planned(plan);
  const AtExit release([&] { unbind(plan); });
  bind(plan, outputs);
  const int64_t commit_begin = std::ssize(plan.steps) - plan.commit_steps;
  run_steps(plan, 0, commit_begin);
  for (const auto& [id, value, base, memory] : plan.exports) {
    frame_[id] = {value, base, memory != nullptr ? *memory : Tensor()};
  }
  if (plan.is_last) {
    stage_next_state(plan);
    finish_outputs(plan, outputs);
    // The last memory that a step or a copy could need.
    if (!state_.empty()) TileStack::of_this_thread();
    run_steps(plan, commit_begin, std::ssize(plan.steps));
    deliver_outputs(outputs);
    commit_state();
  }
  for (const ValueId value : plan.imports) {
    const bool is_dead = plan.is_last || program_.last_uses[value] < plan.end;
    if (is_dead && !program_.is_input(value)) frame_[value] = {};
  }
}

void Executor::bind(Plan& plan, TensorList outputs) {
  for (const Buffer* buffer : plan.outside_arena) {
    const auto bind_to = [&](const Tensor& memory) {
      std::byte* start = memory.data_ptr() - buffer->first_element;
      for (const Buffer::User& user : buffer->users) {
        TensorAccess::rebind(*user.tensor, TensorAccess::storage(memory), start + user.offset);
      }
    };
    if (buffer->place == Buffer::Place::Imported) {
      bind_to(*buffer->memory);
    } else {
      bind_to(memory_for(plan, *buffer, outputs));
    }
  }
}

Tensor Executor::memory_for(const Plan& plan, const Buffer& buffer, TensorList outputs) const {
  if (buffer.state >= 0 && !is_rehearsal_) return state_[buffer.state];
  if (buffer.output >= 0) {
    const Tensor& supplied = outputs[buffer.output];
    const Tensor& result = plan.outputs[buffer.output].tensor;
    if (!is_supplied(supplied, result)) {
      return allocate_tensor(buffer.bytes, kUInt8, buffer.device);
    }
    // An earlier step's result waits, since a later one might yet refuse its data.
    const bool by_last_step = plan.steps[buffer.born].group_end == std::ssize(plan.steps);
    if (by_last_step && state_.empty() && can_write_to(supplied, result) &&
        !copies_any_output(plan, outputs)) {
      return supplied;
    }
  }
  return Context(buffer.device).temporary(buffer.bytes, kUInt8);
}

bool Executor::must_copy(const Plan& plan, TensorList outputs, size_t index) const {
  const auto& [result, buffer] = plan.outputs[index];
  if (buffer == nullptr) return true;
  if (!is_supplied(outputs[index], result)) return buffer->output != static_cast<int>(index);
  return buffer->place == Buffer::Place::Imported && program_.is_input(buffer->base);
}

/// Such a copy takes memory after the last step, when it is too late to fail with nothing written.
bool Executor::copies_any_output(const Plan& plan, TensorList outputs) const {
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (must_copy(plan, outputs, i)) return true;
  }
  return false;
}

bool Executor::can_write_to(const Tensor& supplied, const Tensor& result) const {
  const auto overlaps = [&](const Tensor& input) { return may_overlap(input, supplied); };
  return same_layout(supplied, result) && std::ranges::none_of(inputs_, overlaps);
}

void Executor::run_steps(Plan& plan, int64_t begin, int64_t end) {
  const Options& options = program_.options;
  const bool watched = observer_ != nullptr || options.check_overlap ||
                       options.poison_dead_buffers || is_profiling();
  const auto run_plainly = [&](int64_t first, int64_t past) {
    for (auto step = plan.steps.begin() + first; step != plan.steps.begin() + past;
         step += step->group_end - step->group_begin) {
      program_.on_behalf_of(*step->instruction,
                            [&] { watched ? run_group_watched(plan, *step) : run_group(*step); });
    }
  };
  if (options.cuda_graphs && !program_.device.is_cpu() && !watched) {
    run_with_replay(program_, plan, begin, end, run_plainly);
  } else {
    run_plainly(begin, end);
  }
}

void Executor::run_group_watched(Plan& plan, Step& first) {
  const Options& options = program_.options;
  if (options.poison_dead_buffers) poison_dead_bytes(plan, plans_.arena(), first.group_begin);
  const Stopwatch stopwatch;
  // A fallback's boxed call records itself.
  if (is_profiling() && first.action != Step::Action::Fallback) {
    const RecordFunction event(describe_group(plan, first));
    run_group(first);
  } else {
    run_group(first);
  }
  if (observer_ != nullptr) {
    if (!program_.device.is_cpu()) cuda::synchronize(program_.device);
    observer_->ran(plan, first, stopwatch.ms());
  }
  for (int64_t s = first.group_begin; s < first.group_end && options.check_overlap; ++s) {
    check_no_immutable_overlap(program_, inputs_, plan.steps[s]);
  }
}

void Executor::run_group(Step& first) {
  if (first.chain != nullptr) return first.chain->run();
  if (first.instruction->updates != nullptr && !first.writes.empty() &&
      first.writes[0] == first.reads[0]) {
    return update_state(first);
  }
  switch (first.action) {
    case Step::Action::Kernel:
    case Step::Action::Dynamic:
      return run_kernel(*first.kernel, *first.call);
    case Step::Action::Copy:
      return copy_elements(first.outs[0], first.arguments.tensors[0]);
    case Step::Action::Fallback:
      return dispatch(first.call->op, Form::Functional, first.call->args, first.call->outs);
    case Step::Action::ReadElement:
      const Scalar element = first.arguments.tensors[0].item();
      if (first.instruction->is_random()) return seed_->start(element.to<int64_t>());
      frame_[first.instruction->results[0]].value = Value(Arg(element));
  }
}

void Executor::update_state(Step& step) {
  step.call->undo_log = &undo_log_;
  try {
    run_kernel(*step.kernel, *step.call);
  } catch (IndexError& error) {
    error.add_context(format_text("the write is past the capacity of the state {}",
                                  step.instruction->updates->public_name()));
    throw;
  }
}

/// A next value that is a view of some state is copied, before any state changes.
void Executor::stage_next_state(const Plan& plan) {
  for (size_t i = 0; i < state_.size(); ++i) {
    const auto& [next, buffer] = plan.next_state[i];
    if (same_elements(next, state_[i])) continue;
    Tensor& staged = finished_[plan.outputs.size() + i] = next;
    if (buffer != nullptr && buffer->place == Buffer::Place::Imported) {
      staged = Context(next.device()).temporary(next.sizes(), next.dtype());
      copy_elements(staged, next);
    }
  }
}

void Executor::commit_state() {
  for (size_t i = 0; i < state_.size(); ++i) {
    const Tensor next = std::exchange(finished_[finished_.size() - state_.size() + i], {});
    if (next.defined() && !is_rehearsal_) copy_elements(state_[i], next);
  }
}

/// Whatever can fail, or reads an input, is done before any of the caller's tensors is written.
void Executor::finish_outputs(const Plan& plan, TensorList outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& result = plan.outputs[i].tensor;
    const bool supplied = is_supplied(outputs[i], result);
    if (!must_copy(plan, outputs, i)) {
      finished_[i] = result;
      continue;
    }
    finished_[i] = supplied ? Context(result.device()).temporary(result.sizes(), result.dtype())
                            : allocate_tensor(result.sizes(), result.dtype(), result.device());
    copy_elements(finished_[i], result);
  }
}

void Executor::deliver_outputs(std::vector<Tensor>& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    Tensor result = std::move(finished_[i]);
    const bool written = outputs[i].numel() > 0 && outputs[i].data_ptr() == result.data_ptr();
    if (!written) deliver(outputs[i], std::move(result));
  }
}

}  // namespace oploom::runtime
