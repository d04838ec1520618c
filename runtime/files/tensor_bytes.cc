#include "runtime/files/tensor_bytes.h"

#include "core/backend.h"
#include "core/tensor_layout.h"
#include "runtime/files/limits.h"

namespace oploom::runtime::files {

size_t checked_bytes(IntList sizes, ScalarType dtype) {
  const auto bytes = static_cast<size_t>(checked_numel(sizes) * item_size(dtype));
  if (bytes > kMaxTensorBytes) {
    fail<ValueError>("expected a tensor of at most {} GiB, but {}{} takes {} bytes",
                     kMaxTensorBytes >> 30, dtype, sizes, bytes);
  }
  return bytes;
}

Tensor dense_on_host(const Tensor& tensor) {
  if (tensor.device().is_cpu() && tensor.is_contiguous()) return tensor;
  Tensor copy = allocate_tensor(tensor.sizes(), tensor.dtype(), kCPU);
  copy_elements(copy, tensor);
  return copy;
}

Tensor read_tensor(InputFile& file, IntList sizes, ScalarType dtype) {
  const size_t bytes = checked_bytes(sizes, dtype);
  Tensor tensor = allocate_tensor(sizes, dtype, kCPU);
  file.read(tensor.data_ptr(), bytes);
  return tensor;
}

void write_tensor(DraftFile& file, const Tensor& tensor) {
  const size_t bytes = checked_bytes(tensor.sizes(), tensor.dtype());
  file.write(dense_on_host(tensor).data_ptr(), bytes);
}

}  // namespace oploom::runtime::files
