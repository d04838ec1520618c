// Finds the steps at the end of a plan that may write a session's next state over its present one,
// as an optimiser's do. They are pointwise, and so cannot fail. The executor runs them once nothing
// else can either, so a run that fails still leaves the state as it was.

#include "runtime/plan/plan.h"

namespace oploom::runtime {
namespace {

bool cannot_fail(const Step& step) {
  if (step.action != Step::Action::Kernel || !step.call->op.is_pointwise()) return false;
  const auto is_divisor = [](const Param& param) { return param.role == Role::Divisor; };
  return is_floating(step.call->common) || std::ranges::none_of(step.call->op.params, is_divisor);
}

/// The first step from which on all are such steps, and none gives an output.
int64_t start_of_tail(const Plan& plan) {
  int64_t after_outputs = 0;
  for (const PlannedOutput& output : plan.outputs) {
    if (output.buffer != nullptr) after_outputs = std::max(after_outputs, output.buffer->born + 1);
  }
  int64_t start = std::ssize(plan.steps);
  for (int64_t s = start; s-- > after_outputs && cannot_fail(plan.steps[s]);) {
    if (plan.steps[s].group_begin == s) start = s;
  }
  return start;
}

}  // namespace

void commit_state_in_place(const Program& program, Plan& plan) {
  if (!plan.is_last) return;
  const int64_t tail = start_of_tail(plan);
  std::vector<const Buffer*> present(plan.next_state.size());
  for (const Buffer* buffer : plan.outside_arena) {
    if (buffer->place == Buffer::Place::Imported && program.is_state(buffer->base)) {
      present[buffer->base - program.graph->inputs.size()] = buffer;
    }
  }
  for (size_t i = 0; i < plan.next_state.size(); ++i) {
    const auto& [next, buffer] = plan.next_state[i];
    if (buffer == nullptr || buffer->place != Buffer::Place::Arena || buffer->born < tail) continue;
    const Tensor& written = plan.steps[buffer->born].outs[0];
    if (!same_layout(next, written) || !next.is_contiguous() || offset_in_buffer(next) != 0)
      continue;
    if (present[i] != nullptr && !can_overwrite(plan, buffer->born, *present[i])) continue;
    buffer->place = Buffer::Place::Own;
    buffer->state = static_cast<int>(i);
    plan.outside_arena.push_back(buffer);
    plan.commit_steps = std::ssize(plan.steps) - tail;
  }
}

}  // namespace oploom::runtime
