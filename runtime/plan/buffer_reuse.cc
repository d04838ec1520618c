// Lets a step write over an input that nothing reads after it, where the kernel allows that.

#include "core/dispatch.h"
#include "core/outputs.h"
#include "runtime/plan/plan.h"

namespace oploom::runtime {
namespace {

/// Whether `reader` sees `buffer` only element for element as `out` would lie in it.
bool reads_in_step_with(const Step& reader, const Buffer& buffer, const Tensor& out) {
  bool safe = true;
  const Op& op = reader.call->op;
  for_each_tensor(op, reader.call->args, [&](const Tensor& tensor, const Param& param) {
    if (reader.reads[&tensor - reader.arguments.tensors.data()] != &buffer) return;
    safe = safe && tolerates_exact_alias(op, param) && tensor.dtype() == out.dtype() &&
           same_layout(tensor, out) && offset_in_buffer(tensor) == 0;
  });
  return safe;
}

}  // namespace

bool can_overwrite(const Plan& plan, int64_t time, const Buffer& buffer) {
  const Step& step = plan.steps[time];
  if (buffer.dies > time) return false;
  // Earlier steps of a fused group still have later blocks to read.
  for (int64_t s = step.group_begin; s <= time; ++s) {
    if (!reads_in_step_with(plan.steps[s], buffer, step.outs[0])) return false;
  }
  return true;
}

void reuse_dying_buffers(Plan& plan) {
  for (int64_t time = 0; time < std::ssize(plan.steps); ++time) {
    Step& step = plan.steps[time];
    if (step.action != Step::Action::Kernel || step.writes.size() != 1) continue;
    Buffer& result = *step.writes[0];
    // No kernel writes in place with more operands, and a long list would make this quadratic.
    if (result.place != Buffer::Place::Arena || step.reads.size() > kMaxArguments) continue;
    for (Buffer* candidate : step.reads) {
      const bool fits = candidate != nullptr && candidate->place == Buffer::Place::Arena &&
                        candidate->bytes == result.bytes;
      if (!fits || !can_overwrite(plan, time, *candidate)) continue;
      result.reuses = candidate;
      break;
    }
  }
}

}  // namespace oploom::runtime
