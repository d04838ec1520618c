#pragma once

// What the runtime's tests share. Suites whose names start with AnyDevice also run on CUDA.

#include <gtest/gtest.h>

#include "oploom/boxed.h"
#include "oploom/runtime/module.h"
#include "tests/support/compare.h"
#include "tests/support/random_tensor.h"
#include "tests/support/refusal.h"

namespace oploom::test {

using runtime::Argument;
using runtime::Graph;
using runtime::Module;
using runtime::Options;
using Tensors = std::vector<Tensor>;

inline constexpr auto kNone = std::nullopt;

inline Tensor eager(std::string_view op, ArrayRef<Arg> args) { return call(op, args)[0]; }
inline Tensor floats(const Reals& values) { return make_vector(values, kFloat32); }

/// The nodes that are left after optimisation, by op.
inline std::vector<std::string> ops_left(const Module& module, TensorList inputs) {
  std::vector<std::string> ops;
  for (const auto& node : module.benchmark(inputs, {0, 1}).nodes) ops.push_back(node.op);
  return ops;
}

}  // namespace oploom::test
