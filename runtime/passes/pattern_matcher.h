#pragma once

// Matches a pattern of ops.yaml against a program, by structure alone.

#include <algorithm>

#include "runtime/graph/program.h"

namespace oploom::runtime {

/// Who makes each value, and how often it is used.
struct DataFlow {
  explicit DataFlow(const Program& program)
      : makers(program.value_count()), uses(program.value_count()) {
    for (const ValueId value : program.outputs) ++uses[value];
    for (const Instruction& instruction : program.instructions) {
      instruction.for_each_use([&](ValueId value) { ++uses[value]; });
      if (instruction.op != nullptr && instruction.results.size() == 1 && !instruction.op->random &&
          !program.falls_back(instruction)) {
        makers[instruction.results[0]] = &instruction;
      }
    }
  }

  /// Null for a value that no pattern may look into.
  std::vector<const Instruction*> makers;
  std::vector<int64_t> uses;
};

/// A depth-first search through the pattern's choices. A step that fails undoes its own changes.
class Matcher {
 public:
  explicit Matcher(const DataFlow& flow) : flow_(flow) {}

  bool matches(const Rewrite& rewrite, const Term& result) {
    bindings.assign(rewrite.names.size(), nullptr);
    matched.clear();
    dims.clear();
    goals_.clear();
    return solve_with({rewrite.pattern, &result, kNoValue});
  }

  /// By name.
  std::vector<const Term*> bindings;
  /// The root comes first, and an instruction may recur.
  std::vector<const Instruction*> matched;
  std::vector<Replaced::DimCondition> dims;

 private:
  using Kind = Formula::Kind;

  struct Goal {
    const Formula* formula;
    const Term* term;
    /// The result of the call that takes the term.
    ValueId user;
  };

  bool solve() {
    if (goals_.empty()) return is_self_contained();
    const Goal goal = goals_.back();
    goals_.pop_back();
    if (solve_with(goal)) return true;
    goals_.push_back(goal);
    return false;
  }

  bool solve_with(const Goal& goal) {
    const int name = goal.formula->name;
    if (name == kNoName) return expand(goal);
    if (bindings[name] != nullptr) return same_term(*bindings[name], *goal.term) && solve();
    bindings[name] = goal.term;
    if (expand(goal)) return true;
    bindings[name] = nullptr;
    return false;
  }

  bool expand(const Goal& goal) {
    const Formula& formula = *goal.formula;
    const Term& term = *goal.term;
    const bool is_literal = term.value == kNoValue && !term.is_list;
    switch (formula.kind) {
      case Kind::Variable:
        return solve();
      case Kind::Literal:
        // A pattern's 2 matches 2.0 too, safely, since every tensor that it computes is a float.
        return same_term({formula.literal}, term) && solve();
      case Kind::Dim:
        return is_literal && term.literal.tag() == Arg::Tag::Int && expand_dim(goal);
      case Kind::List:
        // One integer may stand for a list of one.
        if (is_literal) return formula.operands.size() == 1 && solve_each(formula, term, goal.user);
        return term.is_list && term.items.size() == formula.operands.size() &&
               solve_each(formula, term.items, goal.user);
      case Kind::Call:
        return term.value != kNoValue && expand_call(formula, term.value);
      case Kind::Choice:
        return std::ranges::any_of(formula.operands, [&](const Formula* option) {
          return solve_with({option, &term, goal.user});
        });
      default:
        return false;
    }
  }

  bool expand_dim(const Goal& goal) {
    const int64_t given = goal.term->literal.integer();
    const int64_t wanted = goal.formula->literal.integer();
    if (given < 0) return given == wanted && solve();
    dims.push_back({goal.user, given - wanted});
    if (solve()) return true;
    dims.pop_back();
    return false;
  }

  bool expand_call(const Formula& formula, ValueId value) {
    const Instruction* maker = flow_.makers[value];
    if (maker == nullptr || maker->op->name != formula.op) return false;
    matched.push_back(maker);
    if (solve_each(formula, maker->args, value)) return true;
    matched.pop_back();
    return false;
  }

  bool solve_each(const Formula& formula, ArrayRef<Term> terms, ValueId user) {
    for (size_t i = terms.size(); i-- > 0;)
      goals_.push_back({formula.operands[i], &terms[i], user});
    if (solve()) return true;
    goals_.resize(goals_.size() - terms.size());
    return false;
  }

  /// Nothing else may use a value that the replacement does not compute.
  bool is_self_contained() const {
    std::vector<const Instruction*> distinct = matched;
    std::ranges::sort(distinct);
    distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
    return std::ranges::all_of(distinct, [&](const Instruction* inner) {
      int64_t uses = 0;
      for (const Instruction* user : distinct) {
        user->for_each_use([&](ValueId value) { uses += value == inner->results[0] ? 1 : 0; });
      }
      return inner == matched[0] || uses == flow_.uses[inner->results[0]];
    });
  }

  const DataFlow& flow_;
  std::vector<Goal> goals_;
};

}  // namespace oploom::runtime
