#include "core/context.h"
#include "generated/composite_kernels.h"
#include "oploom/ops.h"

namespace oploom {

void composite::argsort(const Context& context, const Tensor& self, int64_t dim, bool descending,
                        Tensor& out) {
  Tensor values = context.temporary(self.sizes(), self.dtype());
  sort_out(values, out, self, dim, descending);
}

void composite::argsort(const Context& context, const Tensor& self, bool /*stable*/, int64_t dim,
                        bool descending, Tensor& out) {
  argsort(context, self, dim, descending, out);
}

}  // namespace oploom
