#pragma once

#include "kernels/cuda/tile/device_nest.h"
#include "oploom/tensor.h"

namespace oploom::cuda {

/// Copies small tensors of any strides together, as many to a launch as its parameters hold.
class PartCopier {
 public:
  static constexpr int kMaxParts = 36;

  struct Part {
    std::byte* to;
    const std::byte* from;
    LoopRange range;
    int64_t first_block;
  };
  struct Parts {
    int count = 0;
    Part parts[kMaxParts];
    DeviceNests nests;
  };

  /// Every `to` has one dtype. The copy may wait for finish().
  void copy(const Tensor& to, const Tensor& from);
  void finish();

 private:
  Parts all_{};
  int64_t blocks_ = 0;
  int64_t item_bytes_ = 0;
};

}  // namespace oploom::cuda
