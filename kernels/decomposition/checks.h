#pragma once

// A decomposition refuses for itself what the ops that it calls would accept, or would misname.

#include "core/dtypes.h"
#include "core/shape.h"

namespace oploom {

inline void check_rank(const Tensor& tensor, int64_t rank, const char* name) {
  if (tensor.dim() == rank) return;
  fail<ValueError>("expected {} to have {} dims, but got shape {}", name, rank, tensor.sizes());
}

inline void check_least_rank(const Tensor& tensor, int64_t rank, const char* name) {
  if (tensor.dim() >= rank) return;
  fail<ValueError>("expected {} to have at least {} dims, but got shape {}", name, rank,
                   tensor.sizes());
}

inline void check_same_dtype(const Tensor& tensor, const Tensor& model, const char* name) {
  check_dtype(tensor.dtype(), dtype_set(model.dtype()), name);
}

/// `tensor`, or a float32 copy if it is 16-bit, so that a formula of several ops rounds only once.
inline Tensor widened(const Tensor& tensor) { return tensor.to(compute_dtype(tensor.dtype())); }

}  // namespace oploom
