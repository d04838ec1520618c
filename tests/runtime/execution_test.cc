#include <thread>

#include "core/overlap.h"
#include "oploom/profiler.h"
#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

/// cumsum((x + 1) * w), for x of any length and a constant w of 2.
Graph running_total() {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {"n"});
  const auto w = graph.constant("w", fetch(floats({2})));
  graph.output(
      graph.call("cumsum", {graph.call("mul.Tensor", {graph.call("add.Tensor", {x, 1}), w}), 0}));
  return graph;
}

TEST(AnyDeviceRun, ShapesMayChangeAndEarlierOutputsStayValid) {
  const Module module(running_total(), {.cached_plans = 2});
  const Tensor first = module.run(floats({1, 2, 3}))[0];
  const Tensor second = module.run(floats({0}))[0];
  const Tensor third = module.run(floats({}))[0];
  const Tensor fourth = module.run(floats({5, 5, 5}))[0];
  EXPECT_TRUE(same_values(first, floats({4, 10, 18})));
  EXPECT_TRUE(same_values(second, floats({2})));
  EXPECT_TRUE(same_values(third, floats({})));
  EXPECT_TRUE(same_values(fourth, floats({12, 24, 36})));
  EXPECT_EQ(first.device(), test_device());
}

TEST(AnyDeviceRun, AnOutputThatWasMovedAwayIsFilledAgain) {
  const Module module(running_total());
  // Large enough for the next run to get the same block from the cache.
  const Tensor x = floats(Reals(100'000, 0));
  Tensors outputs;
  for (int round = 0; round < 3; ++round) {
    module.run(x, outputs);
    const Tensor taken = std::move(outputs[0]);
    ASSERT_TRUE(taken.defined()) << round;
    EXPECT_EQ(values_of(taken).back(), 200'000);
  }
}

TEST(AnyDeviceRun, AModuleStillRunsAfterAMove) {
  Module module(running_total());
  // NOLINTBEGIN(bugprone-use-after-move, performance-move-const-arg)
  const Module other = std::move(module);
  EXPECT_TRUE(same_values(module.run(floats({1}))[0], floats({4})));
  // NOLINTEND(bugprone-use-after-move, performance-move-const-arg)
  EXPECT_TRUE(same_values(other.run(floats({1}))[0], floats({4})));
}

TEST(AnyDeviceRun, InputsMayHaveAnyLayoutAndBeReadOnly) {
  const Module module(running_total());
  for (const Layout layout : kEveryLayout) {
    const Tensor x = read_only(in_layout(floats({1, 2, 3}), layout));
    EXPECT_TRUE(same_values(module.run(x)[0], floats({4, 10, 18}))) << layout;
    EXPECT_TRUE(same_values(x, floats({1, 2, 3})));
  }
}

TEST(AnyDeviceRun, EveryOutputHasMemoryOfItsOwn) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {3});
  const Tensor weight = fetch(floats({7}));
  const auto y = graph.call("neg", {x});
  for (const auto& name : {x, graph.constant("w", weight), y, y, graph.call("narrow", {y, 0, 1, 2}),
                           graph.call("expand", {y, {2, 3}})}) {
    graph.output(name);
  }
  const Tensor input = floats({1, 2, 3});
  const Module module(graph);
  Tensors outputs = module.run(input);
  for (int round = 0; round < 2; ++round) {
    const std::vector<Reals> expected = {{1, 2, 3},    {7},      {-1, -2, -3},
                                         {-1, -2, -3}, {-2, -3}, {-1, -2, -3, -1, -2, -3}};
    for (size_t i = 0; i < outputs.size(); ++i) {
      EXPECT_EQ(values_of(outputs[i]), expected[i]);
      EXPECT_FALSE(may_overlap(outputs[i], input) || may_overlap(outputs[i], weight));
      for (size_t j = 0; j < i; ++j) EXPECT_FALSE(may_overlap(outputs[i], outputs[j]));
    }
    module.run(input, outputs);
  }
}

TEST(AnyDeviceRun, SuppliedOutputsMayHaveAnyLayoutOrBeEmpty) {
  const Module module(running_total());
  for (const Layout layout : kEveryLayout) {
    const Tensor out = blank({3}, kFloat32, layout);
    Tensors outputs{out};
    module.run(floats({1, 2, 3}), outputs);
    EXPECT_TRUE(same_values(out, floats({4, 10, 18}))) << layout;
    EXPECT_TRUE(gaps_untouched(out));
  }
  Tensors outputs{eager("zeros", {IntList{0}}).to(test_device())};
  module.run(floats({1, 2}), outputs);
  EXPECT_TRUE(same_values(outputs[0], floats({4, 10})));
}

TEST(AnyDeviceRun, OutputsThatAreTheInputsSeeThemAsTheyWere) {
  Graph graph;
  const auto a = graph.input("a", kFloat32, {3});
  const auto b = graph.input("b", kFloat32, {3});
  const auto c = graph.input("c", kFloat32, {3});
  graph.outputs = {{b}, {a}, {graph.call("flip", {c, {0}})}};
  Tensors tensors{floats({1, 2, 3}), floats({4, 5, 6}), floats({7, 8, 9})};
  Module(graph).run(tensors, tensors);
  EXPECT_EQ(values_of(tensors[0]), (Reals{4, 5, 6}));
  EXPECT_EQ(values_of(tensors[1]), (Reals{1, 2, 3}));
  EXPECT_EQ(values_of(tensors[2]), (Reals{9, 8, 7}));
}

TEST(AnyDeviceRun, AFailedRunLeavesSuppliedOutputsAloneAndTheModuleUsable) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {2});
  const auto index = graph.input("index", kInt64, {2});
  graph.output(graph.call("neg", {x}));
  graph.output(graph.call("index_select", {x, 0, index}));
  const Module module(graph);
  Tensors outputs{floats({9, 9}), floats({9, 9})};
  EXPECT_REFUSED(module.run({floats({1, 2}), make_vector({0, 2}, kInt64)}, outputs), IndexError,
                 "_1 = index_select");
  EXPECT_EQ(values_of(outputs[0]), (Reals{9, 9}));
  EXPECT_EQ(values_of(outputs[1]), (Reals{9, 9}));
  module.run({floats({1, 2}), make_vector({1, 0}, kInt64)}, outputs);
  EXPECT_EQ(values_of(outputs[0]), (Reals{-1, -2}));
  EXPECT_EQ(values_of(outputs[1]), (Reals{2, 1}));
}

