#pragma once

#include "core/cuda_backend.h"

namespace oploom::cuda {

/// See CudaBackend::capture.
std::unique_ptr<CapturedWork> capture(Device device, const std::function<void()>& queue);

}  // namespace oploom::cuda
