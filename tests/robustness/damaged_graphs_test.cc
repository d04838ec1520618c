// Graphs with a few wrong or extreme parts, which a file could hold: each runs or gets a typed
// error.

#include <cmath>
#include <cstdlib>

#include "core/boxed_call.h"
#include "tests/runtime/random_graph.h"

namespace oploom::test {
namespace {

using runtime::Node;

class Damage {
 public:
  explicit Damage(uint64_t seed) : random_(seed) {}

  void apply_to(Graph& graph) {
    Node& node = pick(graph.nodes);
    names_ = {graph.inputs[0].name, graph.inputs[1].name};
    for (const Node* earlier = graph.nodes.data(); earlier < &node; ++earlier) {
      names_.insert(names_.end(), earlier->results.begin(), earlier->results.end());
    }
    const int64_t how = random_.integer(0, 9);
    if (how < 3 && !node.args.empty()) {
      pick(node.args) = any_argument();
    } else if (how < 7) {
      call_any_op(node);
    } else if (how < 9) {
      call_native_op(node);
    } else {
      node.results.resize(random_.integer(0, 3), "_");
    }
    if (!node.results.empty() && node.results[0] != "_") graph.output(node.results[0]);
  }

 private:
  template <class Items>
  auto pick(Items& items) -> decltype(items[0]) {
    return items[random_.integer(0, std::ssize(items) - 1)];
  }

  Argument any_integer() {
    // The large ones are more than any machine can map.
    static constexpr std::array<int64_t, 12> kIntegers = {
        0, 0, 1, 1, -1, 2, 3, 4, int64_t{1} << 50, int64_t{1} << 62, INT64_MIN, INT64_MAX};
    return pick(kIntegers);
  }

  Argument any_argument() {
    const std::vector<Argument> others{{}, true, 0.5, NAN, -INFINITY, "int8", "", {{1}, {}}};
    const int64_t sort = random_.integer(0, 3);
    if (sort == 0) return any_integer();
    if (sort == 1) return pick(names_);
    return sort == 2 ? pick(others) : list_of([&] { return any_argument(); });
  }

  template <class Make>
  Argument list_of(const Make& make) {
    Argument::List items(random_.integer(0, 2));
    for (Argument& item : items) item = make();
    return items;
  }

  /// Mostly of the right type, so that the call gets as far as its shape rule.
  Argument argument_for(const Param& param) {
    if (random_.integer(0, 15) == 0) return any_argument();
    const auto any_name = [&] { return Argument(pick(names_)); };
    if (param.type == ArgType::Tensor) return any_name();
    if (param.type == ArgType::TensorList) return list_of(any_name);
    if (param.type == ArgType::IntList) return list_of([&] { return any_integer(); });
    if (param.type == ArgType::Bool) return random_.integer(0, 1) == 1;
    return param.type <= ArgType::Float ? any_integer() : Argument();
  }

  void call_any_op(Node& node) {
    const ArrayRef<const Op*> ops = builtin_ops();
    const Op& op = *pick(ops);
    node.op = op.name;
    node.args.clear();
    for (const Param& param : op.params) {
      if (param.has_default && random_.integer(0, 1) == 0) break;
      node.args.push_back(argument_for(param));
    }
    node.results.resize(op.results.size(), "_");
  }

  void call_native_op(Node& node) {
    static constexpr std::array kNames = {"size", "numel",  "item", "mul",   "floordiv",
                                          "mod",  "pow",    "neg",  "round", "check",
                                          "pack", "unpack", "get"};
    node.op = std::string("graph::") + pick(kNames);
    node.args.resize(random_.integer(1, 2));
    for (Argument& arg : node.args) arg = any_argument();
  }

  Random random_;
  std::vector<std::string> names_;
};

TEST(DamagedGraphs, RunOrGetATypedError) {
  const char* more = std::getenv("OPLOOM_TEST_GRAPHS");
  const uint64_t count = more != nullptr ? std::stoull(more) : 3000;
  uint64_t made = 0;
  uint64_t ran = 0;
  for (uint64_t seed = 0; seed < count; ++seed) {
    SCOPED_TRACE(seed);
    const RandomGraph source(seed % 500, 4);
    Graph graph = source.graph();
    Damage damage(seed);
    for (uint64_t i = 0; i <= seed % 2; ++i) damage.apply_to(graph);
    Random random(seed);
    try {
      const bool is_sound = runtime::find_problems(graph).empty();
      const Module module(graph, {.check_overlap = true});
      EXPECT_TRUE(is_sound);
      ++made;
      module.run(source.make_inputs(random, seed % 5 == 0 ? 0 : 4));
      ++ran;
    } catch (const Error& error) {
      // The runtime's checks of itself throw the base class.
      EXPECT_NE(type_of(error), "Error") << error.what();
    }
  }
  EXPECT_GT(made, count / 5);
  EXPECT_GT(ran, count / 20);
}

}  // namespace
}  // namespace oploom::test
