// Distances between rows, from the differences themselves. The shortcut by a matrix product would
// lose every digit between close rows.

#include "kernels/shared/backend.h"
#include OPLOOM_FAMILY(layers)

namespace oploom {

void backend::cdist(const Context& context, const Tensor& x1, const Tensor& x2, double p,
                    std::optional<int64_t> /*compute_mode*/, Tensor& out) {
  if (out.numel() == 0) return;
  // Each row is read many times.
  const Tensor rows = x1.stride(-1) == 1 ? x1 : context.contiguous(x1);
  const Tensor columns = x2.stride(-1) == 1 ? x2 : context.contiguous(x2);
  run_distances(context, {plan_matmul({rows, columns, true}, out), p, false});
}

void backend::pdist(const Context& context, const Tensor& self, double p, Tensor& out) {
  if (out.numel() == 0) return;
  const MatrixProduct pairs{.rows = self.size(0),
                            .columns = self.size(0),
                            .depth = self.size(1),
                            .out = matrix_of(out),
                            .a = matrix_of(self),
                            .b = matrix_of(self).transposed()};
  run_distances(context, {{pairs, {kUnitLoop}}, p, true});
}

}  // namespace oploom
