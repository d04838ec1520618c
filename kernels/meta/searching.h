#pragma once

// What the kernels of searchsorted and isin take from their rules.

#include "oploom/tensor.h"

namespace oploom::meta {

/// The dtype in which the elements of two tensors are compared. Integers keep their true values.
OPLOOM_API ScalarType compared_dtype(const Tensor& a, const Tensor& b);

/// Throws the IndexError for a `sorter` that holds `index`, which is not below `length`.
[[noreturn]] OPLOOM_API void fail_sorter(int64_t index, int64_t length);

}  // namespace oploom::meta
