#include "kernels/cuda/device/allocator.h"

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "core/profiler_hooks.h"
#include "core/tensor_layout.h"

namespace oploom::cuda {
namespace {

/// A pool of our own, so that its settings do not touch other users of the default one.
struct Pool {
  cudaMemPool_t memory;
  /// Frees what other streams may still be using, so that no stream of the caller's has to wait.
  cudaStream_t freeing;
};

const Pool& pool_of(Device device) {
  static std::mutex mutex;
  static Pool pools[UINT8_MAX + 1];
  const std::lock_guard lock(mutex);
  Pool& pool = pools[device.index];
  if (pool.memory == nullptr) {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = device.index;
    Pool fresh{};
    check(cudaMemPoolCreate(&fresh.memory, &properties));
    // By default a pool gives its free memory back at every synchronisation.
    uint64_t keep = UINT64_MAX;
    check(cudaMemPoolSetAttribute(fresh.memory, cudaMemPoolAttrReleaseThreshold, &keep));
    check(cudaStreamCreateWithFlags(&fresh.freeing, cudaStreamNonBlocking));
    pool = fresh;
  }
  return pool;
}

struct Block : detail::Storage {
  StreamUsers users;
  /// What keeps borrowed memory alive.
  detail::StorageRef lender;
};

void free_in_order(Block& block) {
  const StreamRef& current = current_record(block.device);
  const std::vector<StreamRef> users = block.users.finish(current);
  cudaStream_t stream = current_stream();
  if (std::ranges::any_of(users, [&](const StreamRef& user) { return user != current; })) {
    stream = pool_of(block.device).freeing;
    for (const StreamRef& user : users) check(cudaStreamWaitEvent(stream, user->latest_work(), 0));
  }
  check(cudaFreeAsync(block.data, stream));
}

/// The owner may reuse its memory at once, on a stream that oploom cannot know.
void wait_for_users(Block& block) {
  for (const StreamRef& user : block.users.finish(current_record(block.device))) {
    check(cudaEventSynchronize(user->latest_work()));
  }
}

void destroy_block(detail::Storage* storage) {
  const std::unique_ptr<Block> block(static_cast<Block*>(storage));
  try {
    const DeviceScope scope(block->device);
    block->borrowed ? wait_for_users(*block) : free_in_order(*block);
  } catch (const std::exception&) {
    // The runtime has shut down or the context is lost, and the memory has gone with it.
  }
}

/// Its first use is a write on the current stream: the allocation, or the work of the lender.
std::unique_ptr<Block> make_block(size_t bytes, Device device) {
  auto block = std::make_unique<Block>();
  block->bytes = bytes;
  block->device = device;
  block->destroy = destroy_block;
  block->users.add(current_record(device), Access::Write);
  return block;
}

/// Null for a tensor that has no memory.
Block* block_of(const Tensor& tensor) {
  detail::Storage* storage = TensorAccess::storage(tensor).get();
  if (storage != nullptr && storage->original != nullptr) storage = storage->original;
  const bool is_block = storage != nullptr && storage->destroy == destroy_block;
  return is_block ? static_cast<Block*>(storage) : nullptr;
}

}  // namespace

detail::StorageRef allocate(size_t bytes, Device device) {
  const DeviceScope scope(device);
  auto block = make_block(bytes, device);
  void* data = nullptr;
  const auto attempt = [&] {
    const cudaError_t status = cudaMallocFromPoolAsync(&data, std::max<size_t>(bytes, 1),
                                                       pool_of(device).memory, current_stream());
    if (status != cudaErrorMemoryAllocation) check(status);
    static_cast<void>(cudaGetLastError());
    return status == cudaSuccess;
  };
  if (!attempt()) {
    trim_pool(device);
    if (!attempt()) fail<OutOfMemoryError>("could not allocate {} bytes on {}", bytes, device);
  }
  block->data = static_cast<std::byte*>(data);
  record_allocation(bytes);
  return detail::StorageRef(block.release());
}

detail::StorageRef borrow(detail::StorageRef memory) {
  const DeviceScope scope(memory->device);
  auto block = make_block(memory->bytes, memory->device);
  block->data = memory->data;
  block->read_only = memory->read_only;
  block->borrowed = true;
  block->lender = std::move(memory);
  return detail::StorageRef(block.release());
}

void use_on_current_stream(const Tensor& tensor, Access access) {
  if (Block* block = block_of(tensor)) block->users.add(current_record(block->device), access);
}

void lend(const Tensor& tensor, cudaStream_t consumer) {
  Block* block = block_of(tensor);
  if (block == nullptr) return;
  const DeviceScope scope(block->device);
  // The consumer must also wait for work that another library has queued on the current stream.
  block->users.add(current_record(block->device), Access::Read);
  block->users.lend(record_of(consumer, block->device));
}

void trim_pool(Device device) {
  const DeviceScope scope(device);
  check(cudaDeviceSynchronize());
  check(cudaMemPoolTrimTo(pool_of(device).memory, 0));
}

}  // namespace oploom::cuda
