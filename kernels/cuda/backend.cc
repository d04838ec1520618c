#include "kernels/cuda/backend.h"

#include "core/dispatch.h"
#include "kernels/cuda/device/allocator.h"
#include "kernels/cuda/device/captured_work.h"
#include "kernels/cuda/device/work_scope.h"
#include "kernels/cuda/pointwise/pointwise.h"

namespace oploom::cuda {
namespace {

void synchronize_device(Device device) {
  const DeviceScope scope(device);
  check(cudaDeviceSynchronize());
}

cudaStream_t handle_of(Stream stream) { return static_cast<cudaStream_t>(stream); }

constexpr CudaBackend kBackend{
    .version = OPLOOM_VERSION,
    .memory = {.allocate = allocate, .copy = copy, .fill = fill},
    .kernels = builtin_kernels,
    .run = run_on_device,
    .device_count = count_devices,
    .synchronize = synchronize_device,
    .empty_cache = trim_pool,
    .get_stream = [](Device device) -> Stream { return chosen_stream(device); },
    .set_stream = [](Stream stream, Device device) { choose_stream(handle_of(stream), device); },
    .lend = [](const Tensor& tensor, Stream consumer) { lend(tensor, handle_of(consumer)); },
    .borrow = borrow,
    .host_waits = host_waits,
    .capture = capture,
};

}  // namespace

void run_on_device(Call& call, void (*kernel)(Call& call)) {
  const WorkScope scope(call.device);
  const auto use = [&](const Tensor& tensor, Access access) {
    if (tensor.device() == call.device) use_on_current_stream(tensor, access);
  };
  // Writes come first, so that a tensor that is both an input and a result waits only once.
  for (size_t i = 0; i < call.op.results.size(); ++i) use(*call.outs[i], Access::Write);
  for_each_tensor(call.op, call.args,
                  [&](const Tensor& tensor, const Param&) { use(tensor, Access::Read); });
  kernel(call);
}

}  // namespace oploom::cuda

const oploom::CudaBackend* oploom_cuda_backend() { return &oploom::cuda::kBackend; }
