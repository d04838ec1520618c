#pragma once

// A graph as its author wrote it. Nothing is checked until a Module is made from it.

#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "oploom/tensor.h"

namespace oploom::runtime {

/// None, a number, text or a list of these. Text names a value of the graph, except for a parameter
/// of type `str`, `ScalarType` or `Device`, where it stands for itself.
struct Argument {
  using List = std::vector<Argument>;

  Argument() = default;
  Argument(std::nullopt_t /*none*/) {}
  Argument(Scalar number) : content(number) {}
  template <class T>
  requires std::is_arithmetic_v<T> Argument(T number) : content(Scalar(number)) {}
  Argument(std::string text) : content(std::move(text)) {}
  Argument(const char* text) : content(std::string(text)) {}
  Argument(ScalarType dtype) : Argument(dtype_name(dtype)) {}
  Argument(Device device) : Argument(device.str()) {}
  Argument(List items) : content(std::move(items)) {}
  /// Braces always make a list: `{}` aside, which is None.
  Argument(std::initializer_list<Argument> items) : content(List(items)) {}

  // In libstdc++ 12, this variant's copy constructor crashes when memory runs out.
  Argument(const Argument& other) { content = other.content; }
  Argument(Argument&& other) = default;
  Argument& operator=(const Argument& other) = default;
  Argument& operator=(Argument&& other) = default;
  ~Argument() = default;

  bool is_none() const { return content.index() == 0; }
  /// Each is null unless the argument is of that sort.
  const Scalar* number() const { return std::get_if<Scalar>(&content); }
  const std::string* text() const { return std::get_if<std::string>(&content); }
  const List* list() const { return std::get_if<List>(&content); }

  std::variant<std::monostate, Scalar, std::string, List> content;
};

using Keywords = std::vector<std::pair<std::string, Argument>>;

// `line` is the place in the graph's file, for errors; 0 when there is no file.

struct Input {
  std::string name;
  ScalarType dtype = kFloat32;
  /// For each dim a size, None for any size, or a name for a size that is the same wherever the
  /// name recurs among the inputs.
  std::vector<Argument> shape;
  int line = 0;
};

struct Constant {
  std::string name;
  Tensor value;
  int line = 0;
};

/// A tensor that a Session keeps from run to run. Nodes see the value that it had before the run.
struct StateVariable {
  std::string name;
  /// Its value in a new session. Dims that are expanded take no memory, here or in a file.
  Tensor first;
  /// The value that it has after a run, of the same dtype and shape; empty if runs only read it.
  std::string next = {};
  /// What a session calls it, if not `name`. It may be any text.
  std::string key = {};
  int line = 0;

  const std::string& public_name() const { return key.empty() ? name : key; }
};

/// A weight by its name in the model that it came from. Tied weights share one value.
struct Parameter {
  /// It may be any text.
  std::string key;
  /// The name of a constant, of a state variable, or of a view of one.
  std::string value;
  /// Whether with_optimizer() trains it.
  bool requires_grad = true;
  int line = 0;
};

struct Node {
  /// An op of the table, such as "add.Tensor", or one of the runtime's own, such as "graph::size".
  std::string op;
  std::vector<Argument> args;
  Keywords keywords;
  /// A name for each result, with "_" for those not wanted. Where an op gives several results or a
  /// list, a single name takes them all as a list.
  std::vector<std::string> results;
  int line = 0;
};

struct Output {
  std::string name;
  int line = 0;
};

/// Nodes run in order, and each value is defined once, before it is used. A value's name is made of
/// ASCII letters, digits, `_` and `.`, and starts with a letter or `_`.
struct OPLOOM_API Graph {
  // These append, and return the names of the new values.
  std::string input(std::string name, ScalarType dtype, std::vector<Argument> shape);
  std::string constant(std::string name, Tensor value);
  std::string add_state(std::string name, Tensor first, std::string key = {});
  /// A constant that with_optimizer() trains.
  std::string parameter(std::string name, Tensor value);
  std::string call(std::string op, std::vector<Argument> args, Keywords keywords = {});
  /// As call(), for an op with `count` results or a list of that length.
  std::vector<std::string> call_many(size_t count, std::string op, std::vector<Argument> args,
                                     Keywords keywords = {});
  void output(std::string name);
  /// Makes the value `next` what the state variable `name` holds after a run.
  void update(const std::string& name, std::string next);

  std::vector<Input> inputs;
  std::vector<Constant> constants;
  std::vector<Node> nodes;
  std::vector<Output> outputs;
  /// The file that it came from, for errors.
  std::string source;
  std::vector<StateVariable> state = {};
  std::vector<Parameter> parameters = {};
};

struct Problem {
  int line;
  std::string message;
};

/// Everything that can be found wrong without input shapes: unknown ops, bad arguments, undefined
/// and repeated values. It reads no constant's value, and passes one that is undefined.
OPLOOM_API std::vector<Problem> find_problems(const Graph& graph);

}  // namespace oploom::runtime
