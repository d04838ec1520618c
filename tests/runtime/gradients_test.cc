// Gradients and training from C++, with slopes that are worked out by hand.

#include <map>

#include "oploom/from_memory.h"
#include "oploom/func.h"
#include "oploom/operators.h"
#include "oploom/runtime/training.h"
#include "tests/core/heap_count.h"
#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

Tensor cubes(const Tensor& x) { return (x * x * x).sum(); }

TEST(AnyDeviceFunc, GradientsNest) {
  const Tensor x = floats({1, -2});
  const auto [slopes, value] = func::grad_and_value(cubes)(x);
  EXPECT_EQ(values_of(slopes), (Reals{3, 12}));
  EXPECT_EQ(values_of(value), Reals{-7});
  const auto total_slope = [](const Tensor& y) { return func::grad(cubes)(y).sum(); };
  EXPECT_EQ(values_of(func::grad(total_slope)(x)), (Reals{6, -12}));
}

TEST(AnyDeviceFunc, AGradientHasTheTypeOfItsArgument) {
  using Weights = std::map<std::string, std::pair<Tensor, Tensors>>;
  const Weights weights{{"a", {floats({2}), {floats({3}), floats({5})}}}};
  const auto product = [](const Weights& given, int scale) {
    return (given.at("a").first * given.at("a").second[1] * scale).sum();
  };
  const auto [first, others] = func::grad(product)(weights, 10).at("a");
  EXPECT_EQ(values_of(cat({first, others[0], others[1]})), (Reals{50, 0, 20}));
}

TEST(AnyDeviceFunc, ViewsAndWritesAreFollowedUnlessTheyAreStopped) {
  const auto function = [](const Tensor& x) {
    const Tensor y = x * x.detach();
    y[0] = x[2] * 7;
    y[y > 5] *= 2;
    const NoGradGuard guard;
    return y;
  };
  const auto [y, pullback] = func::vjp(function, floats({1, 2, 3}));
  EXPECT_EQ(values_of(y), (Reals{42, 4, 18}));
  EXPECT_EQ(values_of(std::get<0>(pullback(floats({1, 10, 100})))), (Reals{0, 20, 614}));

  const auto stopped = [](const Tensor& x) {
    const NoGradGuard guard;
    return x.sum();
  };
  EXPECT_EQ(values_of(func::grad(stopped)(floats({1}))), Reals{0});
  EXPECT_THROW(func::grad([](const Tensor& x) { return x; })(floats({1, 2})), Error);
}

/// `sum((weight * x) ** 2)`, whose slope for the weight is `2 * weight * x * x`.
Graph squares() {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {2});
  const auto weight = graph.parameter("weight", tensor({1.0F, -4.0F}));
  graph.output(graph.call("sum", {graph.call("square", {graph.call("mul.Tensor", {weight, x})})}));
  return graph;
}

TEST(AnyDeviceTraining, AGraphGivesItsGradients) {
  const Module module(runtime::with_gradients(squares(), {"weight", "x"}), {.check_overlap = true});
  const Tensors outputs = module.run({floats({3, 1})});
  EXPECT_EQ(values_of(outputs[0]), Reals{25});
  EXPECT_EQ(values_of(outputs[1]), (Reals{18, -8}));
  EXPECT_EQ(values_of(outputs[2]), (Reals{6, 32}));
}

Reals weight_after(const Graph& training, int steps) {
  runtime::Session session = Module(training, {.poison_dead_buffers = true}).session();
  for (int step = 0; step < steps; ++step) session.run({floats({1, 1})});
  return values_of(runtime::with_weights(squares(), session.state()).constants[0].value);
}

TEST(AnyDeviceTraining, SgdKeepsItsMomentum) {
  const Graph training = with_optimizer(squares(), runtime::Sgd{.lr = 0.125, .momentum = 0.5});
  EXPECT_EQ(weight_after(training, 1), (Reals{0.75, -3}));
  EXPECT_EQ(weight_after(training, 2), (Reals{0.4375, -1.75}));
}

TEST(AnyDeviceTraining, TheFirstStepOfAdamWIsTheRateAfterTheDecay) {
  const runtime::AdamW options{.lr = 0.25, .betas = {0.5, 0.75}, .eps = 0, .weight_decay = 1};
  EXPECT_EQ(weight_after(with_optimizer(squares(), options), 1), (Reals{0.5, -2.75}));
}

TEST(Training, AWarmStepAllocatesNothing) {
  runtime::Session session = Module(with_optimizer(squares(), runtime::AdamW{})).session();
  const Tensor x = floats({1, 2});
  Tensors outputs;
  for (int step = 0; step < 2; ++step) session.run({x}, outputs);
  EXPECT_EQ(allocations_in([&] { session.run({x}, outputs); }), 0);
}

}  // namespace
}  // namespace oploom::test