TEST(AnyDeviceRun, SizesMayDependOnTheData) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {kNone});
  const auto doubled = graph.call("mul.Scalar", {x, 2});
  const auto tail = graph.call("slice.Tensor", {doubled, 0, 1});
  const auto found = graph.call_many(3, "_unique2", {doubled, true, true, true});
  const auto count = graph.call("graph::size", {found[0], 0});
  const auto total = graph.call("graph::item", {graph.call("sum", {found[0]})});
  graph.output(graph.call("full", {{count}, total}, {{"dtype", kFloat32}}));
  graph.outputs.insert(graph.outputs.end(), {{found[2]}, {tail}});
  const Module module(graph, {.check_overlap = true, .poison_dead_buffers = true});
  const Tensors first = module.run(floats({3, 1, 3}));
  const Tensors second = module.run(floats({5, 5, 5}));
  EXPECT_EQ(values_of(first[0]), (Reals{8, 8}));
  EXPECT_EQ(first[0].device(), test_device());
  EXPECT_EQ(values_of(first[1]), (Reals{1, 2}));
  EXPECT_EQ(values_of(first[2]), (Reals{2, 6}));
  EXPECT_EQ(values_of(second[0]), (Reals{10}));
  EXPECT_EQ(values_of(second[1]), (Reals{3}));
}

TEST(AnyDeviceRun, ListsAndTuplesArePackedAndUnpacked) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {4});
  const auto sorted = graph.call("sort", {x});
  const auto halves = graph.call("chunk", {graph.call("graph::get", {sorted, 0}), 2});
  const auto named = graph.call_many(2, "graph::unpack", {halves});
  graph.output(graph.call("cat", {graph.call("graph::pack", {named[1], named[0]})}));
  graph.output(graph.call("graph::get", {sorted, -1}));
  graph.output(graph.call("stack", {halves, 1}));
  const Tensors outputs = Module(graph).run(floats({4, 1, 3, 2}));
  EXPECT_EQ(values_of(outputs[0]), (Reals{3, 4, 1, 2}));
  EXPECT_EQ(values_of(outputs[1]), (Reals{1, 3, 2, 0}));
  EXPECT_EQ(values_of(outputs[2]), (Reals{1, 3, 2, 4}));
}

