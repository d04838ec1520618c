#pragma once

#include <utility>
#include <vector>

#include "oploom/tensor.h"

namespace oploom::cuda {

/// Copies small tensors of any strides together, as many to a launch as its parameters hold.
class PartCopier {
 public:
  /// Every `to` has one dtype. The copy waits for finish().
  void copy(const Tensor& to, const Tensor& from) { copies_.emplace_back(to, from); }
  void finish() const;

 private:
  std::vector<std::pair<Tensor, Tensor>> copies_;
};

}  // namespace oploom::cuda
