#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

using runtime::Node;

/// The one problem of a graph with a tensor x, a number n and this node.
std::string problem_with(const Node& node) {
  Graph graph;
  graph.output(graph.input("x", kFloat32, {2}));
  graph.nodes = {{"graph::numel", {"x"}, {}, {"n"}}, node};
  const auto problems = find_problems(graph);
  return problems.size() == 1 ? problems[0].message : std::to_string(problems.size()) + " problems";
}

TEST(GraphCheck, EachFaultIsNamed) {
  const std::vector<std::pair<Node, std::string>> cases = {
      {{"cumsun", {"x", 0}, {}, {"y"}}, "there is no op 'cumsun'"},
      {{"graph::shape", {"x"}, {}, {"y"}}, "there is no op 'graph::shape'"},
      {{"neg_", {"x"}, {}, {"y"}}, "writes in place"},
      {{"neg", {"z"}, {}, {"y"}}, "neg: undefined value 'z'"},
      {{"neg", {"y"}, {}, {"y"}}, "undefined value 'y'"},
      {{"neg", {"x"}, {}, {"x"}}, "'x' is defined twice"},
      {{"neg", {"x"}, {}, {"a b"}}, "cannot name a value"},
      {{"neg", {"x"}, {}, {"a", "b"}}, "it has 1 results, but 2 are named"},
      {{"neg", {"x", 1}, {}, {"y"}}, "at most 1 arguments"},
      {{"cumsum", {"x"}, {}, {"y"}}, "the argument dim is missing"},
      {{"cumsum", {"x", 0.5}, {}, {"y"}}, "expected dim to be int, but got 0.5"},
      {{"cumsum", {"x", "x"}, {}, {"y"}}, "expected dim to be a number, but 'x' is a tensor"},
      {{"cumsum", {"n", 0}, {}, {"y"}}, "expected self to be a tensor"},
      {{"cumsum", {"x", 0}, {{"dim", 0}}, {"y"}}, "dim is given twice"},
      {{"cumsum", {"x", 0}, {{"axis", 0}}, {"y"}}, "unknown argument 'axis'"},
      {{"cumsum", {"x", 0}, {{"dtype", "float33"}}, {"y"}}, "a dtype, but got 'float33'"},
      {{"zeros", {{2}}, {{"device", "tpu"}}, {"y"}}, "tpu"},
      {{"view", {"x", {1, true}}, {}, {"y"}}, "an item of size to be int"},
      {{"cat", {{"x", kNone}}, {}, {"y"}}, "an item of tensors to be Tensor, but got None"},
      {{"graph::add", {"n"}, {}, {"y"}}, "expected 2 arguments"},
      {{"graph::add", {"n", "x"}, {}, {"y"}}, "argument 2 to be a number"},
      {{"graph::pack", {{1, 2}, 3}, {}, {"y"}}, "but got a list"},
      {{"graph::check", {true, "text"}, {}, {"y"}}, "it has 0 results"},
  };
  for (const auto& [node, expected] : cases) {
    EXPECT_NE(problem_with(node).find(expected), std::string::npos) << problem_with(node);
  }
}

TEST(GraphCheck, AllProblemsComeAtOnceInOrderOfLine) {
  Graph graph;
  graph.source = "m.yaml";
  graph.inputs = {{"x", kFloat32, {-1}, 9}};
  graph.constants = {{"w", Tensor(), 3}};
  graph.nodes = {{"nothing", {}, {}, {"y"}, 4}, {"neg", {"y"}, {}, {"z"}, 5}};
  graph.outputs = {{"q", 7}};
  EXPECT_REFUSED(Module{graph}, ValueError,
                 "m.yaml:3: the constant w has no value\nm.yaml:4: there is no op 'nothing'\n"
                 "m.yaml:7: outputs: undefined value 'q'\nm.yaml:9: input x: expected a size");
}

TEST(GraphCheck, WhatOnlyShapesRevealIsRefusedWithItsLine) {
  const auto run_with = [](const Node& node) {
    Graph graph;
    graph.source = "m.yaml";
    graph.input("x", kFloat32, {kNone});
    graph.nodes = {{"graph::pack", {"x", 0.5}, {}, {"list"}}, node};
    graph.output(node.results[0]);
    Module(graph).run(floats({1, 2, 3}));
  };
  EXPECT_REFUSED(run_with({"view", {"x", {2}}, {}, {"y"}, 8}), ValueError, "m.yaml:8: y = view: ");
  EXPECT_REFUSED(run_with({"unbind.int", {"x"}, {}, {"a", "b"}}), ValueError, "3 results");
  EXPECT_REFUSED(run_with({"cat", {"list"}, {}, {"y"}}), TypeError, "a list with a float");
  EXPECT_REFUSED(run_with({"view", {"x", "list"}, {}, {"y"}}), TypeError, "a list with a tensor");
  EXPECT_REFUSED(run_with({"graph::get", {"list", 2}, {}, {"y"}}), IndexError, "list of 2");
  EXPECT_REFUSED(run_with({"graph::get", {"list", 1}, {}, {"y"}}), TypeError, "output y");
  EXPECT_REFUSED(run_with({"repeat", {"x", {int64_t{1} << 54}}, {}, {"y"}}), OutOfMemoryError, "y");
}

}  // namespace
}  // namespace oploom::test
