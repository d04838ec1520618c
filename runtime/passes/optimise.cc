// What can be done to a program before any input is known.

#include <algorithm>

#include "runtime/graph/expanded_tensors.h"
#include "runtime/graph/program.h"

namespace oploom::runtime {
namespace {

/// Leaving out a random op would change what the next one draws.
bool has_effect(const Instruction& instruction) {
  return instruction.op != nullptr ? instruction.op->random
                                   : instruction.native->results == NativeOp::Results::None;
}

void remove_dead_nodes(Program& program) {
  std::vector<bool> needed(program.value_count());
  const auto need = [&](ValueId value) { needed[value] = true; };
  std::ranges::for_each(program.outputs, need);
  std::vector<Instruction> kept;
  for (auto at = program.instructions.rbegin(); at != program.instructions.rend(); ++at) {
    const auto is_needed = [&](ValueId value) -> bool { return needed[value]; };
    if (!has_effect(*at) && std::ranges::none_of(at->results, is_needed)) continue;
    at->for_each_use(need);
    kept.push_back(std::move(*at));
  }
  std::ranges::reverse(kept);
  program.instructions = std::move(kept);
}

void move_constants(Program& program) {
  for (Value& constant : program.constants) {
    const Tensor* tensor = constant.tensor();
    if (tensor == nullptr || tensor->device() == program.device) continue;
    constant = Value(expanded_like(without_repeats(*tensor).to(program.device), tensor->sizes()));
  }
}

}  // namespace

std::unique_ptr<Program> specialise(Program program, Device device) {
  const Options& options = program.options;
  program.device = device;
  if (options.remove_dead_nodes) remove_dead_nodes(program);
  if (options.merge_subexpressions) merge_common_subexpressions(program);
  move_constants(program);
  if (options.fold_constants) fold_constants(program);
  if (options.reuse_buffers) recompute_activations(program);
  if (options.rewrite_patterns && options.use_out_variants) rewrite_patterns(program);
  if (options.channels_last && device.is_cpu()) choose_channels_last(program);
  if (options.reuse_buffers) find_state_updates(program);
  auto special = std::make_unique<Program>(std::move(program));
  find_last_uses(*special);
  return special;
}

}  // namespace oploom::runtime
