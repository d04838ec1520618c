// Computes only once what several nodes compute from the same arguments.

#include <numeric>
#include <string>
#include <unordered_map>

#include "runtime/graph/program.h"

namespace oploom::runtime {
namespace {

template <class T>
void append(std::string& key, T value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

/// Numbers compare by type and bits, since 1 and 1.0, or 0.0 and -0.0, can give other results.
void describe(const Arg& literal, std::string& key) {
  using enum Arg::Tag;
  append(key, literal.tag());
  if (literal.tag() == Float) {
    append(key, literal.real());
  } else if (literal.tag() == Device) {
    key += literal.device().str() + '\0';
  } else if (literal.tag() == String) {
    append(key, literal.string().size());
    key += literal.string();
  } else if (literal.tag() == IntList) {
    // A list that is a literal is a parameter's default, which its address identifies.
    append(key, literal.integers().data());
  } else if (literal.tag() == FloatList) {
    append(key, literal.reals().data());
  } else if (literal.tag() == BoolList) {
    append(key, literal.booleans().data());
  } else {
    append(key, literal.integer());
  }
}

/// Renames the term's values, and appends what tells it from other terms.
void describe(Term& term, const std::vector<ValueId>& renamed, std::string& key) {
  if (term.value != kNoValue) term.value = renamed[term.value];
  append(key, term.value);
  append(key, term.is_list ? std::ssize(term.items) : -1);
  describe(term.literal, key);
  for (Term& item : term.items) describe(item, renamed, key);
}

}  // namespace

void merge_common_subexpressions(Program& program) {
  std::vector<ValueId> renamed(program.value_count());
  std::iota(renamed.begin(), renamed.end(), 0);
  std::unordered_map<std::string, size_t> seen;
  std::vector<Instruction> kept;
  for (Instruction& instruction : program.instructions) {
    std::string key;
    append(key, instruction.op != nullptr ? static_cast<const void*>(instruction.op)
                                          : instruction.native);
    append(key, instruction.unpacks ? std::ssize(instruction.results) : -1);
    for (Term& term : instruction.args) describe(term, renamed, key);
    const auto [first, is_new] = seen.try_emplace(std::move(key), kept.size());
    if (is_new || instruction.is_random()) {
      kept.push_back(std::move(instruction));
      continue;
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      renamed[instruction.results[i]] = kept[first->second].results[i];
    }
  }
  for (ValueId& output : program.outputs) output = renamed[output];
  program.instructions = std::move(kept);
}

}  // namespace oploom::runtime
