#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "oploom/runtime/graph.h"
#include "oploom/runtime/report.h"

namespace oploom::runtime {

struct Options {
  // Optimisations. None changes a result beyond rounding.
  /// Compute once whatever depends on constants alone.
  bool fold_constants = true;
  /// Drop the nodes that no output depends on.
  bool remove_dead_nodes = true;
  /// Let a node write over an input that dies with it, and scatter into state in place.
  bool reuse_buffers = true;
  /// Run chains of pointwise nodes block by block.
  bool fuse_pointwise = true;
  /// Keep weights in the order in which their kernel reads them.
  bool pack_weights = true;
  /// Without this, every node that computes is a fallback: a way to see what planning is worth.
  bool use_out_variants = true;

  // Debugging aids, which are slow.
  /// After each node, check that its results overlap no input or constant.
  bool check_overlap = false;
  /// Overwrite each buffer as soon as it is dead.
  bool poison_dead_buffers = false;

  /// How many sets of input shapes each thread keeps a plan for.
  int64_t cached_plans = 16;

  // More optimisations.
  /// Compute once what several nodes compute from the same arguments.
  bool merge_subexpressions = true;
  /// Run a formula such as RMS norm, which a graph spells out, as the one op that computes it.
  bool rewrite_patterns = true;
  /// Run the pointwise nodes that follow a matrix product on each block of its result.
  bool fuse_epilogues = true;
  /// Run neighbouring matrix products that share an input in one parallel loop.
  bool merge_products = true;
  /// Keep convolutions, and the nodes round them, in channels-last order.
  bool channels_last = true;
  /// Replay warm runs as CUDA graphs. It is off, since CUDA fails a synchronisation of the whole
  /// device that another thread makes during a capture.
  bool cuda_graphs = false;
};

struct BenchmarkOptions {
  int64_t warmup_runs = 3;
  /// 0 chooses as many as take about a second.
  int64_t runs = 0;
  /// Called between runs, outside the timed parts. It may throw to end the benchmark.
  std::function<void()> between_runs = nullptr;
};

class Session;

/// A checked and optimised graph. Copies share it, and any number of threads may run it at once.
class OPLOOM_API Module {
 public:
  /// Throws a ValueError that lists every problem. The constants' memory is shared with the caller,
  /// who must not change it afterwards.
  explicit Module(Graph graph, Options options = {});
  /// A move copies too, so that no Module is ever left without a graph.
  Module(const Module& other) = default;
  Module& operator=(const Module& other) = default;
  ~Module() = default;

  /// The graph as it was given, before optimisation. Packed weights are unpacked into new memory.
  Graph to_graph() const;
  /// The same, but the module keeps it, and so holds its packed weights twice from then on.
  const Graph& graph() const;
  const std::vector<Input>& inputs() const;
  const std::vector<Output>& outputs() const;
  const Options& options() const;
  /// A line for each input, with its dtype and shape, for each output, and for the state.
  std::string describe() const;

  /// A new copy of the graph's state, if it has any, to run the module with.
  Session session() const;

  /// Runs on the inputs' device. Each output has memory of its own, and stays valid. Throws
  /// TypeError if the graph has state.
  std::vector<Tensor> run(TensorList inputs) const;
  /// The same, into tensors that follow the rules for an op's `out`. An empty vector is filled.
  void run(TensorList inputs, std::vector<Tensor>& outputs) const;

  /// Each run starts from the first state.
  Report benchmark(TensorList inputs, BenchmarkOptions options = {}) const;

 private:
  friend class Session;
  class Shared;
  std::shared_ptr<Shared> shared_;
};

using NamedTensors = std::vector<std::pair<std::string, Tensor>>;

/// A module with its own copy of the graph's state. Sessions of one module share its weights, and
/// may run at once. One thread at a time may use a session.
class OPLOOM_API Session {
 public:
  /// Copies the state, for instance to go on from one prompt in several ways.
  Session(const Session& other);
  Session& operator=(const Session& other);
  Session(Session&& other) = default;
  Session& operator=(Session&& other) = default;
  ~Session() = default;

  /// As Module::run(), and the state takes its next values. If it throws, the state is as it was.
  /// The state moves to the inputs' device, if it is elsewhere.
  std::vector<Tensor> run(TensorList inputs);
  void run(TensorList inputs, std::vector<Tensor>& outputs);

  /// Restores the first values.
  void reset();
  /// The session's own tensors, as in PyTorch's state_dict: they see later runs, and the reverse.
  NamedTensors state() const;
  /// Copies values of the right dtypes and shapes into some of the state: all of them, or none.
  void set_state(const NamedTensors& values);

  const Module& module() const { return module_; }

 private:
  friend class Module;
  explicit Session(const Module& module);

  Module module_;
  std::vector<Tensor> state_;
};

}  // namespace oploom::runtime
