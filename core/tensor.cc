#include "oploom/tensor.h"

#include "core/backend.h"
#include "core/dtypes.h"
#include "core/element.h"
#include "core/tensor_layout.h"
#include "oploom/from_memory.h"

namespace oploom {
namespace {

void check_defined(const Tensor& tensor) {
  if (!tensor.defined()) fail<ValueError>("the tensor is undefined");
}

int64_t existing_dim(const Tensor& tensor, int64_t dim) {
  if (tensor.dim() == 0) fail<IndexError>("asked for dim {} of a tensor with no dims", dim);
  return wrap_dim(dim, tensor.dim());
}

}  // namespace

int64_t Tensor::size(int64_t dim) const { return sizes_[existing_dim(*this, dim)]; }
int64_t Tensor::stride(int64_t dim) const { return strides_[existing_dim(*this, dim)]; }

void Tensor::check_host_access(int64_t rank) const {
  if (!device_.is_cpu()) fail<ValueError>("expected a tensor on the CPU, but it is on {}", device_);
  if (rank < 0 && !contiguous_) fail<ValueError>("a span needs a contiguous tensor");
  if (rank >= 0 && rank != dim()) {
    fail<ValueError>("expected a tensor with {} dims, but got shape {}", rank, sizes());
  }
}

void* Tensor::checked_data(ScalarType dtype, bool writing) const {
  check_defined(*this);
  if (dtype != dtype_) fail<TypeError>("asked for {} data, but the tensor is {}", dtype, dtype_);
  if (writing && is_read_only()) fail<ValueError>("asked to write to a read-only tensor");
  return data_;
}

Scalar Tensor::item() const {
  check_defined(*this);
  if (numel_ != 1) fail<ValueError>("item: expected one element, but the shape is {}", sizes_);
  return read_element(device_.is_cpu() ? data_ : to(kCPU).data_, dtype_);
}

void Tensor::copy_to_host(void* destination, ScalarType dtype) const {
  check_defined(*this);
  copy_elements(from_blob(destination, sizes_, dtype), *this);
}

Tensor Tensor::to(Device device, ScalarType dtype) const {
  check_defined(*this);
  check_dtype(dtype, kAllDTypes, "the result");
  if (device == device_ && dtype == dtype_) return *this;
  Tensor copy = allocate_tensor(sizes_, dtype, device, this);
  copy_elements(copy, *this);
  return copy;
}

}  // namespace oploom
