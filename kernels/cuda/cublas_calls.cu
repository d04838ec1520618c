#include <cublas_v2.h>
#include <dlfcn.h>

#include <map>
#include <mutex>
#include <utility>

#include "core/fail.h"
#include "kernels/cuda/cublas_calls.h"
#include "kernels/cuda/runtime.h"

namespace oploom::cuda {
namespace {

void* open_library() {
  const std::string name = format_text("libcublas.so.{}", CUBLAS_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr) {
    library = dlopen((OPLOOM_CUBLAS_FOLDER "/" + name).c_str(), RTLD_LAZY);
  }
  if (library == nullptr) fail<DeviceError>("cannot load {}: {}", name, dlerror());
  return library;
}

class Cublas {
 public:
  void multiply(const GemmCall& call, Device device) {
    const bool wide = call.dtype == kFloat64;
    const cudaDataType type = wide                     ? CUDA_R_64F
                              : call.dtype == kFloat32 ? CUDA_R_32F
                              : call.dtype == kFloat16 ? CUDA_R_16F
                                                       : CUDA_R_16BF;
    const float narrow[] = {static_cast<float>(call.alpha), static_cast<float>(call.beta)};
    const void* alpha = wide ? static_cast<const void*>(&call.alpha) : &narrow[0];
    const void* beta = wide ? static_cast<const void*>(&call.beta) : &narrow[1];
    const auto operation = [](const GemmOperand& x) {
      return x.transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    };
    const std::lock_guard lock(mutex_);
    check(gemm_(handle_for(device), operation(call.a), operation(call.b), call.m, call.n, call.k,
                alpha, call.a.data, type, call.a.leading, call.a.batch_stride, call.b.data, type,
                call.b.leading, call.b.batch_stride, beta, call.c.data, type, call.c.leading,
                call.c.batch_stride, call.batch, wide ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                CUBLAS_GEMM_DEFAULT));
  }

 private:
  using Gemm = cublasStatus_t (*)(cublasHandle_t, cublasOperation_t, cublasOperation_t, int64_t,
                                  int64_t, int64_t, const void*, const void*, cudaDataType, int64_t,
                                  long long, const void*, cudaDataType, int64_t, long long,
                                  const void*, void*, cudaDataType, int64_t, long long, int64_t,
                                  cublasComputeType_t, cublasGemmAlgo_t);
  // The name may be overloaded. This holds that one of its forms has that type.
  static_assert(sizeof(static_cast<Gemm>(cublasGemmStridedBatchedEx_64)) > 0);

  template <class Function>
  Function find(const char* name) const {
    void* address = dlsym(library_, name);
    if (address == nullptr) fail<DeviceError>("cuBLAS has no {}", name);
    return reinterpret_cast<Function>(address);
  }

  void check(cublasStatus_t status) const {
    if (status == CUBLAS_STATUS_SUCCESS) return;
    if (status == CUBLAS_STATUS_ALLOC_FAILED) fail<OutOfMemoryError>("cuBLAS is out of memory");
    fail<DeviceError>("cuBLAS failed: {}", describe_(status));
  }

  /// cuBLAS repeats its results only if streams do not share a handle's workspace.
  cublasHandle_t handle_for(Device device) {
    cublasHandle_t& handle = handles_[{device.index, current_stream()}];
    if (handle != nullptr) return handle;
    cublasHandle_t made = nullptr;
    check(create_(&made));
    check(set_stream_(made, current_stream()));
    check(set_math_mode_(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION));
    return handle = made;
  }

  void* library_ = open_library();
  decltype(&cublasCreate_v2) create_ = find<decltype(create_)>("cublasCreate_v2");
  decltype(&cublasSetStream_v2) set_stream_ = find<decltype(set_stream_)>("cublasSetStream_v2");
  decltype(&cublasSetMathMode) set_math_mode_ = find<decltype(set_math_mode_)>("cublasSetMathMode");
  decltype(&cublasGetStatusString) describe_ = find<decltype(describe_)>("cublasGetStatusString");
  Gemm gemm_ = find<Gemm>("cublasGemmStridedBatchedEx_64");
  std::mutex mutex_;
  std::map<std::pair<int, cudaStream_t>, cublasHandle_t> handles_;
};

}  // namespace

void cublas_gemm(const GemmCall& call, Device device) {
  // Never destroyed, since the driver may be gone by then.
  static Cublas& cublas = *new Cublas;
  cublas.multiply(call, device);
}

}  // namespace oploom::cuda
