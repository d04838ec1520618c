#include "core/backend.h"

#include "core/cuda_backend.h"
#include "core/recorder.h"

namespace oploom {
namespace {

template <class Write>
void write_to(const Tensor& to, const Tensor* from, const Write& write) {
  if (to.numel() == 0) return;
  Recorder* recorder = current_recorder();
  if (recorder == nullptr) return write();
  recorder->before_write(to);
  {
    const RecorderScope unrecorded(nullptr);
    write();
  }
  recorder->after_write(to, from);
}

}  // namespace

const Backend& backend_of(Device device) {
  return device.is_cpu() ? kCpuBackend : cuda_backend().memory;
}

void copy_elements(const Tensor& to, const Tensor& from) {
  const Device device = to.device().is_cpu() ? from.device() : to.device();
  write_to(to, &from, [&] { backend_of(device).copy(to, from); });
}

void fill_elements(const Tensor& to, Scalar value) {
  write_to(to, nullptr, [&] { backend_of(to.device()).fill(to, value); });
}

}  // namespace oploom
