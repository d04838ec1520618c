// Every plan here also passes the verifier, which runs whenever a plan is made.

#include <algorithm>

#include "tests/runtime/random_graph.h"

namespace oploom::test {
namespace {

Options random_options(Random& random) {
  const auto mostly = [&] { return random.integer(0, 4) > 0; };
  // With neither check, the executor takes the path that it takes for users.
  const bool checked = random.integer(0, 2) > 0;
  return {.fold_constants = mostly(),
          .remove_dead_nodes = mostly(),
          .reuse_buffers = mostly(),
          .fuse_pointwise = mostly(),
          .use_out_variants = random.integer(0, 9) > 0,
          .check_overlap = checked,
          .poison_dead_buffers = checked,
          .cached_plans = 2,
          .merge_subexpressions = mostly(),
          .cuda_graphs = true};
}

void compare_with_eager(uint64_t seed, int64_t width, IntList row_counts) {
  Random random(~seed);
  const RandomGraph source(seed, width);
  const Module module(source.graph(), random_options(random));
  std::vector<std::pair<Tensors, Tensors>> results;
  for (const int64_t rows : row_counts) {
    const Tensors inputs = source.make_inputs(random, rows);
    const Tensors before{inputs[0].to(kFloat64), inputs[1].to(kFloat64)};
    const Tensors expected = source.run_eagerly(inputs);
    Tensors outputs;
    for (size_t i = 0; i < expected.size() && results.size() % 2 == 1; ++i) {
      outputs.push_back(
          blank(expected[i].sizes(), expected[i].dtype(), kEveryLayout[(seed + i) % 3]));
    }
    module.run(inputs, outputs);
    results.emplace_back(outputs, expected);
    for (size_t i = 0; i < 2; ++i) ASSERT_TRUE(same_bits(inputs[i].to(kFloat64), before[i]));
  }
  for (const auto& [outputs, expected] : results) {
    for (size_t i = 0; i < expected.size(); ++i) {
      ASSERT_TRUE(same_values(outputs[i], expected[i])) << "seed " << seed << ", output " << i;
    }
  }
}

TEST(AnyDeviceRandomGraphs, SmallOnesAgreeWithEagerCalls) {
  const uint64_t graphs = test_device().is_cpu() ? 1000 : 25;
  for (uint64_t seed = 0; seed < graphs; ++seed)
    compare_with_eager(seed, 4, {3, 4, 0, 3, 1, 4, 4, 4});
}

TEST(RandomGraphs, ThoseLargeEnoughToFuseAgreeWithEagerCalls) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    const int64_t width = std::array{7, 100, 300, 2500}[seed % 4];
    compare_with_eager(seed, width, {9000 / width + 1, 17000 / width});
  }
}

TEST(RandomGraphs, SomeOfThoseAreFused) {
  int64_t fused = 0;
  for (uint64_t seed = 2; seed < 120; seed += 4) {
    Random random(seed);
    const RandomGraph source(seed, 300);
    const runtime::Report report =
        Module(source.graph())
            .benchmark(source.make_inputs(random, 17000 / 300), {.warmup_runs = 1, .runs = 1});
    fused += std::ranges::count_if(report.nodes, &runtime::NodeTime::fused);
  }
  EXPECT_GT(fused, 0);
}

}  // namespace
}  // namespace oploom::test
