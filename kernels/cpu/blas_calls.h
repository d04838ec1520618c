#pragma once

// Every call into CBLAS. The library is opened by the first product that is large enough for it,
// so a program that has none pays neither for its loading nor for its threads.

#include "kernels/plan/matmul_plan.h"

namespace oploom::cpu {

/// Whether there is a CBLAS that works on the calling thread alone.
bool has_serial_blas();

/// For float32 and float64, with a blas_layout() and sizes that fit an int. If there is an addend,
/// `out` must hold it.
void blas_multiply(const MatrixProduct& product);

}  // namespace oploom::cpu
