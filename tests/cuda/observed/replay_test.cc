// Options::cuda_graphs. A module without it gives the expected results.

#include <cuda_runtime.h>

#include "emulator/controls.h"
#include "oploom/oploom.h"
#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

constexpr Options kReplayed{.cuda_graphs = true};

/// Between its first and last nodes are library calls, scratch memory and a memset.
Graph layers(Random& random, const std::function<std::string(Graph&, std::string)>& middle = {}) {
  Graph graph;
  std::string x = graph.call("tanh", {graph.input("x", kFloat32, {"rows", 8})});
  for (int layer = 0; layer < 4; ++layer) {
    const Tensor weight = random_tensor(random, {8, 8}, kFloat32);
    x = graph.call("sin",
                   {graph.call("mm", {x, graph.constant("w" + std::to_string(layer), weight)})});
    x = graph.call("cumsum", {x, 0});
    if (layer == 1 && middle) x = middle(graph, x);
  }
  graph.output(graph.call("sigmoid", {x}));
  return graph;
}

class Replay : public testing::Test {
 protected:
  emulator::Activity compare(const Module& module, const Module& plain, int64_t rows) {
    const Tensors inputs{random_tensor(random_, {rows, 8}, kFloat32)};
    manual_seed(++seed_);
    const Tensor expected = plain.run(inputs)[0];
    manual_seed(seed_);
    emulator::take_activity();
    const Tensor result = module.run(inputs)[0];
    emulator::Activity activity = emulator::take_activity();
    EXPECT_TRUE(same_bits(result, expected));
    return activity;
  }

  Random random_;
  uint64_t seed_ = 0;
};

TEST_F(Replay, AWarmRunIsOneGraphBetweenItsFirstAndLastNodes) {
  const Graph graph = layers(random_);
  const Module module(graph, kReplayed);
  const Module plain(graph);
  EXPECT_EQ(compare(module, plain, 3000).launches, 14);
  for (int run = 0; run < 2; ++run) {
    const emulator::Activity activity = compare(module, plain, 3000);
    EXPECT_EQ(activity.graph_launches, 1);
    EXPECT_EQ(activity.launches, 2);
    EXPECT_EQ(activity.transfers, 0);
    EXPECT_EQ(activity.synchronisations, 0);
  }
}

TEST_F(Replay, StartsAgainWhenTheArenaMoves) {
  const Graph graph = layers(random_);
  const Module module(graph, kReplayed);
  const Module plain(graph);
  std::vector<int64_t> graphs;
  for (const int64_t rows : {5, 5, 400, 5, 5, 400}) {
    graphs.push_back(compare(module, plain, rows).graph_launches);
  }
  EXPECT_EQ(graphs, (std::vector<int64_t>{0, 1, 0, 0, 1, 1}));
}

TEST_F(Replay, LeavesOutNodesThatWaitOrDrawRandomNumbers) {
  const auto checks = [](Graph& graph, const std::string& x) {
    return graph.call("gather", {x, 1, graph.call("argsort", {x})});
  };
  const auto draws = [](Graph& graph, const std::string& x) {
    return graph.call("add.Tensor", {x, graph.call("rand_like", {x})});
  };
  for (const Graph& graph : {layers(random_, checks), layers(random_, draws)}) {
    const Module module(graph, kReplayed);
    const Module plain(graph);
    compare(module, plain, 5);
    for (int run = 0; run < 2; ++run) EXPECT_EQ(compare(module, plain, 5).graph_launches, 2);
  }
}

TEST_F(Replay, GoesToTheThreadsStreamAndFreesItsMemory) {
  cudaStream_t stream = nullptr;
  cudaStreamCreate(&stream);
  const size_t before = emulator::bytes_in_use();
  {
    const cuda::StreamGuard guard(stream);
    const Graph graph = layers(random_);
    const Module module(graph, kReplayed);
    const Module plain(graph);
    compare(module, plain, 3000);
    const emulator::Activity activity = compare(module, plain, 3000);
    EXPECT_EQ(activity.graph_launches, 1);
    EXPECT_EQ(activity.last_stream, stream);
  }
  EXPECT_EQ(emulator::bytes_in_use(), before);
}

TEST_F(Replay, SessionsThatTakeTurnsKeepTheirOwnState) {
  Graph graph;
  const auto total = graph.add_state("total", floats({0, 0}));
  const auto doubled = graph.call("mul.Scalar", {graph.input("x", kFloat32, {2}), 2});
  const auto next = graph.call("add.Tensor", {total, graph.call("neg", {doubled})});
  graph.update(total, next);
  graph.output(graph.call("neg", {doubled}));
  const Module module(graph, {.merge_subexpressions = false, .cuda_graphs = true});
  runtime::Session sessions[] = {module.session(), module.session()};
  emulator::take_activity();
  for (const int turn : {0, 0, 0, 1, 0, 1, 1, 1, 1}) sessions[turn].run({floats({1, 10})});
  EXPECT_GT(emulator::take_activity().graph_launches, 0);
  EXPECT_EQ(values_of(sessions[0].state()[0].second), (Reals{-8, -80}));
  EXPECT_EQ(values_of(sessions[1].state()[0].second), (Reals{-10, -100}));
}

}  // namespace
}  // namespace oploom::test
