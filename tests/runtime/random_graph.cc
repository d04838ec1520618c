#include "tests/runtime/random_graph.h"

#include <deque>
#include <map>

namespace oploom::test {

RandomGraph::RandomGraph(uint64_t seed, int64_t width) : random_(seed), width_(width) {
  const auto x = graph_.input("x", kFloat32, {"n", width});
  values_[kTall] = {x, graph_.input("y", kFloat32, {"n", width})};
  graph_.constant("w", fetch(random_tensor(random_, {width}, kFloat32, -1, 1)));
  rows_ = graph_.call("graph::size", {x, 0});
  add(kWide, "t", {x});
  add(kColumn, "narrow", {x, 1, 0, 1});
  for (int64_t left = random_.integer(1, 40); left > 0; --left) {
    const int64_t choice = random_.integer(0, 9);
    if (choice < 5) {
      add_pointwise(choice == 0 ? kWide : kTall);
    } else {
      choice < 8 ? add_view_or_copy() : add_other();
    }
  }
  graph_.output(values_[kTall].back());
  for (int64_t left = random_.integer(0, 4); left > 0; --left) {
    graph_.output(left == 4 ? "w" : any(static_cast<Family>(random_.integer(0, 2))));
  }
}

/// Mostly a recent one, so that there are chains as well as long lives.
std::string RandomGraph::any(Family family) {
  const int64_t last = std::ssize(values_[family]) - 1;
  return values_[family][random_.integer(0, 2) > 0 ? last : random_.integer(0, last)];
}

void RandomGraph::add(Family family, const std::string& op, const std::vector<Argument>& args) {
  values_[family].push_back(graph_.call(op, args));
}

void RandomGraph::add_pointwise(Family family) {
  const auto a = any(family);
  switch (random_.integer(0, family == kTall ? 7 : 5)) {
    case 0:
      return add(family, "tanh", {a});
    case 1:
      return add(family, "add.Tensor", {a, any(family)});
    case 2:
      return add(family, "sub.Tensor", {any(family), a, 0.5});
    case 3:
      return add(family, "where.self", {graph_.call("gt.Scalar", {a, 0}), any(family), a});
    case 4:
      return add(family, "div.Tensor", {a, graph_.call("graph::add", {rows_, 1})});
    case 5:
      return add(family, "add.Tensor",
                 {graph_.call("neg", {graph_.call("_to_copy", {a, kFloat16})}), a});
    case 6:
      return add(family, "mul.Tensor", {a, graph_.call("cos", {"w"})});
    default:
      return add(family, "sub.Tensor", {a, any(kColumn)});
  }
}

void RandomGraph::add_view_or_copy() {
  const auto a = any(kTall);
  switch (random_.integer(0, 7)) {
    case 0:
      return add(kWide, "t", {a});
    case 1:
      return add(kTall, "t", {any(kWide)});
    case 2:
      return add(kColumn, "narrow", {a, 1, random_.integer(0, width_ - 1), 1});
    case 3:
      return add(kTall, "expand", {any(kColumn), {rows_, width_}});
    case 4:
      return add(kTall, "reshape", {any(kWide), {rows_, width_}});
    case 5:
      return add(kTall, "contiguous", {a});
    case 6:
      return add(kTall, "flip", {a, {1}});
    default:
      const auto halves = graph_.call_many(2, "split_with_sizes", {a, {1, width_ - 1}, 1});
      return add(kTall, "cat", {{halves[1], halves[0]}, 1});
  }
}

// None of these rounds differently with its operand's layout.
void RandomGraph::add_other() {
  const auto a = any(kTall);
  switch (random_.integer(0, 4)) {
    case 0:
      return add(kColumn, "amax", {a, {1}, true});
    case 1:
      return add(kTall, "tril", {a, 1});
    case 2:
      return values_[kTall].push_back(graph_.call_many(2, "sort", {a, 1})[0]);
    case 3: {
      const auto signs = graph_.call("_to_copy", {graph_.call("gt.Scalar", {a, 0}), kInt64});
      const auto counts = graph_.call("cumsum", {graph_.call("neg", {signs}), 1});
      return add(kTall, "add.Tensor", {graph_.call("cumsum", {counts, 0}), a});
    }
    default:
      const auto kept = graph_.call("masked_select", {a, graph_.call("gt.Scalar", {a, 0})});
      return add(kTall, "add.Tensor", {any(kTall), graph_.call("graph::size", {kept, 0})});
  }
}

Tensors RandomGraph::make_inputs(Random& random, int64_t rows) const {
  const auto make = [&] {
    return in_layout(
        random_tensor(random, {rows, width_}, kFloat32, -2, 2),
        kEveryLayout[random.integer(0, 1) * random.integer(0, kEveryLayout.size() - 1)]);
  };
  return {make(), make()};
}

Tensors RandomGraph::run_eagerly(const Tensors& inputs) const {
  std::map<std::string, Tensor> tensors = {
      {"x", inputs[0]}, {"y", inputs[1]}, {"w", place(graph_.constants[0].value)}};
  std::map<std::string, int64_t> sizes;
  for (const runtime::Node& node : graph_.nodes) {
    std::deque<Tensors> tensor_lists;
    std::deque<Shape> size_lists;
    const auto single = [&](const Argument& given) -> Arg {
      if (given.number() != nullptr) return *given.number();
      const std::string& name = *given.text();
      if (parse_dtype(name)) return parse_dtype(name);
      return sizes.contains(name) ? Arg(sizes.at(name)) : Arg(tensors.at(name));
    };
    std::vector<Arg> args;
    for (const Argument& given : node.args) {
      if (given.list() == nullptr) {
        args.push_back(single(given));
      } else if (single(given.list()->front()).is_tensor()) {
        Tensors& list = tensor_lists.emplace_back();
        for (const Argument& item : *given.list()) list.push_back(single(item).tensor());
        args.emplace_back(list);
      } else {
        Shape& list = size_lists.emplace_back();
        for (const Argument& item : *given.list()) list.push_back(single(item).integer());
        args.emplace_back(list);
      }
    }
    if (node.op == "graph::size") {
      sizes[node.results[0]] = args[0].tensor().size(args[1].integer());
    } else if (node.op == "graph::add") {
      sizes[node.results[0]] = args[0].integer() + args[1].integer();
    } else {
      const Tensors results = call(node.op, args);
      for (size_t i = 0; i < results.size(); ++i) tensors[node.results[i]] = results[i];
    }
  }
  Tensors outputs;
  for (const auto& output : graph_.outputs) outputs.push_back(tensors.at(output.name));
  return outputs;
}

}  // namespace oploom::test
