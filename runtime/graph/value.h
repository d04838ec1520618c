#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "oploom/boxed.h"

namespace oploom::runtime {

/// Stands for a value that only an evaluator of formulas knows: see runtime/gradients/.
struct Symbol {
  enum Sort : uint8_t { OfTensor, OfNumber, OfTensors, OfNumbers };

  int32_t number;
  Sort sort;
};

/// What a name in a graph stands for. A list holds no lists.
class Value {
 public:
  using List = std::vector<Value>;

  Value() = default;
  /// None, a number, or a literal that borrows from the graph.
  explicit Value(Arg plain) : content_(plain) {}
  explicit Value(Tensor tensor) : content_(std::move(tensor)) {}
  explicit Value(Symbol symbol) : content_(symbol) {}
  explicit Value(List items) : content_(std::make_shared<const List>(std::move(items))) {}

  /// Each is null unless the value is of that sort.
  const Arg* plain() const { return std::get_if<Arg>(&content_); }
  const Tensor* tensor() const { return std::get_if<Tensor>(&content_); }
  const List* list() const {
    const auto* shared = std::get_if<std::shared_ptr<const List>>(&content_);
    return shared != nullptr ? shared->get() : nullptr;
  }
  const Symbol* symbol() const { return std::get_if<Symbol>(&content_); }
  bool is_none() const { return plain() != nullptr && plain()->is_none(); }
  /// A symbol for one too.
  bool is_tensor() const {
    return tensor() != nullptr || (symbol() != nullptr && symbol()->sort == Symbol::OfTensor);
  }
  bool is_number() const { return plain() != nullptr && plain()->is_number(); }

  /// For errors.
  const char* description() const {
    if (plain() == nullptr) return tensor() != nullptr ? "a tensor" : "a list";
    switch (plain()->tag()) {
      case Arg::Tag::None:
        return "None";
      case Arg::Tag::Bool:
        return "a bool";
      case Arg::Tag::Int:
        return "an integer";
      case Arg::Tag::Float:
        return "a float";
      default:
        return "text";
    }
  }

 private:
  std::variant<Arg, Tensor, std::shared_ptr<const List>, Symbol> content_;
};

/// A literal, with a copy of its items if it is a list of numbers.
inline Value owned_value(const Arg& literal) {
  const auto list_of = [](auto numbers) {
    Value::List items;
    items.reserve(numbers.size());
    for (const auto number : numbers) items.emplace_back(Arg(number));
    return Value(std::move(items));
  };
  switch (literal.tag()) {
    case Arg::Tag::IntList:
      return list_of(literal.integers());
    case Arg::Tag::FloatList:
      return list_of(literal.reals());
    case Arg::Tag::BoolList:
      return list_of(literal.booleans());
    default:
      return Value(literal);
  }
}

inline Value::List as_values(std::vector<Tensor> tensors) {
  Value::List values;
  values.reserve(tensors.size());
  for (Tensor& tensor : tensors) values.emplace_back(std::move(tensor));
  return values;
}

}  // namespace oploom::runtime
