#pragma once

// The contract between the core and the CUDA backend, which is a library of its own.

#include <functional>
#include <memory>
#include <string_view>

#include "core/backend.h"
#include "core/op.h"
#include "oploom/cuda.h"

namespace oploom {

struct CudaKernel {
  /// The whole signature, so that a backend built from another schema never misreads arguments.
  std::string_view signature;
  Kernel kernel;
};

/// Launches that can be queued again as one, on the memory that they were captured with.
class CapturedWork {
 public:
  struct Use {
    const Tensor* tensor;
    bool writes;
  };

  virtual ~CapturedWork() = default;
  /// On the current stream, in order with other uses of these tensors' storages.
  virtual void replay(ArrayRef<Use> uses) = 0;
};

struct CudaBackend {
  /// Stays first in every release, since nothing else may be read until it is known to match.
  const char* version;
  Backend memory;
  ArrayRef<CudaKernel> (*kernels)();
  /// Runs a pack's kernel as the backend runs its own: on the call's device, in stream order.
  void (*run)(Call& call, void (*kernel)(Call& call));

  int (*device_count)();
  void (*synchronize)(Device device);
  void (*empty_cache)(Device device);
  cuda::Stream (*get_stream)(Device device);
  void (*set_stream)(cuda::Stream stream, Device device);
  /// For another library that is about to use the tensor on `consumer`: that stream waits for the
  /// work queued so far, and the memory is not reused before that stream is done with it.
  void (*lend)(const Tensor& tensor, cuda::Stream consumer);
  /// For device memory that oploom did not allocate, and that is ready on the current stream. The
  /// result is a storage on the same bytes, which drops `memory` only when its queued uses are
  /// done.
  detail::StorageRef (*borrow)(detail::StorageRef memory);
  /// How often the backend's own kernels have made this thread wait for a device.
  int64_t (*host_waits)();
  /// Records the work that `queue` gives the device, and runs none. Throws DeviceError if it waits.
  std::unique_ptr<CapturedWork> (*capture)(Device device, const std::function<void()>& queue);
};

/// Loads the backend if need be. Throws NotImplementedError when there is none to load.
OPLOOM_API const CudaBackend& cuda_backend();

/// Whether there is one to load. It does not start the driver.
bool has_cuda_backend();

/// Null when the op's entry has no CUDA kernel.
const Kernel* cuda_kernel(const Op& op);

}  // namespace oploom
