#pragma once

// CUDA's loops for the sorting and searching ops of kernels/shared/.
// They have the contracts that kernels/cpu/sort/sort.h states.

#include "core/context.h"
#include "kernels/plan/unique_plan.h"

namespace oploom::cuda {

inline constexpr bool kSortsAlongAnyDim = true;

void sort_lanes(const Context& context, const Tensor& input, int64_t dim, bool descending,
                const Tensor& values, const Tensor& indices);
void select_top(const Context& context, const Tensor& input, bool largest, const Tensor& values,
                const Tensor& indices);
void select_rank(const Context& context, const Tensor& input, int64_t rank, const Tensor& indices);

plan::RowGroups group_rows(const Context& context, const plan::RowMatrix& matrix,
                           const plan::GroupRequest& request);
void take_rows(const plan::RowMatrix& matrix, const Tensor& indices, const Tensor& out);

void search_rows(const Tensor& sequence, const int64_t* sorter, const Tensor& values,
                 ScalarType compared, bool right, const Tensor& out);
void mark_members(const Context& context, const Tensor& values, const Tensor& set,
                  ScalarType compared, bool invert, const Tensor& out);

}  // namespace oploom::cuda
