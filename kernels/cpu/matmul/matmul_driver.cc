// A product goes one way: this driver has it planned and cut into blocks, hands each block to a
// BlockMultiplier, and then to the product's epilogue.

#include <algorithm>

#include "core/fused_product.h"
#include "core/parallel.h"
#include "kernels/cpu/matmul/block_plan.h"
#include "kernels/cpu/matmul/matmul.h"
#include "kernels/cpu/matmul/split_depth.h"

namespace oploom::cpu {

/// A planned product, and those that run in the same parallel loop.
struct ProductJob {
  const BlockPlan& blocks;
  Method method;
  const ProductExtras& extras;
  const Tensor& out;
  bool is_transposed;
  /// Null unless it runs block by block.
  const Epilogue* epilogue;
  const ProductJob* earlier;

  int64_t count() const { return blocks.count() + (earlier != nullptr ? earlier->count() : 0); }

  void run(int64_t index, BlockMultiplier& multiplier) const {
    const int64_t before = count() - blocks.count();
    if (index < before) return earlier->run(index, multiplier);
    const MatrixProduct block = blocks[index - before];
    multiplier.multiply(block, method, extras);
    if (epilogue == nullptr) return;
    const int64_t first = (block.out.data - out.data_ptr()) / item_size(out.dtype());
    is_transposed ? epilogue->apply(first, block.columns, block.rows)
                  : epilogue->apply(first, block.rows, block.columns);
  }
};

namespace {

// Merged products call one another, so what holds a BlockMultiplier's 16 KiB must not be inlined
// into their frames.
[[gnu::noinline]] void run_alone(const Context& context, const MatrixProduct& product,
                                 Method method, const ProductExtras& extras) {
  BlockMultiplier(context).multiply(product, method, extras);
}

[[gnu::noinline]] void run_jobs(const Context& context, const ProductJob& last) {
  const int64_t count = last.count();
  int64_t grain = count;
  for (const ProductJob* job = &last; job != nullptr; job = job->earlier) {
    grain = std::min(grain, job->blocks.grain());
  }
  const auto run_blocks = [&](int64_t begin, int64_t end) {
    BlockMultiplier multiplier(context);
    for (int64_t i = begin; i < end; ++i) last.run(i, multiplier);
  };
  parallel_for(count, grain, run_blocks, /*grains_per_piece=*/1);
}

/// Hands `jobs` on to the next product of a fused group, or runs them if there is none.
void pass_on(const Context& context, const ProductJob* jobs) {
  const FusedProduct* fused = context.fused();
  if (fused != nullptr && fused->next != nullptr) {
    fused->next->fused->earlier = jobs;
    fused->next->op.cpu.run(*fused->next);
  } else if (jobs != nullptr) {
    run_jobs(context, *jobs);
  }
}

void apply_to_all(const Epilogue& epilogue, const Tensor& out) {
  const int64_t width = epilogue.width();
  parallel_for(out.numel() / width, grain_for(width), [&](int64_t begin, int64_t end) {
    epilogue.apply(begin * width, end - begin, width);
  });
}

}  // namespace

void finish_product(const Context& context, const Tensor& out, bool has_run_epilogue) {
  const FusedProduct* fused = context.fused();
  if (fused == nullptr) return;
  pass_on(context, fused->earlier);
  if (fused->epilogue != nullptr && !has_run_epilogue) apply_to_all(*fused->epilogue, out);
}

void run_matmul(const Context& context, const MatmulArguments& arguments, const Tensor& out) {
  if (out.numel() == 0) return;
  MatmulPlan plan = plan_matmul(arguments, out);
  if (const Tensor& packed = context.packed(); packed.defined()) {
    plan.first.panels = panels_at(packed.data_ptr(), packed.dtype(), packed.sizes()[1]);
  }
  run_planned_matmul(context, plan, out);
}

void run_planned_matmul(const Context& context, MatmulPlan& plan, const Tensor& out,
                        const ProductExtras& extras) {
  const FusedProduct* fused = context.fused();
  const Epilogue* epilogue = fused != nullptr ? fused->epilogue.get() : nullptr;
  const ProductJob* earlier = fused != nullptr ? fused->earlier : nullptr;
  // The rows of a product with a vector are not those of its result.
  const bool has_rows_of_out = epilogue != nullptr && epilogue->width() == plan.first.columns;
  const bool is_transposed = plan.first.weight_bits == 0 && transpose_if_faster(plan);
  const Method method = method_for(plan.first);

  if (const int64_t part_depth = depth_part(plan); part_depth > 0) {
    const BlockPlan blocks(plan, method, /*splits_depth=*/true);
    parallel_for(blocks.count(), 1, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        multiply_split_depth(context, blocks[i], method, part_depth);
      }
    });
    return finish_product(context, out);
  }
  if (plan.batch[0].size == 1 && cost_of(plan.first) < kGrainProducts) {
    run_alone(context, plan.first, method, extras);
    return finish_product(context, out);
  }
  const BlockPlan blocks(plan, method, /*splits_depth=*/false);
  const ProductJob job{
      blocks, method, extras, out, is_transposed, has_rows_of_out ? epilogue : nullptr, earlier};
  pass_on(context, &job);
  if (epilogue != nullptr && !has_rows_of_out) apply_to_all(*epilogue, out);
}

}  // namespace oploom::cpu
