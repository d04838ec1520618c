#pragma once

// What the generator records of each op: its examples, and a way to call each of its typed forms.

#include <string>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

#include "oploom/boxed.h"
#include "oploom/from_memory.h"

namespace oploom::test {

/// A tensor, spelled out in row-major order. One with elements but no values is not compared.
struct Literal {
  ScalarType dtype;
  std::vector<int64_t> sizes;
  std::vector<Scalar> values;
};

using Value = std::variant<std::monostate, Literal, std::vector<Literal>, Scalar,
                           std::vector<int64_t>, std::vector<double>, detail::SmallVector<bool, 4>,
                           std::string, ScalarType, Device>;

struct Example {
  /// One for each parameter, with the defaults filled in. Bools and ints are Scalars.
  std::vector<Value> args;
  std::vector<Literal> results;
};

using Tensors = std::vector<Tensor>;

struct OpCase {
  /// As in the op table: "add.Tensor".
  const char* name;
  std::vector<Example> examples;

  // Each is null when the op has no such form.
  Tensors (*function)(const Arg* args) = nullptr;
  Tensors (*method)(const Arg* args) = nullptr;
  void (*out)(Tensors& outs, const Arg* args) = nullptr;
  void (*inplace)(Tensor& self, const Arg* args) = nullptr;
  void (*inplace_method)(Tensor& self, const Arg* args) = nullptr;
};

/// One for each op. Generated.
std::vector<OpCase> op_cases();

inline Tensors as_tensors(Tensor result) { return {std::move(result)}; }
inline Tensors as_tensors(bool result) { return {tensor({result}, IntList())}; }
inline Tensors as_tensors(Tensors results) { return results; }
template <class... Each>
Tensors as_tensors(const std::tuple<Each...>& results) {
  return std::apply([](const auto&... each) { return Tensors{each...}; }, results);
}

}  // namespace oploom::test
