// Host code in place of kernels/cuda/cublas_calls.cu. It refuses the arguments that cuBLAS would.

#include "kernels/cuda/cublas_calls.h"

#include <algorithm>
#include <utility>

#include "core/convert.h"
#include "core/dtypes.h"
#include "kernels/cuda/runtime.h"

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

template <class T>
void multiply(const GemmCall& call) {
  for (int64_t matrix = 0; matrix < call.batch; ++matrix) {
    for (int64_t j = 0; j < call.n; ++j) {
      for (int64_t i = 0; i < call.m; ++i) {
        double sum = 0;
        for (int64_t p = 0; p < call.k; ++p) {
          sum += convert<double>(element<T>(call.a, matrix, i, p)) *
                 convert<double>(element<T>(call.b, matrix, p, j));
        }
        T& c = element<T>(call.c, matrix, i, j);
        c = convert<T>(call.alpha * sum + (call.beta != 0 ? call.beta * convert<double>(c) : 0));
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
  check(emulator::library_call(current_stream(), [&] {
    visit_dtype(call.dtype, [&]<class T>() {
      if constexpr (kIsFloat<T>) multiply<T>(call);
    });
  }));
}

}  // namespace oploom::cuda
