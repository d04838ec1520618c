// Each op of the table as a graph of one node, on the samples of the generated tests.

#include "core/boxed_call.h"
#include "tests/core/heap_count.h"
#include "tests/op_checks/samples.h"
#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

/// Turns a call's arguments into a node's, whose tensors are inputs of the graph.
struct AsArgument {
  Argument operator()(std::monostate /*none*/) const { return {}; }
  Argument operator()(const Tensor& tensor) const {
    if (!tensor.defined()) return {};
    inputs.push_back(tensor);
    return graph.input("x" + std::to_string(inputs.size()), tensor.dtype(),
                       Argument::List(tensor.dim()));
  }
  template <class List>
  requires(std::ranges::range<List> && !std::is_same_v<List, std::string>) Argument operator()(
      const List& items) const {
    Argument::List list;
    for (const auto& item : items) list.push_back((*this)(item));
    return list;
  }
  template <class Plain>
  Argument operator()(const Plain& plain) const {
    return plain;
  }

  Graph& graph;
  Tensors& inputs;
};

void expect_graph_to_agree(const Subject& subject, const Arguments& sample) {
  const Tensors expected = run(subject, sample);
  Graph graph;
  Tensors inputs;
  Argument::List args;
  for (const OwnedArg& arg : sample.values)
    args.push_back(std::visit(AsArgument{graph, inputs}, arg));
  auto results =
      graph.call_many(subject.op.returns_list ? 1 : expected.size(), subject.op.name, args);
  if (subject.op.returns_list)
    results = graph.call_many(expected.size(), "graph::unpack", {results[0]});
  for (const std::string& name : results) graph.output(name);
  if (results.empty()) return;

  Arguments given = sample;
  if (subject.op.is_decomposition() && subject.op.returns_list) {
    EXPECT_TRUE(refuses("ValueError", {"a graph cannot call"}, [&] { Module{graph}; }));
    return;
  }
  const int flag = subject.op.writes_when_arg;
  if (!written_tensors(subject.op, given).empty() && (flag < 0 || sample.boxed()[flag].boolean())) {
    EXPECT_TRUE(refuses("ValueError", {"which a graph cannot allow"}, [&] { Module{graph}; }));
    return;
  }
  const Module module(graph, {.fold_constants = false, .check_overlap = true});
  reseed();
  Tensors outputs = module.run(inputs);
  expect_same_bits(settled(subject.op, outputs), expected);
  // A decomposition has no shape rule, so it cannot be planned.
  if (!test_device().is_cpu() || subject.op.is_decomposition()) return;
  module.run(inputs, outputs);
  EXPECT_EQ(allocations_in([&] { module.run(inputs, outputs); }), 0);
  EXPECT_EQ(module.benchmark(inputs, {0, 1}).fallback_nodes, 0);
}

TEST(AnyDeviceEveryOp, ItGivesTheEagerResultAndAWarmRunAllocatesNothing) {
  for (const OpCase& forms : op_cases()) {
    const Subject subject{*find_op(forms.name).op, forms};
    Samples samples = examples_of(subject);
    if (test_device().is_cpu() && computes(subject.op)) {
      const ScalarType dtype = contains(subject.op.dtypes, kFloat32) ? kFloat32 : kInt64;
      for (const Arguments& sample : small_samples(subject, dtype)) samples.push_back(sample);
    }
    for_each_sample(subject, samples,
                    [&](const Arguments& sample) { expect_graph_to_agree(subject, sample); });
  }
}

}  // namespace
}  // namespace oploom::test
