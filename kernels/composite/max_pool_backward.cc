// The gradient of max pooling: a scatter within each channel of each image.

#include "core/context.h"
#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "oploom/ops.h"

namespace oploom {

void composite::max_pool_backward(const Context& /*context*/, const Tensor& grad_output,
                                  const Tensor& /*input*/, const Tensor& indices, int64_t dims,
                                  bool has_empty_windows, Tensor& out) {
  fill_elements(out, 0);
  Tensor places = indices.flatten(-dims);
  Tensor values = grad_output.flatten(-dims);
  if (has_empty_windows) {
    values = masked_fill_out(Fresh(), values, lt_out(Fresh(), places, 0), 0);
    places = clamp_out(Fresh(), places, Scalar(0));
  }
  // In either layout, that is a view.
  Tensor planes = out.flatten(-dims);
  scatter_add_(planes, -1, places, values);
}

}  // namespace oploom
