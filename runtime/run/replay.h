#pragma once

// Options::cuda_graphs: consecutive steps that need nothing from the host run as one CUDA graph.

#include <functional>

#include "runtime/plan/plan.h"

namespace oploom::runtime {

/// Runs the steps from `begin` to `end`, by `run_plainly` or from what it captured of that.
void run_with_replay(const Program& program, Plan& plan, int64_t begin, int64_t end,
                     const std::function<void(int64_t, int64_t)>& run_plainly);

}  // namespace oploom::runtime
