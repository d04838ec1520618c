// The gradients of average pooling and of resizing, which are those ops on transposed windows.

#include "kernels/shared/backend.h"
#include OPLOOM_FAMILY(resample)

namespace oploom {

void backend::average_windows(const Context& context, const Tensor& self, const Tensor& like,
                              IntList kernel_size, IntList stride, IntList padding,
                              bool count_include_pad, std::optional<int64_t> divisor_override,
                              bool transposed, Tensor& out) {
  meta::Windows windows = meta::pool_windows_between(
      self, like, {kernel_size, stride, padding, {1}, false, count_include_pad}, transposed);
  const auto divisor = static_cast<double>(divisor_override.value_or(0));
  for (math::WindowAxis& axis : windows.axes) axis.divisor = divisor != 0 ? 1 : 0;
  windows.axes.back().divisor = divisor;
  WindowPlan plan(self, windows, Fold::Sum, out);
  plan.divisor = transposed ? 0 : divisor;
  fold_windows(context, plan);
}

void backend::resize_like(const Context& context, const Tensor& self, const Tensor& like,
                          std::string_view mode, bool align_corners, ArrayRef<double> scales,
                          bool transposed, Tensor& out) {
  const meta::Windows windows =
      meta::resize_windows_between(self, like, mode, align_corners, scales, transposed);
  if (self.numel() == 0) return fill_elements(out, 0);
  fold_windows(context, {self, windows, Fold::Sum, out});
}

}  // namespace oploom
