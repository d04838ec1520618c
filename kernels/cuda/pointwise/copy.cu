// Copies and fills within a device, as the pointwise op that changes nothing.

#include "core/element.h"
#include "core/overlap.h"
#include "kernels/cuda/device/allocator.h"
#include "kernels/cuda/device/work_scope.h"
#include "kernels/cuda/pointwise/pointwise.h"
#include "kernels/cuda/pointwise/pointwise_driver.h"
#include "kernels/cuda/pointwise/pointwise_kernels.h"
#include "kernels/cuda/pointwise/transposed_copy.h"

namespace oploom::cuda {

struct Identity {
  template <class V>
  OPLOOM_INLINE V operator()(V x) const {
    return x;
  }
};

namespace {

constinit const PointwiseKernels kCopyKernels =
    pointwise_kernels<Identity, Signature{1, 0b0, false}, kAllDTypes>();

/// The integer dtype that moves elements of `dtype` bit for bit.
ScalarType same_width_integer(ScalarType dtype) {
  const int64_t width = item_size(dtype);
  return width == 1 ? kUInt8 : width == 2 ? kInt16 : width == 4 ? kInt32 : kInt64;
}

/// Reads `from` exactly, so that the one rounding is on the way out. Without it, writes `constant`.
void move_elements(const Tensor& to, const Tensor* from, uint64_t constant) {
  const WorkScope scope(to.device());
  use_on_current_stream(to, Access::Write);
  if (from != nullptr) use_on_current_stream(*from, Access::Read);
  const bool casts = from != nullptr && from->dtype() != to.dtype();
  const LoopNest nest = broadcast_loops({&to, from});
  if (from != nullptr && !casts && transposed_loop(nest) > 0) {
    return copy_transposed(to.data_ptr(), from->data_ptr(), item_size(to.dtype()), nest);
  }
  const ScalarType written = casts ? to.dtype() : same_width_integer(to.dtype());
  const ScalarType read = casts ? from->dtype() : written;
  const Operand operands[] = {{to.data_ptr(), written, written},
                              {from != nullptr ? from->data_ptr() : nullptr, read, read}};
  const uint64_t constants[] = {0, constant};
  launch_pointwise(kCopyKernels, compute_dtype(read), nest, operands, constants);
}

}  // namespace

void copy_within_device(const Tensor& to, const Tensor& from) {
  if (to.dtype() != from.dtype() || !same_elements(to, from)) move_elements(to, &from, 0);
}

void fill(const Tensor& to, Scalar value) {
  uint64_t constant = 0;
  write_element(&constant, to.dtype(), value);
  move_elements(to, nullptr, constant);
}

}  // namespace oploom::cuda
