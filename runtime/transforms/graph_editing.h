#pragma once

// A transform reads a compiled program, and writes a graph. This is the way back to names.

#include <string>
#include <unordered_set>
#include <vector>

#include "runtime/graph/program.h"

namespace oploom::runtime {

class ValueNames {
 public:
  /// For a program that no pass has changed.
  explicit ValueNames(const Program& program);

  /// "_" for a value that has no name.
  const std::string& operator[](ValueId value) const { return names_[value]; }
  /// kNoValue if the program has no such name.
  ValueId find(const std::string& name) const;
  /// A name that no value has yet, as like `wanted` as may be.
  std::string fresh(const std::string& wanted);
  Argument argument_for(const Term& term) const;

 private:
  std::vector<std::string> names_;
  std::unordered_set<std::string> taken_;
};

}  // namespace oploom::runtime
