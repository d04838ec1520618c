// The expected values are Python's.

#include "tests/runtime/graphs.h"

namespace oploom::test {
namespace {

/// The result as a tensor, whose dtype tells a bool, an integer and a float apart.
Tensor compute(const std::string& op, const std::vector<Argument>& args) {
  Graph graph;
  graph.output(graph.call("full", {Argument::List(), graph.call("graph::" + op, args)}));
  return Module(graph).run({})[0];
}

TEST(NativeOps, ArithmeticIsPythons) {
  struct Case {
    std::string op;
    std::vector<Argument> args;
    Scalar expected;
  };
  const std::vector<Case> cases = {
      {"add", {2, 3}, 5},
      {"add", {true, 0.5}, 1.5},
      {"sub", {2, 5}, -3},
      {"mul", {-4, 3}, -12},
      {"floordiv", {-7, 2}, -4},
      {"floordiv", {7, -2}, -4},
      {"floordiv", {6, 3}, 2},
      {"floordiv", {1, 0.1}, 9.0},
      {"truediv", {3, 2}, 1.5},
      {"mod", {-7, 3}, 2},
      {"mod", {7, -3}, -2},
      {"mod", {INT64_MIN, -1}, 0},
      {"mod", {-1.5, 1}, 0.5},
      {"pow", {3, 4}, 81},
      {"pow", {2, -1}, 0.5},
      {"pow", {-1, INT64_MAX}, -1},
      {"min", {2, 1.5}, 1.5},
      {"max", {2, 1.5}, 2},
      {"eq", {2, 2.0}, true},
      {"ne", {2, 2}, false},
      {"lt", {1, 1}, false},
      {"le", {1, 1}, true},
      {"gt", {2, 1}, true},
      {"ge", {0, 1}, false},
      {"and", {true, false}, false},
      {"or", {true, false}, true},
      {"not", {0}, true},
      {"neg", {3}, -3},
      {"floor", {-0.5}, -1},
      {"ceil", {0.5}, 1},
      {"trunc", {-1.5}, -1},
      {"round", {2.5}, 2},
      {"sqrt", {9}, 3.0},
      {"float", {2}, 2.0},
      {"lt", {INT64_MAX - 1, INT64_MAX}, true},
  };
  for (const Case& each : cases) {
    const Scalar result = compute(each.op, each.args).item();
    EXPECT_EQ(result.dtype(), each.expected.dtype()) << each.op;
    EXPECT_EQ(result.float64(), each.expected.float64()) << each.op;
  }
}

TEST(NativeOps, OverflowAndDivisionByZeroAreRefused) {
  EXPECT_REFUSED(compute("add", {INT64_MAX, 1}), ValueError, "int64");
  EXPECT_REFUSED(compute("sub", {INT64_MIN, 1}), ValueError, "int64");
  EXPECT_REFUSED(compute("neg", {INT64_MIN}), ValueError, "int64");
  EXPECT_REFUSED(compute("floordiv", {INT64_MIN, -1}), ValueError, "int64");
  EXPECT_REFUSED(compute("pow", {2, 63}), ValueError, "int64");
  EXPECT_REFUSED(compute("floor", {1e19}), ValueError, "int64");
  EXPECT_REFUSED(compute("sqrt", {-1}), ValueError, "0 or more");
  for (const char* op : {"floordiv", "truediv", "mod"}) {
    EXPECT_REFUSED(compute(op, {1, 0}), ValueError, "division by zero");
  }
}

TEST(NativeOps, ACheckIsNeverDeadAndItsMessageStaysText) {
  Graph graph;
  const auto x = graph.input("x", kFloat32, {kNone});
  const auto fits = graph.call("graph::le", {graph.call("graph::size", {x, -1}), 2});
  graph.call_many(0, "graph::check", {fits, "at most {2}, x"});
  graph.output(x);
  const Module module(graph);
  EXPECT_EQ(module.run(floats({1, 2}))[0].numel(), 2);
  EXPECT_REFUSED(module.run(floats({1, 2, 3})), ValueError, "at most {2}, x");
}

}  // namespace
}  // namespace oploom::test
