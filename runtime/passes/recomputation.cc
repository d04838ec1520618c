// Computes an activation again where a backward pass needs it, rather than keep it until then.
// That frees its memory whenever its input has to be kept anyway, as that of a GELU does.

#include <algorithm>

#include "runtime/graph/program.h"

namespace oploom::runtime {
namespace {

/// A result that waits for fewer instructions is not worth a second pass over its elements.
constexpr int64_t kLongWait = 16;

using Uses = std::vector<std::vector<int64_t>>;

Uses positions_of_uses(const Program& program) {
  Uses uses(program.value_count());
  for (int64_t at = 0; at < std::ssize(program.instructions); ++at) {
    program.instructions[at].for_each_use([&](ValueId value) { uses[value].push_back(at); });
  }
  return uses;
}

/// The one value that a pointwise instruction reads, if the run itself makes it.
ValueId only_source(const Program& program, const Instruction& instruction) {
  if (instruction.op == nullptr || !instruction.op->is_pointwise() || instruction.is_random()) {
    return kNoValue;
  }
  int count = 0;
  ValueId source = kNoValue;
  instruction.for_each_use([&](ValueId value) {
    ++count;
    source = value;
  });
  return count == 1 && !program.is_input(source) && !program.is_constant[source] ? source
                                                                                 : kNoValue;
}

void rename(Term& term, ValueId from, ValueId to) {
  if (term.value == from) term.value = to;
  for (Term& item : term.items) rename(item, from, to);
}

}  // namespace

void recompute_activations(Program& program) {
  const Uses uses = positions_of_uses(program);
  std::vector<Instruction>& instructions = program.instructions;
  std::vector<std::vector<Instruction>> before(instructions.size());
  // Each is decided by the uses as they were, so no copy reads a value that has a copy itself.
  std::vector<bool> has_copy(program.value_count());
  for (const Instruction& instruction : instructions) {
    const ValueId source = only_source(program, instruction);
    if (source == kNoValue || source >= std::ssize(has_copy) || has_copy[source]) continue;
    const ValueId result = instruction.results[0];
    if (std::ranges::count(program.outputs, result) > 0) continue;
    const auto wait = std::ranges::adjacent_find(
        uses[result], [](int64_t early, int64_t late) { return late - early >= kLongWait; });
    if (wait == uses[result].end() || uses[source].back() < wait[1]) continue;

    has_copy[result] = true;
    const ValueId again = program.add_value();
    before[wait[1]].emplace_back(instruction).results = {again};
    for (auto use = wait + 1; use != uses[result].end(); ++use) {
      for (Term& term : instructions[*use].args) rename(term, result, again);
    }
  }
  std::vector<Instruction> all;
  for (size_t at = 0; at < instructions.size(); ++at) {
    std::ranges::move(before[at], std::back_inserter(all));
    all.push_back(std::move(instructions[at]));
  }
  instructions = std::move(all);
}

}  // namespace oploom::runtime
