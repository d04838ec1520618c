// Runs a pointwise loop over operands of any strides and dtypes, one tile at a time.

#include "core/element.h"
#include "core/tile_stack.h"
#include "kernels/cpu/pointwise/pointwise_run.h"
#include "kernels/cpu/tile/cache_bypass.h"

namespace oploom::cpu {
namespace {

// Shorter rows go faster several at a time, even if an operand must be packed for that.
constexpr int64_t kLongRow = 128;
constexpr int64_t kDirectTile = kGrainElements / 4;

void check_divisor(const PointwisePlan& plan, const PointwiseRun& run) {
  const auto refuse = [] { fail<ValueError>("integer division by zero"); };
  if (plan.operands[plan.divisor].data == nullptr) {
    if (plan.constants[plan.divisor] == 0) refuse();
    return;
  }
  LoopNest nest = plan.nest;
  for (LoopDim& loop : nest) loop.size = loop.stride[plan.divisor] == 0 ? 1 : loop.size;
  const TileGrid grid = elementwise_tiles(nest, plan.count);
  grid.visit_in_parallel(1, [&](const int64_t* offsets, TileShape shape) {
    TileBuffer buffer;
    const std::byte* values = run.read(plan.divisor, plan.compute, offsets[plan.divisor],
                                       grid.row(), grid.column(), shape, buffer);
    visit_width(item_size(plan.compute), [&]<class U>() {
      const auto* first = reinterpret_cast<const U*>(values);
      if (std::count(first, first + shape.count(), U{0}) > 0) refuse();
    });
  });
}

/// Runs a small call whose tensors are all dense and of the loop's own dtype, as most are. Making a
/// plan would take longer than the loop does. A Word is as wide as an element.
template <class Word>
[[gnu::flatten]] bool run_without_plan(const Call& call) {
  const Op& op = call.op;
  const Tensor& out = *call.outs[0];
  const ScalarType dtype = call.common;
  if (out.numel() >= 2 * kGrainElements || !out.is_contiguous() || compute_dtype(dtype) != dtype ||
      out.dtype() != call.specs[0].dtype || out.dtype() != op.results[0].dtype.value_or(dtype)) {
    return false;
  }
  LoopInputs in;
  int k = 0;
  for (const size_t i : op.operands) {
    const Role role = op.params[i].role;
    const Arg& arg = call.args[i];
    if (role == Role::Mask || (role == Role::Divisor && !is_floating(dtype))) return false;
    if (arg.is_number()) {
      uint64_t element = 0;
      write_element(&element, dtype, arg.scalar());
      in.repeat(k++, &element, sizeof(Word));
    } else if (arg.is_none() || arg.tensor().dtype() != dtype) {
      return false;
    } else if (const Tensor& tensor = arg.tensor(); tensor.numel() == 1) {
      in.repeat(k++, tensor.data_ptr(), sizeof(Word));
    } else if (tensor.numel() == out.numel() && tensor.is_contiguous()) {
      in.arrays[k++] = tensor.data_ptr();
    } else {
      return false;
    }
  }
  DenseLoop{call}(out.data_ptr(), in, out.numel());
  return true;
}

/// In place, the result's lines are in the cache already.
bool should_bypass_caches(const PointwisePlan& plan) {
  const Operand& out = plan.operands[0];
  return outgrows_caches(trip_count(plan.nest) * item_size(out.dtype)) &&
         std::ranges::count(plan.operands, plan.operands + plan.count, out.data, &Operand::data) ==
             1;
}

void run_by_rows(const PointwisePlan& plan, const PointwiseRun& run, bool direct) {
  const LoopDim& column = plan.nest[0];
  const TileGrid grid(plan.nest, {ceil_div(kDirectTile, column.size), kDirectTile});
  const bool bypass = should_bypass_caches(plan);
  grid.share_out(1, [&](int64_t begin, int64_t end) {
    grid.visit(begin, end, [&](const int64_t* offsets, TileShape shape) {
      direct ? run.run_direct(offsets, grid.row(), column, shape, bypass)
             : run.run_with_readers(offsets, grid.row(), column, shape, bypass);
    });
    if (bypass) finish_bypassing();
  });
}

void run_by_tiles(const PointwisePlan& plan, const PointwiseRun& run) {
  const TileGrid grid = elementwise_tiles(plan.nest, plan.count);
  grid.share_out(1, [&](int64_t begin, int64_t end) {
    const OffStack<PointwiseRun::Buffers> buffers;
    grid.visit(begin, end, [&](const int64_t* offsets, TileShape shape) {
      run(offsets, grid.row(), grid.column(), shape, *buffers);
    });
  });
}

/// For a float32 call whose long rows are all 16-bit, as in a norm with float32 statistics. The
/// loop for those rows computes in float32 too, so they need no buffer. Tells whether it ran.
bool run_on_narrow_rows(PointwisePlan plan, const Call& call) {
  const ScalarType narrow = plan.operands[0].dtype;
  const DenseLoop loop(call, narrow);
  const LoopDim& column = plan.nest[0];
  bool reads_rows = false;
  for (int k = 0; k < plan.count; ++k) {
    if (column.stride[k] == 0) continue;
    Operand& operand = plan.operands[k];
    if (column.stride[k] != 1 || operand.dtype != narrow) return false;
    operand.via = narrow;
    reads_rows |= k > 0;
  }
  const PointwiseRun run(plan, loop);
  if (!reads_rows || loop.writes != narrow || !run.suits_readers(column)) return false;
  run_by_rows(plan, run, run.is_direct(column));
  return true;
}

[[gnu::noinline]] void run_with_plan(const Call& call) {
  const PointwisePlan plan(call);
  const PointwiseRun run(plan, call);
  if (plan.divisor != 0) check_divisor(plan, run);
  const LoopDim& column = plan.nest[0];
  if (plan.nest.size() == 1 || column.size >= kLongRow) {
    if (run.is_direct(column)) return run_by_rows(plan, run, true);
    const ScalarType written = plan.operands[0].dtype;
    if (call.common == kFloat32 && written != kFloat32 && compute_dtype(written) == kFloat32 &&
        run_on_narrow_rows(plan, call)) {
      return;
    }
    if (transposed_loop(plan.nest, plan.count) == 0 && run.suits_readers(column)) {
      return run_by_rows(plan, run, false);
    }
  }
  run_by_tiles(plan, run);
}

}  // namespace

void run_pointwise(Call& call) {
  const auto plainly = [&]<class Word>() { return run_without_plan<Word>(call); };
  if (!visit_width(item_size(call.common), plainly)) run_with_plan(call);
}

}  // namespace oploom::cpu
