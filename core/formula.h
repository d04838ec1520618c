#pragma once

// The formulas of ops.yaml, as the generator lowers them. docs/schema.md describes the language.

#include <string_view>

#include "oploom/boxed.h"

namespace oploom {

/// A name is a position in its Rewrite's list of names, or as core/derivatives.h says.
inline constexpr int kNoName = -1;

struct Formula {
  enum class Kind : uint8_t {
    /// Any value.
    Variable,
    Literal,
    /// A literal dim, counted from the end, of the result of the call that takes it.
    Dim,
    List,
    /// `op`, with an operand for each of its parameters.
    Call,
    /// Any one of the operands.
    Choice,
    // Only derivatives have the rest.
    /// The runtime's own function `op`, on sizes and lists.
    Native,
    /// The second operand if the first is true, and otherwise the third.
    Conditional,
    /// A list with the first operand for each item of the others, which `name` and the names after
    /// it stand for.
    ForEach,
  };

  Kind kind;
  /// Wherever a name recurs, it stands for the same value.
  int name = kNoName;
  Arg literal = {};
  std::string_view op = {};
  ArrayRef<const Formula*> operands = {};
};

/// The sizes that a named tensor must have: literals, and variables that stand for sizes.
struct ShapeCondition {
  int name;
  /// Whether more dims may come before `sizes`.
  bool is_open;
  ArrayRef<const Formula*> sizes;
};

/// An op that can replace what `pattern` matches in a graph.
struct Rewrite {
  std::string_view op;
  const Formula* pattern;
  /// One for each of the op's parameters. A name that the match left unbound gives the default.
  ArrayRef<const Formula*> args;
  ArrayRef<ShapeCondition> shapes;
  ArrayRef<std::string_view> names;
};

/// The `rewrites` and the `quantizes` of every entry of ops.yaml, in order. Generated.
OPLOOM_API ArrayRef<Rewrite> builtin_rewrites();
OPLOOM_API ArrayRef<Rewrite> builtin_quantizations();

}  // namespace oploom
