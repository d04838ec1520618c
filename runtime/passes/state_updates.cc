// Finds the scatters that may write into a session's state in place: those after which nothing
// reads what the state held before. A write through a view, such as `cache[layer][:, at] = x`,
// comes as a scatter into the view, and then one scatter for each view on the way back.

#include <algorithm>
#include <span>

#include "runtime/graph/program.h"

namespace oploom::runtime {
namespace {

class UpdateFinder {
 public:
  explicit UpdateFinder(Program& program)
      : program_(program),
        owners_(program.value_count(), kNoValue),
        makers_(program.value_count()),
        users_(program.value_count()),
        aliases_(program.first_constant()) {
    for (Instruction& instruction : program.instructions) {
      instruction.for_each_use([&](ValueId value) { users_[value].push_back(&instruction); });
      for (const ValueId result : instruction.results) makers_[result] = &instruction;
    }
    for (const ValueId output : program.outputs) users_[output].push_back(nullptr);
    for (ValueId value = 0; program.is_input(value); ++value) {
      if (program.is_state(value)) add_alias(value, value);
    }
    allows_views_ = std::ranges::none_of(program.instructions, &Instruction::addresses_storage);
  }

  void run() {
    for (Instruction& instruction : program_.instructions) {
      if (instruction.updates == nullptr && is_scatter(instruction)) try_in_place(instruction);
      if (instruction.updates != nullptr) {
        add_alias(owners_[instruction.args[0].value], instruction.results[0]);
      } else if (may_give_views(instruction)) {
        follow_views(instruction);
      }
    }
  }

 private:
  static constexpr ValueId kSeveralOwners = -2;

  static bool may_give_views(const Instruction& instruction) {
    return instruction.op != nullptr
               ? instruction.op->is_view() || instruction.op->same_size_is_identity
               : instruction.native->result != Sort::Number;
  }

  bool is_scatter(const Instruction& instruction) const {
    return instruction.op != nullptr && instruction.op->undoable &&
           instruction.args[0].value != kNoValue && !program_.falls_back(instruction);
  }

  void add_alias(ValueId state, ValueId value) {
    owners_[value] = owners_[value] == kNoValue || owners_[value] == state ? state : kSeveralOwners;
    aliases_[state].push_back(value);
  }

  void follow_views(const Instruction& instruction) {
    instruction.for_each_use([&](ValueId used) {
      const ValueId owner = owners_[used];
      for (ValueId state = std::max(owner, 0); owner != kNoValue && program_.is_input(state);
           ++state) {
        for (const ValueId result : instruction.results) add_alias(state, result);
        if (owner != kSeveralOwners) break;
      }
    });
  }

  /// The scatter that puts `updated` where `view` lay. ATen names it for the view.
  Instruction* write_back(ValueId view, ValueId updated) const {
    const Instruction* maker = makers_[view];
    if (maker == nullptr || maker->op == nullptr || !maker->op->is_view()) return nullptr;
    const std::string_view name = maker->op->name;
    const std::string wanted = std::string(name.substr(0, name.find('.'))) + "_scatter";
    const auto found = std::ranges::find_if(users_[updated], [&](const Instruction* user) {
      return user != nullptr && is_scatter(*user) && user->op->name == wanted &&
             user->args[0].value == maker->args[0].value && user->args[1].value == updated &&
             std::ranges::equal(std::span(user->args).subspan(2), std::span(maker->args).subspan(1),
                                same_term);
    });
    return found != users_[updated].end() ? *found : nullptr;
  }

  void try_in_place(Instruction& scatter) {
    const ValueId target = scatter.args[0].value;
    const ValueId state = owners_[target];
    if (state < 0) return;
    // A view's result would start elsewhere in its storage than a fresh one does.
    const bool is_view = makers_[target] != nullptr && makers_[target]->updates == nullptr;
    if (is_view && !allows_views_) return;
    std::vector<Instruction*> chain{&scatter};
    while (Instruction* outer = write_back(chain.back()->args[0].value, chain.back()->results[0])) {
      chain.push_back(outer);
    }
    for (const ValueId alias : aliases_[state]) {
      for (const Instruction* user : users_[alias]) {
        if (user != nullptr && user < &scatter) continue;
        const bool is_target = std::ranges::count(chain, user) > 0 && user->args[0].value == alias;
        if (!is_target || std::ranges::count(users_[alias], user) > 1) return;
      }
    }
    for (Instruction* each : chain) {
      each->updates = &program_.graph->state[state - program_.graph->inputs.size()];
    }
    // Only the bases that wait for a write back are still of interest.
    aliases_[state].clear();
    for (size_t i = 1; i < chain.size(); ++i) aliases_[state].push_back(chain[i]->args[0].value);
  }

  Program& program_;
  /// By ValueId: the state whose memory it may be, who makes it, and who uses it (null: an output).
  std::vector<ValueId> owners_;
  std::vector<const Instruction*> makers_;
  std::vector<std::vector<Instruction*>> users_;
  /// By a state's ValueId: the values that may lie in its memory.
  std::vector<std::vector<ValueId>> aliases_;
  bool allows_views_;
};

}  // namespace

void find_state_updates(Program& program) {
  if (!program.graph->state.empty()) UpdateFinder(program).run();
}

}  // namespace oploom::runtime
