#pragma once

// A graph with its names resolved. It borrows text from the Graph, and never changes once built.

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/formula.h"
#include "core/op.h"
#include "oploom/runtime/module.h"
#include "runtime/graph/native_ops.h"

namespace oploom::runtime {

/// Values are numbered, with the graph's inputs first, then its state, then its constants.
using ValueId = int32_t;
inline constexpr ValueId kNoValue = -1;

/// An argument of an instruction: a value, a list, or else a literal.
struct Term {
  Arg literal = {};
  ValueId value = kNoValue;
  bool is_list = false;
  std::vector<Term> items = {};
};

/// Whether two arguments are certain to be equal. A 2 equals a 2.0.
bool same_term(const Term& a, const Term& b);

struct Replaced;

struct Instruction {
  /// Exactly one of these two is set.
  const Op* op = nullptr;
  const NativeOp* native = nullptr;
  /// One for each parameter.
  std::vector<Term> args = {};
  std::vector<ValueId> results = {};
  /// It gives a list, whose items are its results.
  bool unpacks = false;
  const Node* node = nullptr;
  /// What the op's `prepack` function made of a constant argument.
  Tensor packed = {};
  std::shared_ptr<Replaced> replaced = nullptr;
  /// The planner may make the result channels-last: see runtime/passes/channels_last.cc.
  bool may_change_layout = false;
  /// The state variable that it may write in place: see runtime/passes/state_updates.cc.
  const StateVariable* updates = nullptr;

  /// Whether the planner can work out its results with no element at hand.
  bool is_native() const { return op != nullptr ? op->is_view() : !native->reads_data; }
  /// Whether it draws random numbers, or seeds them.
  bool is_random() const {
    return op != nullptr ? op->random : native->reads_data && results.empty();
  }
  /// Such an op can reach elements that lie outside the view that it is given.
  bool addresses_storage() const {
    return op != nullptr && std::ranges::any_of(op->params, [](const Param& param) {
             return std::string_view(param.name) == "storage_offset";
           });
  }
  bool makes_list() const {
    return !unpacks && (op != nullptr ? op->returns_list : native->result == Sort::List);
  }

  template <class Visit>
  void for_each_use(const Visit& visit) const;
};

/// The instructions that a Rewrite matched, and what must hold for the rewrite to be right.
struct Replaced {
  /// A dim that was counted from the front is the pattern's only if `value` has this rank.
  struct DimCondition {
    ValueId value;
    int64_t rank;
  };

  const Rewrite* rewrite;
  /// In order, so the last gives the result.
  std::vector<Instruction> originals = {};
  /// By name.
  std::vector<std::optional<Term>> bindings = {};
  /// The values of the names that only the rewrite's shapes define.
  std::vector<ValueId> sizes = {};
  std::vector<DimCondition> dims = {};
};

template <class Visit>
void Instruction::for_each_use(const Visit& visit) const {
  for (size_t i = 0; replaced != nullptr && i < replaced->originals.size(); ++i) {
    replaced->originals[i].for_each_use(visit);
  }
  for (const Term& term : args) {
    if (term.value != kNoValue) visit(term.value);
    for (const Term& item : term.items) {
      if (item.value != kNoValue) visit(item.value);
    }
  }
}

struct Program {
  const Graph* graph = nullptr;
  Options options;
  Device device;
  std::vector<Instruction> instructions;
  /// By ValueId; set where `is_constant` is.
  std::vector<Value> constants;
  std::vector<bool> is_constant;
  /// The graph's outputs, and then the next value of each state variable.
  std::vector<ValueId> outputs;
  /// By ValueId: the position of the last instruction that needs it; past the end for an output.
  std::vector<int64_t> last_uses;
  /// By ValueId: the instruction that makes it, if it is a list.
  std::vector<const Instruction*> list_makers;
  /// Some result may be channels-last where its op alone would not make it so.
  bool changes_layouts = false;

  size_t value_count() const { return constants.size(); }
  ValueId add_value() {
    constants.emplace_back();
    is_constant.push_back(false);
    return static_cast<ValueId>(constants.size()) - 1;
  }
  ValueId first_constant() const {
    return static_cast<ValueId>(graph->inputs.size() + graph->state.size());
  }
  /// Whether the caller gives it to a run, as an input or as state.
  bool is_input(ValueId value) const { return value < first_constant(); }
  bool is_state(ValueId value) const {
    return is_input(value) && value >= std::ssize(graph->inputs);
  }
  bool falls_back(const Instruction& instruction) const {
    return instruction.op != nullptr && !instruction.op->is_view() &&
           !(instruction.op->has_out && options.use_out_variants);
  }
  /// Such as "graph.yaml:12: y = linear".
  std::string describe(const Instruction& instruction) const;

  /// Runs `body`, and has its errors name the instruction.
  template <class Body>
  void on_behalf_of(const Instruction& instruction, const Body& body) const {
    try {
      body();
    } catch (Error& error) {
      error.add_context(describe(instruction));
      throw;
    }
  }
};

/// The node's results, joined by commas.
std::string result_names(const Node& node);

/// Resolves names and arguments, and appends what is wrong to `problems`.
Program compile(const Graph& graph, std::vector<Problem>& problems);

/// The same for a graph that must be right, and have all its values. Throws one ValueError.
Program compile_whole(const Graph& graph);

/// The program made ready for a device: its constants moved there, and optimised as its options
/// say, except for packing.
std::unique_ptr<Program> specialise(Program program, Device device);

void merge_common_subexpressions(Program& program);
void fold_constants(Program& program);
void recompute_activations(Program& program);
void rewrite_patterns(Program& program);
void choose_channels_last(Program& program);
void find_state_updates(Program& program);
void find_last_uses(Program& program);

}  // namespace oploom::runtime
