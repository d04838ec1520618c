// The gradients of products and of logcumsumexp. None divides, so zeros need no care, and the
// gradients of these gradients are right too.

#include <limits>

#include "core/context.h"
#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

/// The view with `dim` first. A tensor with no dims is one line.
Tensor as_lines(const Tensor& tensor, int64_t dim) {
  return tensor.dim() > 0 ? with_dim_first(tensor, wrap_dim(dim, tensor.dim()))
                          : tensor.unsqueeze(0);
}

Tensor lines_in_float64(const Context& context, const Tensor& tensor, int64_t dim) {
  const Tensor copy = context.temporary(tensor.sizes(), kFloat64);
  copy_elements(copy, tensor);
  return as_lines(copy, dim);
}

Tensor reversed(const Tensor& lines) {
  Dims strides(lines.strides());
  strides[0] = -strides[0];
  return strided_view(lines, lines.sizes(), strides, (lines.size(0) - 1) * lines.stride(0));
}

/// For each element, the product of those before it.
Tensor products_before(const Context& context, const Tensor& lines) {
  const int64_t length = lines.size(0);
  const Tensor shifted = context.temporary(lines.sizes(), kFloat64);
  fill_elements(narrowed(shifted, 0, 0, 1), 1);
  copy_elements(narrowed(shifted, 0, 1, length - 1), narrowed(lines, 0, 0, length - 1));
  return cumprod_out(Fresh(), shifted, 0);
}

/// Makes `sums[k] += factors[k] * sums[k + 1]` hold from the end backwards, by doubling the reach
/// of each element. It overwrites `factors`.
void accumulate_backwards(const Tensor& sums, const Tensor& factors) {
  const int64_t length = sums.size(0);
  for (int64_t reach = 1; reach < length; reach *= 2) {
    Tensor early = narrowed(sums, 0, 0, length - reach);
    addcmul_(early, narrowed(factors, 0, 0, length - reach),
             narrowed(sums, 0, reach, length - reach));
    if (2 * reach >= length) break;
    Tensor near = narrowed(factors, 0, 0, length - 2 * reach);
    mul_(near, narrowed(factors, 0, reach, length - 2 * reach));
  }
}

}  // namespace

void composite::product_of_others(const Context& context, const Tensor& self, int64_t dim,
                                  Tensor& out) {
  const Tensor lines = as_lines(self, dim);
  Tensor target = as_lines(out, dim);
  mul_out(target, products_before(context, lines),
          reversed(products_before(context, reversed(lines))));
}

void composite::cumprod_backward(const Context& context, const Tensor& grad_output,
                                 const Tensor& self, int64_t dim, Tensor& out) {
  const Tensor sums = lines_in_float64(context, grad_output, dim);
  const Tensor factors = lines_in_float64(context, self, dim);
  accumulate_backwards(sums, narrowed(factors, 0, 1, factors.size(0) - 1));
  Tensor target = as_lines(out, dim);
  mul_out(target, products_before(context, as_lines(self, dim)), sums);
}

void composite::logcumsumexp_backward(const Context& context, const Tensor& grad_output,
                                      const Tensor& self, const Tensor& output, int64_t dim,
                                      Tensor& out) {
  const Tensor sums = lines_in_float64(context, grad_output, dim);
  Tensor totals = lines_in_float64(context, output, dim);
  clamp_(totals, std::numeric_limits<double>::lowest());  // Or `-inf - -inf` would give NaN.
  const int64_t steps = totals.size(0) - 1;
  const Tensor falls =
      sub_out(Fresh(), narrowed(totals, 0, 0, steps), narrowed(totals, 0, 1, steps));
  accumulate_backwards(sums, exp_out(Fresh(), falls));
  Tensor target = as_lines(out, dim);
  mul_out(target, exp_out(Fresh(), sub_out(Fresh(), as_lines(self, dim), totals)), sums);
}

}  // namespace oploom
