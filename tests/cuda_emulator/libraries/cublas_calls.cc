// Host code in place of kernels/cuda/device/cublas_calls.cu. It refuses the arguments that cuBLAS
// would.

#include "kernels/cuda/device/cublas_calls.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/convert.h"
#include "core/dtypes.h"
#include "kernels/cuda/device/runtime.h"

namespace oploom::cuda {
namespace {

bool is_valid(const GemmOperand& operand, int64_t rows, int64_t columns) {
  return operand.leading >= std::max<int64_t>(operand.transposed ? columns : rows, 1) &&
         operand.batch_stride >= 0;
}

template <class T>
T& element(const GemmOperand& operand, int64_t matrix, int64_t row, int64_t column) {
  if (operand.transposed) std::swap(row, column);
  return reinterpret_cast<T*>(
      operand.data)[matrix * operand.batch_stride + column * operand.leading + row];
}

/// cuBLAS states the type of its sums, but not their order. First to last loses the most digits.
template <class T>
void multiply(const GemmCall& call) {
  using Sum = std::conditional_t<std::is_same_v<T, double>, double, float>;
  const auto alpha = static_cast<Sum>(call.alpha);
  const auto beta = static_cast<Sum>(call.beta);
  for (int64_t matrix = 0; matrix < call.batch; ++matrix) {
    for (int64_t j = 0; j < call.n; ++j) {
      for (int64_t i = 0; i < call.m; ++i) {
        Sum sum = 0;
        for (int64_t p = 0; p < call.k; ++p) {
          sum = std::fma(convert<Sum>(element<T>(call.a, matrix, i, p)),
                         convert<Sum>(element<T>(call.b, matrix, p, j)), sum);
        }
        T& c = element<T>(call.c, matrix, i, j);
        const Sum result = alpha * sum + (beta != 0 ? beta * convert<Sum>(c) : 0);
        c = convert<T>(result);
      }
    }
  }
}

}  // namespace

void cublas_gemm(const GemmCall& call, Device /*device*/) {
  const bool valid = is_floating(call.dtype) && is_valid(call.a, call.m, call.k) &&
                     is_valid(call.b, call.k, call.n) && is_valid(call.c, call.m, call.n) &&
                     !call.c.transposed;
  if (!valid) fail_with(cudaErrorInvalidValue);
  check(emulator::library_call(current_stream(), [call] {
    visit_dtype(call.dtype, [&]<class T>() {
      if constexpr (kIsFloat<T>) multiply<T>(call);
    });
  }));
}

}  // namespace oploom::cuda
