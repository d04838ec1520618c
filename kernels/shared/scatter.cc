// The scatters, and the ops that update whole slices.

#include "core/scratch_list.h"
#include "core/undo_log.h"
#include "kernels/shared/index_steps.h"

namespace oploom {
namespace {

void scatter_elements(const Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                      const Tensor& src, const backend::ScatterReduction& reduction,
                      const Tensor& out) {
  dim = wrap_dim(dim, self.dim());
  const plan::CheckedIndex checked = backend::check_index(context, out, dim, index);
  backend::scatter_into_copy(context, self, plan::plan_elements(src, out, dim, checked), reduction);
}

/// A row of `out` is written at once, which would read a cache line for each element of a
/// transposed source. So that is copied first.
void scatter_slices(const Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                    const Tensor& source, const backend::ScatterReduction& reduction,
                    const Tensor& out) {
  dim = wrap_dim(dim, self.dim());
  const plan::CheckedIndex checked =
      backend::check_index(context, out, dim, backend::at_least_1d(index));
  const bool crosses = dim < out.dim() - 1 && out.stride(-1) == 1 && source.stride(-1) >= 16;
  const Tensor rows = crosses ? context.contiguous(source) : source;
  backend::scatter_into_copy(context, self, plan::plan_slices(rows, out, DimSet{1} << dim, checked),
                             reduction);
}

/// A copy with the same strides, which a plan's loops rely on.
Tensor copy_of_span(const Context& context, const Tensor& tensor) {
  const auto [low, high] = extent_of(tensor.sizes(), tensor.strides());
  const Tensor span = context.temporary(high - low + 1, tensor.dtype());
  copy_elements(span, reshaped(tensor, span.sizes(), low));
  return strided_view(span, tensor.sizes(), tensor.strides(), -low);
}

}  // namespace

void backend::log_overwritten(const Context& context, const plan::IndexPlan& plan) {
  LoopNest nest = plan.nest;
  int64_t count = 1;
  for (LoopDim& loop : nest) loop.stride[plan::kPlain] = std::exchange(count, count * loop.size);
  const Tensor saved = context.temporary(count, plan.base.dtype());
  plan::CheckedIndex index = plan.index;
  index.values = copy_of_span(context, index.values);
  run_gather({saved, plan.base, index, nest});
  // Repeated indices bring back equal values, so a GPU need not take memory to order them.
  index.distinct |= !context.device().is_cpu();
  context.undo_log()->add([=, base = plan.base] {
    run_scatter(Context(base.device()), {saved, base, index, nest});
  });
}

void backend::scatter(const Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                      const Tensor& src, Tensor& out) {
  scatter_elements(context, self, dim, index, src, std::nullopt, out);
}

void backend::scatter(const Context& context, const Tensor& self, int64_t dim, const Tensor& index,
                      Scalar value, Tensor& out) {
  scatter(context, self, dim, index, scalar_tensor_of(context, value, self.dtype()), out);
}

void backend::scatter_add(const Context& context, const Tensor& self, int64_t dim,
                          const Tensor& index, const Tensor& src, Tensor& out) {
  scatter_elements(context, self, dim, index, src, meta::Combining{}, out);
}

void backend::scatter_reduce(const Context& context, const Tensor& self, int64_t dim,
                             const Tensor& index, const Tensor& src, std::string_view reduce,
                             bool include_self, Tensor& out) {
  scatter_elements(context, self, dim, index, src, meta::combining_of(reduce, include_self), out);
}

void backend::index_copy(const Context& context, const Tensor& self, int64_t dim,
                         const Tensor& index, const Tensor& source, Tensor& out) {
  scatter_slices(context, self, dim, index, source, std::nullopt, out);
}

void backend::index_fill(const Context& context, const Tensor& self, int64_t dim,
                         const Tensor& index, const Tensor& value, Tensor& out) {
  const Tensor filling = context.temporary({}, self.dtype());
  copy_elements(filling, value);
  // Unlike its relatives, it takes negative indices, as index_put does.
  dim = wrap_dim(dim, self.dim());
  ScratchList<Tensor> indices(dim + 1);
  for (int64_t d = 0; d <= dim; ++d) indices.push_back(d == dim ? at_least_1d(index) : Tensor());
  Tensor target = at_least_1d(out);
  index_put(context, at_least_1d(self), indices, filling, false, target);
}

void backend::index_fill(const Context& context, const Tensor& self, int64_t dim,
                         const Tensor& index, Scalar value, Tensor& out) {
  index_fill(context, self, dim, index, scalar_tensor_of(context, value, self.dtype()), out);
}

void backend::index_add(const Context& context, const Tensor& self, int64_t dim,
                        const Tensor& index, const Tensor& source, Scalar alpha, Tensor& out) {
  if (self.dtype() == kBool) alpha = alpha.int64() != 0;
  scatter_slices(context, self, dim, index, source, meta::Combining{.alpha = alpha}, out);
}

}  // namespace oploom
