// Module::benchmark: whole runs for the total, then runs with a clock around each step.

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "core/recorder.h"
#include "runtime/run/interface_checks.h"
#include "runtime/run/shared_module.h"
#include "runtime/run/stopwatch.h"

namespace oploom::runtime {
namespace {

// For each of the two passes, when the caller leaves the count open.
constexpr double kPassMs = 500;
constexpr int64_t kMostRuns = 100'000;

class NodeTimer final : public StepObserver {
 public:
  explicit NodeTimer(const Program& program) : program_(program) {}

  void planned(const Plan& plan) override {
    report_.arena_bytes = std::max(report_.arena_bytes, plan.arena_bytes);
    report_.peak_live_bytes = std::max(report_.peak_live_bytes, plan.peak_live_bytes);
    report_.intermediate_bytes += plan.intermediate_bytes;
  }

  void ran(const Plan& plan, const Step& first, double ms) override {
    const int64_t count = first.group_end - first.group_begin;
    for (int64_t s = first.group_begin; s < first.group_end; ++s) {
      NodeTime& node = time_of(*plan.steps[s].instruction);
      node.ms += ms / static_cast<double>(count);
      node.fused = count > 1;
      if (first.action == Step::Action::Copy) node.kind = NodeKind::OutVariant;
    }
  }

  Report finish(int64_t runs) {
    report_.runs = runs;
    report_.intermediate_bytes /= runs;
    const Node* previous = nullptr;
    for (const Instruction& listed : program_.instructions) {
      // A node whose results share one name is two instructions, of which the second packs them.
      if (std::exchange(previous, listed.node) == listed.node) continue;
      const bool ran_originals = listed.replaced != nullptr && !times_.contains(&listed);
      for (const Instruction& instruction :
           ran_originals ? listed.replaced->originals : ArrayRef<Instruction>(listed)) {
        report_.nodes.push_back(time_of(instruction));
        report_.nodes.back().ms /= static_cast<double>(runs);
      }
    }
    return std::move(report_);
  }

 private:
  NodeTime& time_of(const Instruction& instruction) {
    const auto [found, is_new] = times_.try_emplace(&instruction);
    if (!is_new) return found->second;
    const NodeKind kind = program_.falls_back(instruction) ? NodeKind::Fallback
                          : instruction.op == nullptr || instruction.is_native()
                              ? NodeKind::Native
                              : NodeKind::OutVariant;
    const Node& node = *instruction.node;
    const std::string op = instruction.replaced != nullptr ? instruction.op->name : node.op;
    return found->second = {result_names(node), op, kind};
  }

  const Program& program_;
  std::unordered_map<const Instruction*, NodeTime> times_;
  Report report_;
};

void add_totals(Report& report) {
  std::map<std::pair<std::string_view, NodeKind>, OpTime> ops;
  for (const NodeTime& node : report.nodes) {
    OpTime& op = ops.try_emplace({node.op, node.kind}, OpTime{node.op, node.kind}).first->second;
    op.ms += node.ms;
    ++op.nodes;
    report.total_ms += node.ms;
    ++(node.kind == NodeKind::OutVariant ? report.out_variant_nodes
       : node.kind == NodeKind::Native   ? report.native_nodes
                                         : report.fallback_nodes);
  }
  for (auto& [key, op] : ops) {
    op.percent = report.total_ms > 0 ? 100 * op.ms / report.total_ms : 0;
    report.ops.push_back(std::move(op));
  }
  std::ranges::stable_sort(report.ops, std::greater<>(), &OpTime::ms);
}

}  // namespace

Report Module::benchmark(TensorList inputs, BenchmarkOptions options) const {
  if (options.warmup_runs < 0 || options.runs < 0) {
    fail<ValueError>("expected counts of 0 or more, but got {} warm-up runs and {} runs",
                     options.warmup_runs, options.runs);
  }
  const RecorderScope unrecorded(nullptr);
  const Device device = device_of_inputs(shared_->outline(), inputs);
  const Program& program = shared_->program_for(device);
  // A new executor, which has to plan.
  Executor executor(program, current_stream_on(device));
  const std::vector<Tensor> state = first_state(shared_->outline(), device);
  const auto run_once = [&](StepObserver* observer) {
    if (options.between_runs) options.between_runs();
    const Stopwatch stopwatch;
    std::vector<Tensor> outputs(program.graph->outputs.size());
    executor.rehearse(inputs, state, outputs, observer);
    if (!device.is_cpu()) cuda::synchronize(device);
    return stopwatch.ms();
  };
  run_once(nullptr);
  const double planning_ms = executor.planning_ms();
  for (int64_t i = 1; i < options.warmup_runs; ++i) run_once(nullptr);

  std::vector<double> times;
  const Stopwatch pass;
  do {
    times.push_back(run_once(nullptr));
  } while (options.runs > 0 ? std::ssize(times) < options.runs
                            : pass.ms() < kPassMs && std::ssize(times) < kMostRuns);
  NodeTimer timer(program);
  for (size_t i = 0; i < times.size(); ++i) run_once(&timer);

  Report report = timer.finish(std::ssize(times));
  std::ranges::sort(times);
  report.run_ms = times[times.size() / 2];
  report.setup_ms = shared_->setup_ms();
  report.planning_ms = planning_ms;
  add_totals(report);
  return report;
}

}  // namespace oploom::runtime
