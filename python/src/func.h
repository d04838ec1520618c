#pragma once

#include "oploom/tensor.h"

namespace oploom::python {

/// What to do instead, for code that uses PyTorch's autograd.
inline constexpr const char* kGradientAdvice =
    "oploom takes gradients of functions, as in oploom.func.grad(loss)(weights)";

/// Throws NotImplementedError if a gradient is being taken through the tensor, which would
/// otherwise stop, in silence, in the library that is about to get it.
void refuse_traced(const Tensor& tensor);

}  // namespace oploom::python
