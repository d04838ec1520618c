// The gradient of max pooling: a scatter within each channel of each image.

#include "core/context.h"
#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "oploom/ops.h"

namespace oploom {

void composite::max_pool_backward(const Context& /*context*/, const Tensor& grad_output,
                                  const Tensor& /*input*/, const Tensor& indices, int64_t dims,
                                  bool has_empty_windows, Tensor& out) {
  Tensor places = indices.flatten(-dims);
  Tensor values = grad_output.flatten(-dims);
  if (has_empty_windows) {
    values = masked_fill_out(Fresh(), values, lt_out(Fresh(), places, 0), 0);
    places = clamp_out(Fresh(), places, Scalar(0));
  }
  // In either layout, that is a view.
  Tensor planes = out.flatten(-dims);
  const Tensor zero = zeros_out(Fresh(), IntList(), out.dtype(), out.device());
  scatter_add_out(planes, zero.expand(planes.sizes()), -1, places, values);
}

}  // namespace oploom
