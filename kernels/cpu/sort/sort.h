#pragma once

// The CPU's loops for the sorting and searching ops of kernels/shared/. Every tensor is contiguous.
// A lane is the elements along the dim that is sorted.

#include "core/context.h"
#include "kernels/plan/unique_plan.h"

namespace oploom::cpu {

/// Whether sort_lanes() takes a `dim` other than the last.
inline constexpr bool kSortsAlongAnyDim = false;

/// A stable sort of an input that has elements.
void sort_lanes(const Context& context, const Tensor& input, int64_t dim, bool descending,
                const Tensor& values, const Tensor& indices);
/// As sort_lanes() along the last dim, for as many elements of each lane as `values` holds.
void select_top(const Context& context, const Tensor& input, bool largest, const Tensor& values,
                const Tensor& indices);
/// The index of the element of each lane of the last dim that sort_lanes() would put at `rank`.
void select_rank(const Context& context, const Tensor& input, int64_t rank, const Tensor& indices);

plan::RowGroups group_rows(const Context& context, const plan::RowMatrix& matrix,
                           const plan::GroupRequest& request);
/// Copies the rows at the int64 `indices` to `out`, which has elements.
void take_rows(const plan::RowMatrix& matrix, const Tensor& indices, const Tensor& out);

/// searchsorted, with both sides cast to `compared`. `sorter` is checked, or null.
void search_rows(const Tensor& sequence, const int64_t* sorter, const Tensor& values,
                 ScalarType compared, bool right, const Tensor& out);
/// isin, with both sides cast to `compared`. Both have elements.
void mark_members(const Context& context, const Tensor& values, const Tensor& set,
                  ScalarType compared, bool invert, const Tensor& out);

/// Up to this many words are radix sorted in cache, by one thread.
inline constexpr int64_t kRadixCacheWords = 65536;

/// Sorts distinct words whose `low_bits` lowest bits are already in rising order, and so need no
/// pass. `scratch` holds as many words.
void radix_sort(const Context& context, uint64_t* words, uint64_t* scratch, int64_t count,
                int low_bits);

}  // namespace oploom::cpu
