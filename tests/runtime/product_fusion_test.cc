// Epilogues, merged products and common subexpressions, against the graph without them.

#include <algorithm>
#include <functional>

#include "core/fused_product.h"
#include "tests/runtime/graphs.h"
#include "tests/support/support.h"

namespace oploom::test {
namespace {

using Name = std::string;
using Body = std::function<Name(Graph& graph, const Name& product)>;

constexpr Options kChecked{.check_overlap = true, .poison_dead_buffers = true};
constexpr Options kUnfused{
    .fuse_pointwise = false, .fuse_epilogues = false, .merge_products = false};

int64_t fused_nodes(const Module& module, TensorList inputs) {
  return std::ranges::count_if(module.benchmark(inputs, {0, 1}).nodes, &runtime::NodeTime::fused);
}

/// Fusion changes no bit.
void check_fusion(const Graph& graph, const Tensors& inputs, int64_t fused) {
  const Tensors expected = Module(graph, kUnfused).run(inputs);
  Options options = kChecked;
  options.fuse_pointwise = false;
  const Module module(graph, options);
  EXPECT_EQ(fused_nodes(module, inputs), fused);
  on_every_thread_count([&] {
    const Tensors actual = module.run(inputs);
    for (size_t i = 0; i < expected.size(); ++i) EXPECT_TRUE(same_bits(actual[i], expected[i]));
  });
}

/// `body` gets `linear(x, w)`, and may use the input "r" of its shape and the row "g".
void check_epilogue(const Body& body, int64_t fused) {
  Random random;
  const Shape cases[] = {{2, 35, 40, 70}, {1, 1, 300, 2500}, {3, 50, 600, 150}, {1, 20, 300, 110}};
  for (const Shape& sides : cases) {
    for (const bool is_constant : {false, true}) {
      const ScalarType dtype = sides[0] == 2 ? kBFloat16 : kFloat32;
      Graph graph;
      Tensors inputs;
      const auto input = [&](const char* name, IntList sizes) {
        inputs.push_back(random_tensor(random, sizes, dtype, -1, 1));
        return graph.input(name, dtype, {sizes.begin(), sizes.end()});
      };
      const Name x = input("x", {sides[0], sides[1], sides[2]});
      input("r", {sides[0], sides[1], sides[3]});
      input("g", {sides[3]});
      const Name w =
          is_constant
              ? graph.constant("w", random_tensor(random, {sides[3], sides[2]}, dtype, -1, 1))
              : input("w", {sides[3], sides[2]});
      graph.output(graph.call("cumsum", {body(graph, graph.call("linear", {x, w, "g"})), -1}));
      check_fusion(graph, inputs, fused);
    }
  }
}

TEST(Epilogue, AnActivationAGateAndAResidualRunWithTheProduct) {
  check_epilogue(
      [](Graph& graph, const Name& y) {
        const Name gated = graph.call("mul.Tensor", {graph.call("gelu", {y}), "g"});
        return graph.call("add.Tensor", {"r", gated});
      },
      4);
}

TEST(Epilogue, ItMayReuseValuesChangeTheDTypeAndPassThroughAView) {
  check_epilogue(
      [](Graph& graph, const Name& y) {
        graph.output(y);
        const Name lifted = graph.call("unsqueeze", {graph.call("tanh", {y}), 0});
        const Name doubled = graph.call("mul.Scalar", {lifted, 2});
        return graph.call("where.self", {graph.call("gt.Scalar", {doubled, 0}), doubled, -1});
      },
      5);
}

TEST(Epilogue, AStepThatNeedsOtherBlocksStaysOutside) {
  check_epilogue(
      [](Graph& graph, const Name& y) {
        return graph.call("add.Tensor", {y, graph.call("slice.Tensor", {y, -1, 0, 1})});
      },
      0);
}

TEST(Epilogue, ItFollowsAProductWithAVectorOrAVeryDeepOne) {
  Random random;
  const std::pair<Shape, Shape> cases[] = {
      {{3, 900, 200}, {200}}, {{8, 17000}, {17000, 256}}, {{4, 40, 90}, {4, 90, 70}}};
  for (const auto& [left, right] : cases) {
    Graph graph;
    const Name a = graph.input("a", kFloat32, {left.begin(), left.end()});
    const Name b = graph.input("b", kFloat32, {right.begin(), right.end()});
    graph.output(graph.call("sin", {graph.call("matmul", {a, b})}));
    check_fusion(
        graph, {random_tensor(random, left, kFloat32), random_tensor(random, right, kFloat32)}, 2);
  }
}

TEST(MergedProducts, ThoseThatShareAnInputRunTogetherUnlessOneNeedsAnother) {
  Random random;
  Graph graph;
  const Name x = graph.input("x", kFloat32, {kNone, 96});
  const auto project = [&](const Name& input, int64_t width) {
    const Name name = "w" + std::to_string(graph.constants.size());
    return graph.call("linear",
                      {input, graph.constant(name, random_tensor(random, {width, 96}, kFloat32))});
  };
  for (const int64_t width : {200, 3, 96}) graph.output(project(x, width));
  graph.output(graph.call("addmm", {x, graph.outputs.back().name, "w2"}));
  for (const int64_t rows : {1, 50}) {
    check_fusion(graph, {random_tensor(random, {rows, 96}, kFloat32)}, 3);
  }
}

// Their kernels nest, and the tests run on a small stack.
TEST(MergedProducts, TheLargestGroupsOfEachKindFitTheStack) {
  Random random;
  const auto check = [&](const Name& op, const Shape& input, const Shape& weight) {
    SCOPED_TRACE(op);
    Graph graph;
    const Name x = graph.input("x", kFloat32, {input.begin(), input.end()});
    for (int i = 0; i < FusedProduct::kMostMerged; ++i) {
      Tensor own = random_tensor(random, weight, kFloat32);
      if (op == "_quantized_linear") own = eager("_quantize_rows", {own, 4});
      graph.output(graph.call(op, {x, graph.constant("w" + std::to_string(i), own)}));
    }
    check_fusion(graph, {random_tensor(random, input, kFloat32)}, FusedProduct::kMostMerged);
  };
  for (const Shape& input : {Shape{1, 96}, Shape{200, 96}, Shape{2, 20480}}) {
    check("linear", input, {32, input[1]});
    check("_quantized_linear", input, {32, input[1]});
  }
  for (const int64_t side : {1, 3, 5}) check("conv2d", {1, 32, 30, 30}, {32, 32, side, side});
}

TEST(CommonSubexpressions, OnlyNodesWithTheVerySameArgumentsAreMerged) {
  Graph graph;
  const Name x = graph.input("x", kInt64, {1});
  for (const Scalar factor : {Scalar(0.0), Scalar(-0.0), Scalar(0), Scalar(0.0)}) {
    graph.output(graph.call("reciprocal", {graph.call("mul.Scalar", {x, factor})}));
  }
  const Tensor input = filled(1, {1}, kInt64);
  EXPECT_EQ(ops_left(Module(graph), input).size(), 6U);
  EXPECT_EQ(ops_left(Module(graph, {.merge_subexpressions = false}), input).size(), 8U);
  const Tensors outputs = Module(graph).run(input);
  EXPECT_GT(values_of(outputs[3])[0], 0);
  EXPECT_LT(values_of(outputs[1])[0], 0);
  EXPECT_NE(outputs[0].data_ptr(), outputs[3].data_ptr());
}

TEST(AnyDeviceWeights, AWeightThatWasPackedForTheCpuStillReachesTheDeviceAndTheGraph) {
  Random random;
  const Tensor weight = fetch(random_tensor(random, {40, 24}, kFloat32));
  const Tensor x = random_tensor(random, {9, 24}, kFloat32);
  Graph graph;
  graph.output(
      graph.call("linear", {graph.input("x", kFloat32, {9, 24}), graph.constant("w", weight)}));
  const Tensor expected = Module(graph, {.pack_weights = false}).run(x)[0];
  const Module module(graph);
  module.run(fetch(x));
  EXPECT_TRUE(same_bits(module.run(x)[0], expected));
  EXPECT_TRUE(same_bits(module.graph().constants[0].value, weight));
}

}  // namespace
}  // namespace oploom::test
