#pragma once

#include "oploom/tensor.h"

namespace oploom {

/// The `out` of a step of a composite: `const Tensor sum = add_out(Fresh(), a, b)`. Unlike the
/// functional form, that takes its memory from a graph's workspace.
class Fresh {
 public:
  operator Tensor&() && { return tensor_; }

 private:
  Tensor tensor_;
};

}  // namespace oploom
