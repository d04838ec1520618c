#pragma once

// Reductions and scans as their definitions read: one element at a time, in long double or in
// wrapping 64-bit integers.

#include <functional>

#include "tests/support/compare.h"

namespace oploom::test {

/// No `dims` means all of them. `tolerance` is relative to the sum of magnitudes.
Expected reference_sum(const Tensor& input, IntList dims, bool keepdim = false, Real tolerance = 0);
Expected reference_mean(const Tensor& input, IntList dims, bool keepdim = false,
                        Real tolerance = 0);
Expected reference_amax(const Tensor& input, IntList dims, bool keepdim = false);
Expected reference_argmax(const Tensor& input, IntList dims, bool keepdim = false);

/// `fold` applied to the elements of each result, in row-major order. The slack is `tolerance`
/// relative to the value.
Expected reference_reduction(const Tensor& input, IntList dims, ScalarType dtype,
                             const std::function<Real(const Reals&)>& fold, Real tolerance = 0);
/// `scan` applied to each lane, whose elements it replaces.
Expected reference_scan(const Tensor& input, int64_t dim, ScalarType dtype,
                        const std::function<void(Reals&)>& scan);

/// Floats get the slack of a float64 accumulator.
Expected reference_cumsum(const Tensor& input, int64_t dim);
Expected reference_cumprod(const Tensor& input, int64_t dim);

}  // namespace oploom::test
