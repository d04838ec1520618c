// The headline ops beside the machine's limits. Every repetition times the op and then its
// yardstick, so that both meet the same noise; the counters are medians over those pairs.

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>

#include "benchmarks/heap_counter.h"
#include "benchmarks/limits.h"
#include "examples/headline_checks.h"

namespace oploom::bench {
namespace {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// `op` and `yardstick` return seconds. Reports the op's time as a multiple of the yardstick's.
void compare(benchmark::State& state, bool right, const std::string& name,
             const std::function<double()>& op, const std::function<double()>& yardstick) {
  if (!right) return state.SkipWithError("the result is wrong");
  std::vector<double> ratios;
  std::vector<double> yardsticks;
  while (state.KeepRunning()) {
    const double seconds = op();
    state.SetIterationTime(seconds);
    yardsticks.push_back(yardstick());
    ratios.push_back(seconds / yardsticks.back());
  }
  state.counters[name + "_s"] = median(yardsticks);
  state.counters["time/" + name] = median(ratios);
}

using ScanOut = Tensor& (*)(Tensor&, const Tensor&, int64_t, std::optional<ScalarType>);

template <class Combine>
void scan(benchmark::State& state, ScanOut op, Combine combine) {
  static const Tensor x = headline::scan_input();
  const int64_t dim = state.range(0);
  Tensor out;
  op(out, x, dim, std::nullopt);
  compare(
      state, headline::scan_is_right(x, dim, out, combine), "copy",
      [&] { return seconds_of([&] { op(out, x, dim, std::nullopt); }); },
      [&] {
        return seconds_to_copy(out.data_ptr(), x.data_ptr(), x.numel() * sizeof(float),
                               get_num_threads());
      });
}

void sum_7d(benchmark::State& state) {
  static const Tensor x = headline::sum_input();
  const std::vector<int64_t>& dims = headline::kSumDims[state.range(0)];
  std::string label = "dims";
  for (const int64_t dim : dims) label += " " + std::to_string(dim);
  state.SetLabel(label);
  Tensor out = sum(x, dims);
  compare(
      state, headline::sum_is_right(x, dims, out), "read",
      [&] { return seconds_of([&] { sum_out(out, x, dims); }); },
      [&] { return seconds_to_read(x.data_ptr(), x.numel() * sizeof(float), get_num_threads()); });
}

void unique_rows(benchmark::State& state) {
  const Tensor x = headline::unique_input();
  const auto* rows = x.data<int64_t>();
  std::vector<int64_t> order(x.size(0));
  const auto sort_row_indices = [&] {
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [rows](int64_t a, int64_t b) {
      return std::pair(rows[2 * a], rows[2 * a + 1]) < std::pair(rows[2 * b], rows[2 * b + 1]);
    });
    benchmark::DoNotOptimize(order.data());
  };
  const auto op = [&] { return unique_dim(x, 0, true, true, true); };
  compare(
      state, headline::unique_is_right(x, op()), "std_sort", [&] { return seconds_of(op); },
      [&] { return seconds_of(sort_row_indices); });
}

void add_out_one_element(benchmark::State& state) {
  constexpr int kCalls = 10000;
  const Tensor a = tensor({2.0F});
  const Tensor b = tensor({3.0F});
  Tensor out = tensor({0.0F});
  add_out(out, a, b);
  int64_t allocations = 0;
  const auto calls = [&] {
    const int64_t before = heap_allocations();
    for (int i = 0; i < kCalls; ++i) add_out(out, a, b);
    allocations += heap_allocations() - before;
  };
  compare(
      state, out.item<float>() == 5, "indirect_call", [&] { return seconds_of(calls) / kCalls; },
      seconds_per_indirect_call);
  state.counters["allocations"] = static_cast<double>(allocations);
  // The functional form shows that the counter sees allocations.
  const int64_t before = heap_allocations();
  const Tensor fresh = add(a, b);
  state.counters["allocations_of_add"] = static_cast<double>(heap_allocations() - before);
}

void paired(benchmark::internal::Benchmark* entry) {
  entry->UseManualTime()->Iterations(21)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(scan, cumsum_out_dim, cumsum_out, std::plus())->DenseRange(0, 2)->Apply(paired);
BENCHMARK_CAPTURE(scan, cumprod_out_dim, cumprod_out, std::multiplies())
    ->DenseRange(0, 2)
    ->Apply(paired);
BENCHMARK(sum_7d)->DenseRange(0, 3)->Apply(paired);
BENCHMARK(unique_rows)->Apply(paired)->Unit(benchmark::kMicrosecond);
BENCHMARK(add_out_one_element)->Apply(paired)->Unit(benchmark::kNanosecond);

}  // namespace
}  // namespace oploom::bench
