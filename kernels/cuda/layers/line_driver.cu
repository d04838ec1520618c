#include "kernels/cuda/layers/layers.h"

namespace oploom::cuda {

void run_lines(const Context& context, const LineKernel& kernel, const LinePlan& plan,
               const LineArguments& arguments) {
  const auto dense = [&](const Tensor* tensor) {
    return tensor != nullptr ? context.contiguous(*tensor) : Tensor();
  };
  const Tensor weight = dense(arguments.weight);
  const Tensor bias = dense(arguments.bias);
  const auto statistic = [&](int k) { return TypedArray::of(dense(arguments.statistics[k])); };
  const LineGroups groups = LineGroups::of(plan.lines, plan.length, plan.input.column_stride);
  launch(plan.out.dtype == kFloat64 ? kernel.float64 : kernel.float32, groups.grid(), groups,
         {Lines::along_rows(plan.input),
          Lines::along_rows(plan.out),
          arguments.scalar,
          TypedArray::of(weight),
          TypedArray::of(bias),
          {statistic(0), statistic(1)},
          TypedArray::of(dense(arguments.paired))});
}

}  // namespace oploom::cuda