TEST(AnyDeviceRun, AReshapeCopiesOnlyWhenItMust) {
  Graph graph;
  graph.output(
      graph.call("neg", {graph.call("reshape", {graph.input("x", kFloat32, {2, 2}), {4}})}));
  const Module module(graph);
  for (const Layout layout : {Layout::Contiguous, Layout::Permuted}) {
    const Tensor x = in_layout(make_tensor({1, 2, 3, 4}, {2, 2}, kFloat32), layout);
    EXPECT_EQ(values_of(module.run(x)[0]), (Reals{-1, -2, -3, -4}));
    EXPECT_EQ(module.benchmark(x, {0, 1}).native_nodes, layout == Layout::Contiguous ? 1 : 0);
  }
}

TEST(AnyDeviceRun, ManyThreadsShareOneModule) {
  const Module module(running_total());
  std::vector<std::thread> threads;
  threads.reserve(6);
  for (int t = 0; t < 6; ++t) {
    threads.emplace_back([&module, t] {
      for (int64_t n = 1; n < 60; ++n) {
        const int64_t length = n % 7 == 0 ? scaled(20000) : n;
        const Tensor total = module.run(filled(t, {length}, kFloat32))[0];
        EXPECT_EQ(values_of(total).back(), 2 * (t + 1) * length);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(Run, AStridedViewStaysInsideItsInput) {
  Graph graph;
  graph.output(graph.call("as_strided", {graph.input("x", kFloat32, {kNone}), {2, 2}, {1, 1}}));
  const Module module(graph);
  const Tensor all = floats({1, 2, 3, 4});
  EXPECT_EQ(values_of(module.run(eager("narrow", {all, 0, 1, 3}))[0]), (Reals{2, 3, 3, 4}));
  EXPECT_REFUSED(module.run(eager("narrow", {all, 0, 0, 2})), ValueError, "leaves the storage");
}

TEST(Run, WrongInputsAreNamed) {
  Graph graph;
  const auto a = graph.input("a", kFloat32, {"n", 2});
  graph.input("unused", kInt64, {"n"});
  graph.output(graph.call("neg", {a}));
  const Module module(graph);
  const Tensor good = filled(0, {3, 2}, kFloat32);
  const Tensor ids = filled(0, {3}, kInt64);
  EXPECT_EQ(module.run({good, ids})[0].numel(), 6);
  EXPECT_REFUSED(module.run(good), TypeError, "expected 2 inputs, but got 1");
  EXPECT_REFUSED(module.run({good, Tensor()}), ValueError, "unused", "undefined");
  EXPECT_REFUSED(module.run({good, good}), TypeError, "unused", "int64", "float32");
  EXPECT_REFUSED(module.run({floats({1}), ids}), ValueError, "[n, 2]", "[1]");
  EXPECT_REFUSED(module.run({filled(0, {3, 5}, kFloat32), ids}), ValueError, "[n, 2]", "[3, 5]");
  EXPECT_REFUSED(module.run({good, filled(0, {4}, kInt64)}), ValueError, "n is 3", "4");
}

TEST(Run, WrongOutputsAreRefused) {
  Graph graph = running_total();
  graph.output("x");
  const Module module(graph);
  const Tensor x = floats({1, 2});
  const auto run_into = [&](Tensors outputs) { module.run(x, outputs); };
  const Tensor good = floats({0, 0});
  EXPECT_REFUSED(run_into({good}), TypeError, "expected 2 output tensors");
  EXPECT_REFUSED(run_into({good, good}), ValueError, "overlap");
  EXPECT_REFUSED(run_into({good, floats({0})}), ValueError, "[2]", "[1]");
  EXPECT_REFUSED(run_into({good, filled(0, {2}, kInt32)}), TypeError, "int32");
  EXPECT_REFUSED(run_into({good, read_only(floats({0, 0}))}), ValueError, "read-only");
  EXPECT_REFUSED(run_into({good, expanded(floats({0}), {2})}), ValueError, "overlaps itself");
  EXPECT_EQ(values_of(good), (Reals{0, 0}));
}

TEST(Run, TheProfilerSeesEachStep) {
  const Module module(running_total());
  const Tensor x = filled(1, {20000}, kFloat32);
  Profiler profiler;
  module.run(x);
  const Profile profile = profiler.stop();
  ASSERT_EQ(profile.events.size(), 2U);
  EXPECT_EQ(profile.events[0].name, "add_out.Tensor + mul_out.Tensor");
  EXPECT_EQ(profile.events[1].name, "cumsum_out");
}

}  // namespace
}  // namespace oploom::test
