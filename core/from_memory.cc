#include "oploom/from_memory.h"

#include <cstring>

#include "core/cuda_backend.h"
#include "core/dtypes.h"
#include "core/tensor_layout.h"

namespace oploom {
namespace {

struct BorrowedStorage : detail::Storage {
  void (*release)(void*) = nullptr;
  void* owner = nullptr;
};

void destroy_borrowed(detail::Storage* storage) {
  auto* borrowed = static_cast<BorrowedStorage*>(storage);
  if (borrowed->release != nullptr) borrowed->release(borrowed->owner);
  delete borrowed;
}

}  // namespace

Tensor from_blob(void* data, IntList sizes, ScalarType dtype, const BlobOptions& options) {
  check_dtype(dtype, kAllDTypes, "the memory");
  const bool empty = checked_numel(sizes) == 0;
  Dims strides = contiguous_strides(sizes);
  if (options.strides) {
    const IntList given = *options.strides;
    if (given.size() != sizes.size()) {
      fail<ValueError>("from_blob: expected a stride for each size of {}, but got {}", sizes,
                       given);
    }
    // A stride that is never stepped may be anything, so an absurd one must not reach arithmetic.
    for (size_t d = 0; d < sizes.size() && !empty; ++d) {
      if (sizes[d] > 1) strides[d] = given[d];
    }
  }
  const int64_t width = item_size(dtype);
  if (!empty && data == nullptr) fail<ValueError>("from_blob: data is null, for shape {}", sizes);
  if (!empty && reinterpret_cast<uintptr_t>(data) % width != 0) {
    fail<ValueError>("from_blob: expected data aligned to {} bytes for {}, but got {}", width,
                     dtype, data);
  }
  const Extent extent = empty ? Extent{0, -1} : extent_of(sizes, strides);

  auto* storage = new BorrowedStorage;
  storage->data = static_cast<std::byte*>(data) + extent.low * width;
  storage->bytes = (extent.high - extent.low + 1) * width;
  storage->destroy = destroy_borrowed;
  storage->device = options.device;
  storage->read_only = options.read_only;
  storage->borrowed = true;
  detail::StorageRef memory(storage);
  if (!options.device.is_cpu()) memory = cuda_backend().borrow(std::move(memory));
  Tensor tensor;
  TensorAccess::assign(tensor, std::move(memory), static_cast<std::byte*>(data), dtype, sizes,
                       strides);
  // Last, so that the caller still owns the memory if anything above throws.
  storage->release = options.release;
  storage->owner = options.owner;
  return tensor;
}

void detail::refuse_ragged(size_t expected, size_t length) {
  fail<ValueError>("tensor: expected rows of one length, but got {} and {}", expected, length);
}

Tensor detail::copy_values(const void* values, size_t count, ScalarType dtype,
                           OptionalIntList sizes) {
  const auto length = static_cast<int64_t>(count);
  if (sizes && checked_numel(*sizes) != length) {
    fail<ValueError>("tensor: expected {} values for shape {}, but got {}", checked_numel(*sizes),
                     *sizes, count);
  }
  Tensor tensor = allocate_tensor(sizes ? *sizes : IntList(length), dtype, kCPU);
  if (count > 0) std::memcpy(tensor.data_ptr(), values, count * item_size(dtype));
  return tensor;
}

}  // namespace oploom
