#include "oploom/settings.h"
#include "tests/core/heap_count.h"
#include "tests/runtime/random_graph.h"

namespace oploom::test {
namespace {

TEST(WarmRun, ItAllocatesOnlyItsOutputsAndNothingWhenTheyAreSupplied) {
  for (uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    const RandomGraph source(seed, 10);
    const Module module(source.graph());
    const Tensors inputs = source.make_inputs(random, seed % 4 == 0 ? 820 : 5);
    Tensors outputs = module.run(inputs);
    // One for each output, and one for the vector. A large block may come from the cache instead.
    EXPECT_LE(allocations_in([&] { module.run(inputs); }), std::ssize(outputs) + 1) << seed;
    module.run(inputs, outputs);
    const size_t large_blocks = memory_stats().live_bytes;
    empty_cache();
    EXPECT_EQ(allocations_in([&] { module.run(inputs, outputs); }), 0) << seed;
    EXPECT_EQ(memory_stats().live_bytes, large_blocks);
  }
}

TEST(WarmRun, AModuleKeepsNoInputAlive) {
  Graph graph;
  graph.output(graph.call("sum", {graph.call("t", {graph.input("x", kFloat32, {kNone, 1000})})}));
  const Module module(graph);
  const size_t before = memory_stats().live_bytes;
  module.run(filled(1, {1000, 1000}, kFloat32));
  EXPECT_LT(memory_stats().live_bytes, before + 1000000);
}

TEST(WarmRun, TheArenaShrinksOnceItsLargePlanIsForgotten) {
  Graph graph;
  graph.output(graph.call("sum", {graph.call("neg", {graph.input("x", kFloat32, {kNone})})}));
  const Module module(graph, {.cached_plans = 2});
  const size_t before = memory_stats().live_bytes;
  module.run(filled(1, {1000000}, kFloat32));
  EXPECT_GE(memory_stats().live_bytes, before + 4000000);
  for (const int64_t length : {1, 2}) module.run(filled(1, {length}, kFloat32));
  EXPECT_LT(memory_stats().live_bytes, before + 1000000);
}

}  // namespace
}  // namespace oploom::test
