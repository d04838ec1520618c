#include "core/tensor_layout.h"

#include <algorithm>

#include "core/allocator.h"
#include "core/backend.h"

namespace oploom {
namespace {

bool is_row_major(IntList sizes, IntList strides) {
  int64_t expected = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    if (sizes[d] != 1 && strides[d] != expected) return false;
    expected *= sizes[d];
  }
  return true;
}

detail::StorageRef placeholder_storage(size_t bytes, Device device) {
  auto* storage = new detail::Storage;
  // Any aligned address but null will do, since only differences from it are used.
  storage->data = reinterpret_cast<std::byte*>(4096);  // NOLINT(performance-no-int-to-ptr)
  storage->bytes = bytes;
  storage->destroy = [](detail::Storage* self) { delete self; };
  storage->device = device;
  storage->placeholder = true;
  return detail::StorageRef(storage);
}

}  // namespace

void TensorAccess::assign(Tensor& tensor, StorageRef storage, std::byte* data, ScalarType dtype,
                          IntList sizes, IntList strides) {
  tensor.numel_ = checked_numel(sizes);
  tensor.sizes_.assign(sizes);
  tensor.strides_.assign(strides);
  tensor.contiguous_ = tensor.numel_ == 0 || is_row_major(sizes, strides);
  tensor.data_ = data;
  tensor.dtype_ = dtype;
  tensor.device_ = storage->device;
  tensor.storage_ = std::move(storage);
}

void TensorAccess::allocate(Tensor& tensor, IntList sizes, ScalarType dtype, Device device,
                            const Tensor* like) {
  const int64_t count = checked_numel(sizes);
  const auto bytes = static_cast<size_t>(count * item_size(dtype));
  StorageRef storage =
      device.is_cpu() ? allocate_host(bytes) : backend_of(device).allocate(bytes, device);
  std::byte* data = storage->data;
  if (like != nullptr && !like->is_contiguous()) {
    return assign(tensor, std::move(storage), data, dtype, sizes, dense_strides_like(*like));
  }
  // Most calls end here, so this spares assign()'s second look at the sizes.
  tensor.strides_.assign(sizes);
  tensor.sizes_.assign(sizes);
  int64_t stride = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    stride *= std::max<int64_t>(std::exchange(tensor.strides_[d], stride), 1);
  }
  tensor.numel_ = count;
  tensor.contiguous_ = true;
  tensor.data_ = data;
  tensor.dtype_ = dtype;
  tensor.device_ = storage->device;
  tensor.storage_ = std::move(storage);
}

Tensor placeholder_tensor(IntList sizes, ScalarType dtype, Device device, const Tensor* like) {
  detail::StorageRef storage = placeholder_storage(checked_numel(sizes) * item_size(dtype), device);
  std::byte* data = storage->data;
  Tensor tensor;
  TensorAccess::assign(tensor, std::move(storage), data, dtype, sizes,
                       like != nullptr ? dense_strides_like(*like) : contiguous_strides(sizes));
  return tensor;
}

Tensor placeholder_for(const Tensor& tensor) {
  const int64_t width = item_size(tensor.dtype());
  const Extent extent =
      tensor.numel() > 0 ? extent_of(tensor.sizes(), tensor.strides()) : Extent{0, -1};
  detail::StorageRef storage =
      placeholder_storage((extent.high - extent.low + 1) * width, tensor.device());
  std::byte* data = storage->data - extent.low * width;
  Tensor placeholder;
  TensorAccess::assign(placeholder, std::move(storage), data, tensor.dtype(), tensor.sizes(),
                       tensor.strides());
  return placeholder;
}

Tensor narrowed(const Tensor& base, int64_t dim, int64_t start, int64_t length) {
  Dims sizes(base.sizes());
  sizes[dim] = length;
  const bool has_elements = length > 0 && base.numel() > 0;
  return strided_view(base, sizes, base.strides(), has_elements ? start * base.strides()[dim] : 0);
}

Tensor with_dim_first(const Tensor& base, int64_t dim) {
  const auto moved = [dim](IntList list) {
    Dims result(list);
    result.erase(dim);
    result.insert(0, list[dim]);
    return result;
  };
  return strided_view(base, moved(base.sizes()), moved(base.strides()));
}

}  // namespace oploom
