#pragma once

// CUDA's loops for the indexing ops of kernels/shared/.
// They have the contracts that kernels/cpu/index/index.h states.

#include "core/context.h"
#include "kernels/cuda/index/part_copier.h"
#include "kernels/plan/cat_plan.h"
#include "kernels/plan/index_plan.h"

namespace oploom::cuda {

std::optional<int64_t> find_outside(const Context& context, const Tensor& index, int64_t low,
                                    int64_t high);
int64_t greatest_index(const Context& context, const Tensor& index);
void add_positions(const Tensor& sums, const Tensor& index, int64_t size, int64_t scale);
void write_run_numbers(const int64_t* ends, int64_t count, const Tensor& out);
int64_t running_sum(const Context& context, int64_t* values, int64_t count);
Tensor find_nonzero(const Context& context, const Tensor& tensor, IntList sizes);

void run_gather(const plan::IndexPlan& plan);
void run_scatter(const Context& context, const plan::IndexPlan& plan);
void run_combine(const Context& context, const plan::IndexPlan& plan,
                 const meta::Combining& combining);

std::optional<int64_t> find_bad_offset(const Context& context, const Tensor& offsets,
                                       int64_t index_count);
void reduce_bags(const Context& context, const plan::BagPlan& plan, const Tensor& out,
                 const Tensor& offset2bag, const Tensor& bag_size, const Tensor& max_indices);

void copy_bands(const plan::CatPlan& plan);

}  // namespace oploom::cuda
