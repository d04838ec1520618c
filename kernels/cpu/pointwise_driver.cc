// Runs a pointwise loop over operands of any strides and dtypes, one tile at a time.

#include "kernels/cpu/pointwise_run.h"

namespace oploom::cpu {
namespace {

// Shorter rows go faster several at a time, even if an operand must be packed for that.
constexpr int64_t kLongRow = 128;

void check_divisor(const PointwisePlan& plan, const PointwiseRun& run) {
  LoopNest nest = plan.nest;
  for (LoopDim& loop : nest) loop.size = loop.stride[plan.divisor] == 0 ? 1 : loop.size;
  const TileGrid grid = elementwise_tiles(nest, plan.count);
  grid.visit_in_parallel(1, [&](const int64_t* offsets, TileShape shape) {
    TileBuffer buffer;
    const std::byte* values = run.read(plan.divisor, plan.compute, offsets[plan.divisor],
                                       grid.row(), grid.column(), shape, buffer);
    visit_width(item_size(plan.compute), [&]<class U>() {
      const auto* first = reinterpret_cast<const U*>(values);
      if (std::count(first, first + shape.count(), U{0}) > 0) {
        fail<ValueError>("integer division by zero");
      }
    });
  });
}

}  // namespace

void run_pointwise(Call& call) {
  const PointwisePlan plan(call);
  const PointwiseRun run(plan, call);
  if (plan.divisor != 0) check_divisor(plan, run);
  const LoopDim& column = plan.nest[0];
  const bool one_row = plan.nest.size() == 1;
  if ((one_row || column.size >= kLongRow) && run.is_direct(column)) {
    if (one_row && column.size < 2 * kGrainElements) {
      return run.run_direct(kUnitLoop.stride, column, column.size);
    }
    const TileGrid rows(plan.nest, {1, kGrainElements / 4});
    return rows.visit_in_parallel(1, [&](const int64_t* offsets, TileShape shape) {
      run.run_direct(offsets, column, shape.columns);
    });
  }
  const TileGrid grid = elementwise_tiles(plan.nest, plan.count);
  grid.visit_in_parallel(1, [&](const int64_t* offsets, TileShape shape) {
    run(offsets, grid.row(), grid.column(), shape);
  });
}

}  // namespace oploom::cpu
