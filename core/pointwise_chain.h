#pragma once

// Fusion with no compiler: several pointwise calls take turns on each block while it is in the
// cache. Every element meets the same loops as it would call by call, and so gets the same bits.

#include <array>
#include <memory>

#include "core/op.h"

namespace oploom {

/// Defined with the CPU kernels.
class PointwiseChain {
 public:
  static constexpr int kMostLinks = 16;

  struct Link {
    Link() { sources.fill(-1); }

    /// Prepared, with a dense result laid out as those of the other links. The chain borrows it,
    /// and reads its tensors' addresses anew on each run.
    const Call* call = nullptr;
    /// Otherwise the result's tensor is never touched.
    bool stores = true;
    /// For each argument that is the unstored result of an earlier link, which link; else -1.
    std::array<int, kMaxArguments> sources{};
  };

  /// Whether the prepared call can be a link, and is large enough to gain by it.
  static bool can_hold(const Call& call);
  static std::unique_ptr<PointwiseChain> make(ArrayRef<Link> links);

  virtual ~PointwiseChain() = default;
  virtual void run() const = 0;
};

}  // namespace oploom
