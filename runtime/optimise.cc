// What can be done to a program before any input is known.

#include <algorithm>
#include <map>

#include "runtime/call_arguments.h"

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

bool can_fold(const Program& program, const Instruction& instruction) {
  bool known = true;
  instruction.for_each_use([&](ValueId value) { known = known && program.is_constant[value]; });
  return known && (instruction.op == nullptr || !instruction.op->random);
}

/// On the program's own device, whose math library may round unlike the CPU's.
void fold_constants(Program& program) {
  std::vector<int64_t> uses(program.value_count());
  for (const ValueId value : program.outputs) ++uses[value];
  for (const Instruction& instruction : program.instructions) {
    instruction.for_each_use([&](ValueId value) { ++uses[value]; });
  }
  std::vector<Instruction> kept;
  for (Instruction& instruction : program.instructions) {
    if (!can_fold(program, instruction)) {
      kept.push_back(std::move(instruction));
      continue;
    }
    program.on_behalf_of(instruction, [&] {
      const auto value_of = [&](ValueId value) { return program.constants[value]; };
      Value::List results =
          evaluate_eagerly(instruction, argument_values(instruction, value_of), program.device);
      for (size_t i = 0; i < instruction.results.size(); ++i) {
        const ValueId value = instruction.results[i];
        if (uses[value] > 0) program.constants[value] = std::move(results[i]);
        program.is_constant[value] = true;
      }
    });
    instruction.for_each_use([&](ValueId value) {
      if (--uses[value] == 0) program.constants[value] = {};
    });
  }
  program.instructions = std::move(kept);
}

void move_constants(Program& program) {
  for (Value& constant : program.constants) {
    if (constant.tensor() != nullptr) constant = Value(constant.tensor()->to(program.device));
  }
}

void pack_weights(Program& program) {
  std::map<std::pair<ValueId, const Op*>, Tensor> packed;
  for (Instruction& instruction : program.instructions) {
    const Op* op = instruction.op;
    if (op == nullptr || op->prepack == nullptr || program.falls_back(instruction)) continue;
    const ValueId value = instruction.args[op->packed_arg].value;
    if (value == kNoValue || program.constants[value].tensor() == nullptr) continue;
    const auto [entry, is_new] = packed.try_emplace({value, op});
    program.on_behalf_of(instruction, [&, entry = entry, is_new = is_new] {
      if (is_new) entry->second = op->prepack(*program.constants[value].tensor());
    });
    instruction.packed = entry->second;
  }
}

}  // namespace

std::unique_ptr<const Program> specialise(const Program& program, Device device) {
  auto special = std::make_unique<Program>(program);
  special->device = device;
  if (program.options.remove_dead_nodes) remove_dead_nodes(*special);
  move_constants(*special);
  if (program.options.fold_constants) fold_constants(*special);
  if (device.is_cpu() && program.options.pack_weights) pack_weights(*special);
  cut_into_segments(*special);
  return special;
}

}  // namespace oploom::runtime
