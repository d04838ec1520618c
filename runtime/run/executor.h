#pragma once

#include <vector>

#include "core/random_stream.h"
#include "core/undo_log.h"
#include "core/workspace.h"
#include "oploom/cuda.h"
#include "runtime/run/plan_cache.h"

namespace oploom::runtime {

/// Sees each group of steps of a run, for the benchmark.
class StepObserver {
 public:
  virtual ~StepObserver() = default;
  virtual void planned(const Plan& plan) = 0;
  virtual void ran(const Plan& plan, const Step& first, double ms) = 0;
};

/// All that running a program changes. One thread uses it at a time.
class Executor {
 public:
  /// The arena is used with no waiting between runs, so on CUDA an executor keeps to one stream.
  Executor(const Program& program, cuda::Stream stream);

  bool serves(Device device, cuda::Stream stream) const {
    return device == program_.device && stream == stream_;
  }
  double planning_ms() const { return plans_.planning_ms(); }

  /// `outputs` has a tensor for each output, which is undefined if the run is to allocate it.
  /// `state` is contiguous and overlaps nothing else. It changes only if the run succeeds.
  void run(TensorList inputs, TensorList state, std::vector<Tensor>& outputs);
  /// The same, but it leaves the state as it was. `observer` may be null.
  void rehearse(TensorList inputs, TensorList state, std::vector<Tensor>& outputs,
                StepObserver* observer);

 private:
  void run_segment(Plan& plan, std::vector<Tensor>& outputs);
  void bind(Plan& plan, TensorList outputs);
  Tensor memory_for(const Plan& plan, const Buffer& buffer, TensorList outputs) const;
  bool must_copy(const Plan& plan, TensorList outputs, size_t index) const;
  bool copies_any_output(const Plan& plan, TensorList outputs) const;
  bool can_write_to(const Tensor& supplied, const Tensor& result) const;
  void run_steps(Plan& plan, int64_t begin, int64_t end);
  void run_group_watched(Plan& plan, Step& first);
  void run_group(Step& first);
  void finish_outputs(const Plan& plan, TensorList outputs);
  void deliver_outputs(std::vector<Tensor>& outputs);
  void update_state(Step& step);
  void stage_next_state(const Plan& plan);
  void commit_state();

  const Program& program_;
  cuda::Stream stream_;
  PlanCache plans_;
  Workspace workspace_;
  Frame frame_;
  /// The outputs and the next state, between being complete and being handed over.
  std::vector<Tensor> finished_;
  UndoLog undo_log_;
  TensorList inputs_;
  TensorList state_;
  SeedScope* seed_ = nullptr;
  bool is_rehearsal_ = false;
  StepObserver* observer_ = nullptr;
};

}  // namespace oploom::runtime
