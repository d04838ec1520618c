// Runs the headline ops and a small model, checks each result against a plain loop, and prints the
// times.

#include <oploom/oploom.h>
#include <oploom/runtime.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <string>

#include "headline_checks.h"

namespace {

using oploom::Tensor;

int wrong_results = 0;

/// Prints whether `op`'s result passes `is_right`, and the median of five more runs.
template <class Op, class Check>
void show(const std::string& label, const Op& op, const Check& is_right) {
  const bool right = is_right(op());
  wrong_results += right ? 0 : 1;
  double milliseconds[5];
  for (double& time : milliseconds) {
    const auto start = std::chrono::steady_clock::now();
    op();
    time =
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(milliseconds);
  std::printf("%-58s %9.3f ms  %s\n", label.c_str(), milliseconds[2], right ? "checked" : "WRONG");
}

void show_scans() {
  const Tensor x = headline::scan_input();
  for (int64_t dim = 0; dim < 3; ++dim) {
    show(
        "cumsum of 300x300x300, dim " + std::to_string(dim), [&] { return oploom::cumsum(x, dim); },
        [&](const Tensor& y) { return headline::scan_is_right(x, dim, y, std::plus()); });
    show(
        "cumprod of 300x300x300, dim " + std::to_string(dim), [&] { return x.cumprod(dim); },
        [&](const Tensor& y) { return headline::scan_is_right(x, dim, y, std::multiplies()); });
  }
}

void show_sums() {
  const Tensor x = headline::sum_input();
  for (const std::vector<int64_t>& dims : headline::kSumDims) {
    std::string label = "sum of 200x1x30x40x20x1x50 over dims";
    for (const int64_t dim : dims) label += " " + std::to_string(dim);
    show(
        label, [&] { return oploom::sum(x, dims); },
        [&](const Tensor& y) { return headline::sum_is_right(x, dims, y); });
  }
}

void show_unique() {
  const Tensor x = headline::unique_input();
  show(
      "unique rows of 15388x2, with inverse and counts",
      [&] { return oploom::unique_dim(x, 0, true, true, true); },
      [&](const auto& result) { return headline::unique_is_right(x, result); });
}

void show_flatten() {
  std::vector<Tensor> parts;
  std::vector<float> joined;
  for (int64_t i = 0; i < 90; ++i) {
    parts.push_back(oploom::randn({4, 4 << (i % 7)}));
    joined.insert(joined.end(), parts[i].data<float>(), parts[i].data<float>() + parts[i].numel());
  }
  show(
      "flatten_dense_tensors of 90 tensors", [&] { return oploom::flatten_dense_tensors(parts); },
      [&](const Tensor& flat) { return flat.to_vector<float>() == joined; });
  const Tensor flat = oploom::tensor(joined);
  const auto same = [](const Tensor& a, const Tensor& b) {
    return a.sizes() == b.sizes() && a.to_vector<float>() == b.to_vector<float>();
  };
  show(
      "unflatten_dense_tensors of the same",
      [&] { return oploom::unflatten_dense_tensors(flat, parts); },
      [&](const std::vector<Tensor>& views) { return std::ranges::equal(views, parts, same); });
}

/// Whether `y` is `relu(x @ first.T) @ second.T`, for a `second` of one row.
bool model_is_right(const Tensor& x, const Tensor& first, const Tensor& second, const Tensor& y) {
  const auto rows = x.accessor<float, 2>();
  const auto weights = first.accessor<float, 2>();
  for (int64_t row = 0; row < x.size(0); ++row) {
    double expected = 0;
    for (int64_t unit = 0; unit < first.size(0); ++unit) {
      double sum = 0;
      for (int64_t i = 0; i < x.size(1); ++i) sum += rows[row][i] * weights[unit][i];
      expected += std::max(sum, 0.0) * second.data<float>()[unit];
    }
    if (!(std::abs(y.data<float>()[row] - expected) < 1e-4)) return false;
  }
  return true;
}

void show_model() {
  namespace runtime = oploom::runtime;
  const Tensor x = oploom::randn({256, 64});
  const Tensor first = oploom::randn({512, 64}) / 8;
  const Tensor second = oploom::randn({1, 512}) / 16;
  runtime::Graph graph;
  const auto input = graph.input("x", oploom::kFloat32, {"batch", 64});
  const auto hidden = graph.call("linear", {input, graph.parameter("first", first)});
  const auto y =
      graph.call("linear", {graph.call("relu", {hidden}), graph.parameter("second", second)});
  const auto wanted = graph.input("target", oploom::kFloat32, {"batch", 1});
  graph.output(graph.call("mean", {graph.call("square", {graph.call("sub.Tensor", {y, wanted})})}));
  graph.output(y);

  const Tensor target = oploom::sum(x.abs(), 1, true) / 64;
  const runtime::Module module(graph);
  const auto predict = [&] { return module.run({x, target})[1]; };
  show("a model of two layers, on 256 rows", predict,
       [&](const Tensor& result) { return model_is_right(x, first, second, result); });

  runtime::Session session =
      runtime::Module(runtime::with_optimizer(graph, runtime::AdamW{})).session();
  const auto train = [&] {
    for (int step = 1; step < 100; ++step) session.run({x, target});
    return session.run({x, target})[0].item<double>();
  };
  const auto before = module.run({x, target})[0].item<double>();
  show("100 steps of AdamW, which cut its loss tenfold", train,
       [&](double loss) { return loss < before / 10; });
}

}  // namespace

int main() {
  try {
    std::cout << "oploom on " << oploom::get_num_threads() << " threads, with "
              << oploom::simd_level_name(oploom::simd_level()) << "\n\n"
              << "arange(6).view({2, 3}).cumsum(1) is\n"
              << oploom::arange(6).view({2, 3}).cumsum(1) << "\n\n";
    show_scans();
    show_sums();
    show_unique();
    show_flatten();
    show_model();
  } catch (const oploom::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return wrong_results == 0 ? 0 : 1;
}
