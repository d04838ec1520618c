// Views that walk the memory in another order.

#include <algorithm>
#include <utility>

#include "core/tensor_layout.h"
#include "generated/shape_rules.h"
#include "kernels/meta/dim_arguments.h"

namespace oploom {
namespace {

void check_strides(IntList sizes, IntList strides) {
  if (strides.size() != sizes.size() ||
      std::ranges::any_of(strides, [](auto s) { return s < 0; })) {
    fail<ValueError>("expected a stride of 0 or more for each size of {}, but got {}", sizes,
                     strides);
  }
  // Later views do arithmetic even on a stride that is never stepped, so it must not be absurd.
  Dims stepped(sizes);
  for (int64_t& size : stepped) size = std::max<int64_t>(size, 2);
  try {
    extent_of(stepped, strides);
  } catch (const ValueError&) {
    fail<ValueError>("sizes {} with strides {} reach past any address", sizes, strides);
  }
}

}  // namespace

Tensor meta::transpose(const Tensor& self, int64_t dim0, int64_t dim1) {
  dim0 = wrap_dim(dim0, self.dim(), "dim0");
  dim1 = wrap_dim(dim1, self.dim(), "dim1");
  if (dim0 == dim1) return self;
  Dims sizes(self.sizes());
  Dims strides(self.strides());
  std::swap(sizes[dim0], sizes[dim1]);
  std::swap(strides[dim0], strides[dim1]);
  return strided_view(self, sizes, strides);
}

Tensor meta::t(const Tensor& self) {
  if (self.dim() > 2) {
    fail<ValueError>("expected self to have at most 2 dims, but its shape is {}", self.sizes());
  }
  return transpose(self, 0, -1);
}

Tensor meta::permute(const Tensor& self, IntList dims) {
  if (std::ssize(dims) != self.dim()) {
    fail<ValueError>("expected dims to name the {} dims of self, but got {}", self.dim(), dims);
  }
  listed_dims(dims, self.dim());
  Dims sizes;
  Dims strides;
  for (const int64_t dim : dims) {
    sizes.push_back(self.size(dim));
    strides.push_back(self.stride(dim));
  }
  return strided_view(self, sizes, strides);
}

Tensor meta::diagonal(const Tensor& self, int64_t offset, int64_t dim1, int64_t dim2) {
  dim1 = wrap_dim(dim1, self.dim(), "dim1");
  dim2 = wrap_dim(dim2, self.dim(), "dim2");
  if (dim1 == dim2) fail<ValueError>("expected dim1 and dim2 to differ, but both are {}", dim1);
  const int64_t rows = self.sizes()[dim1];
  const int64_t columns = self.sizes()[dim2];
  const int64_t first_row = -std::clamp<int64_t>(offset, -rows, 0);
  const int64_t first_column = std::clamp<int64_t>(offset, 0, columns);
  const int64_t length = std::min(rows - first_row, columns - first_column);

  const DimSet removed = DimSet{1} << dim1 | DimSet{1} << dim2;
  Dims sizes = reduced_sizes(self.sizes(), removed, false);
  Dims strides = reduced_sizes(self.strides(), removed, false);
  sizes.push_back(length);
  strides.push_back(self.strides()[dim1] + self.strides()[dim2]);
  const int64_t start = first_row * self.strides()[dim1] + first_column * self.strides()[dim2];
  return strided_view(self, sizes, strides, length > 0 ? start : 0);
}

Tensor meta::as_strided(const Tensor& self, IntList size, IntList stride,
                        std::optional<int64_t> storage_offset) {
  const bool has_elements = checked_numel(size) > 0;
  check_strides(size, stride);
  const detail::StorageRef& storage = TensorAccess::storage(self);
  const int64_t width = item_size(self.dtype());
  const int64_t capacity = static_cast<int64_t>(storage->bytes) / width;
  const int64_t first = storage_offset.value_or((self.data_ptr() - storage->data) / width);
  if (first < 0) fail<ValueError>("expected a storage_offset of 0 or more, but got {}", first);
  if (has_elements && extent_of(size, stride).high >= capacity - first) {
    fail<ValueError>("size {} with stride {} from offset {} leaves the storage of {} elements",
                     size, stride, first, capacity);
  }
  Tensor view;
  std::byte* data = storage->data + std::min(first, capacity) * width;
  TensorAccess::assign(view, storage, data, self.dtype(), size, stride);
  return view;
}

}  // namespace oploom
