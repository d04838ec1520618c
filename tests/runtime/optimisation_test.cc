#include <nlohmann/json.hpp>

#include "oploom/settings.h"
#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

using Names = std::vector<std::string>;

/// `steps` nodes in a row, on an input of any length.
Graph chain_of(const std::string& op, const std::vector<Argument>& more_args, int steps) {
  Graph graph;
  std::string value = graph.input("x", kFloat32, {kNone});
  for (int i = 0; i < steps; ++i) {
    std::vector<Argument> args{value};
    args.insert(args.end(), more_args.begin(), more_args.end());
    value = graph.call(op, args);
  }
  graph.output(value);
  return graph;
}

int64_t arena_bytes(const Graph& graph, const Options& options, int64_t length) {
  return Module(graph, options).benchmark(filled(0, {length}, kFloat32), {0, 1}).arena_bytes;
}

TEST(Optimisation, ConstantsAreFoldedAndDeadNodesRemovedUnlessSwitchedOff) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {2});
  graph.call("exp", {x});
  const auto ramp = graph.call("cumsum", {graph.call("ones", {{2}}), 0});
  graph.output(graph.call("add.Tensor", {x, ramp}));
  const Tensor input = floats({10, 20});
  const auto check = [&](const Options& options, const Names& expected) {
    const Module module(graph, options);
    EXPECT_EQ(ops_left(module, input), expected);
    EXPECT_EQ(values_of(module.run(input)[0]), (Reals{11, 22}));
  };
  check({}, {"add.Tensor"});
  check({.fold_constants = false}, {"ones", "cumsum", "add.Tensor"});
  check({.remove_dead_nodes = false}, {"exp", "add.Tensor"});
}

TEST(Optimisation, RandomNodesDrawAsEagerCallsDo) {
  Graph graph;
  graph.call("rand", {{5}});
  graph.output(graph.call("rand", {{5}}));
  const Module module(graph);
  manual_seed(3);
  const Tensors runs{module.run({})[0], module.run({})[0]};
  manual_seed(3);
  for (const Tensor& run : runs) {
    eager("rand", {IntList{5}});
    EXPECT_TRUE(same_bits(run, eager("rand", {IntList{5}})));
  }
}

TEST(Optimisation, ADyingInputIsWrittenOverOnlyWhereTheKernelAllowsIt) {
  EXPECT_EQ(arena_bytes(chain_of("cumsum", {0}, 5), {}, 256), 1024);
  EXPECT_EQ(arena_bytes(chain_of("cumsum", {0}, 5), {.reuse_buffers = false}, 256), 2048);
  EXPECT_EQ(arena_bytes(chain_of("flip", {{0}}, 5), {}, 256), 2048);
}

TEST(Optimisation, AFusedChainStoresNoIntermediate) {
  const Graph graph = chain_of("add.Scalar", {1}, 6);
  EXPECT_EQ(arena_bytes(graph, {}, 100000), 0);
  EXPECT_EQ(arena_bytes(graph, {.fuse_pointwise = false}, 100000), 400000);
  const Tensor longer =
      Module(chain_of("add.Scalar", {1}, 40)).run(filled(2, {100001}, kFloat32))[0];
  EXPECT_TRUE(same_values(longer, filled(42, {100001}, kFloat32)));
}

TEST(Optimisation, FusionKeepsTheCheckForDivisionByZero) {
  Graph graph;
  const auto x = graph.input("x", kInt32, {kNone});
  graph.output(graph.call("neg", {graph.call("floor_divide", {x, graph.call("abs", {x})})}));
  EXPECT_REFUSED(Module(graph).run(filled(0, {50000}, kInt32)), ValueError, "division by zero");
}

TEST(Optimisation, FiftyThousandLiveValuesArePlaced) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {1});
  Argument::List parts;
  for (int i = 0; i < 50000; ++i) parts.emplace_back(graph.call("add.Scalar", {x, i}));
  graph.output(graph.call("cat", {parts}));
  const Reals values = values_of(Module(graph).run(floats({1}))[0]);
  for (int i = 0; i < 50000; ++i) ASSERT_EQ(values[i], i + 1);
}

TEST(Report, ItCountsAndMarksTheKindsOfNode) {
  Graph graph = chain_of("flip", {{0}}, 3);
  graph.output(graph.call("unsqueeze", {"x", 0}));
  const Tensor x = filled(0, {16}, kFloat32);
  const runtime::Report report = Module(graph).benchmark(x, {1, 4});
  EXPECT_EQ(report.runs, 4);
  ASSERT_EQ(report.ops.size(), 2U);
  EXPECT_DOUBLE_EQ(report.ops[0].percent, 100);
  EXPECT_DOUBLE_EQ(report.total_ms, report.nodes[0].ms + report.nodes[1].ms + report.nodes[2].ms);
  for (const char* line :
       {"ms  _0 = flip\n", "%  flip (3 nodes, out variant)\n", "%  unsqueeze (1 node, native)\n",
        "Out variants: 3 of 4 nodes", "Arena: 128 bytes, for 128 of intermediates"}) {
    EXPECT_NE(report.text().find(line), std::string::npos) << report.text();
  }
  const auto json = nlohmann::json::parse(report.json());
  EXPECT_EQ(json["ops"][0]["nodes"], 3);
  EXPECT_EQ(json["nodes"][3]["kind"], "native");
  EXPECT_EQ(json["arena_bytes"], 128);

  const runtime::Report unplanned = Module(graph, {.use_out_variants = false}).benchmark(x, {1, 1});
  EXPECT_EQ(unplanned.fallback_nodes, 3);
  EXPECT_NE(unplanned.text().find("%  flip (3 nodes)\n"), std::string::npos);
}

}  // namespace
}  // namespace oploom::test
