#pragma once

#include <memory>
#include <vector>

#include "runtime/plan.h"

namespace oploom::runtime {

/// An executor's recent plans for each segment, and the one arena that they all point into.
class PlanCache {
 public:
  explicit PlanCache(const Program& program);

  /// The verified plan for the imports in `frame`, which is made unless it is at hand.
  Plan& plan_for(size_t segment, const std::vector<Value>& frame);

  /// Bytes, of dtype uint8.
  const Tensor& arena() const { return arena_; }
  /// The time spent making plans.
  double planning_ms() const { return planning_ms_; }

 private:
  struct Entry {
    std::vector<int64_t> key;
    std::unique_ptr<Plan> plan;
  };

  void add_plan(size_t segment, const std::vector<Value>& frame);
  void fit_arena(int64_t bytes);
  void bind_to_arena(Plan& plan) const;

  const Program& program_;
  /// By segment, and then most recently used first.
  std::vector<std::vector<Entry>> entries_;
  std::vector<int64_t> key_;
  Tensor arena_;
  double planning_ms_ = 0;
};

}  // namespace oploom::runtime
