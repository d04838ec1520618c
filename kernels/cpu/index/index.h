#pragma once

// The CPU's loops for the indexing ops of kernels/shared/. Unless a comment says otherwise, an
// index has any integer dtype and strides, and at least one element.

#include "core/backend.h"
#include "core/context.h"
#include "kernels/plan/cat_plan.h"
#include "kernels/plan/index_plan.h"

namespace oploom::cpu {

/// An element of `index` that is not in [low, high], if there is one.
std::optional<int64_t> find_outside(const Context& context, const Tensor& index, int64_t low,
                                    int64_t high);
/// For an index with no negative element.
int64_t greatest_index(const Context& context, const Tensor& index);
/// Adds `index * scale` to the int64 `sums`, after adding `size` to negative indices.
void add_positions(const Tensor& sums, const Tensor& index, int64_t size, int64_t scale);
/// Fills `out` with each i as often as `ends[i]` exceeds the end before it.
void write_run_numbers(const int64_t* ends, int64_t count, const Tensor& out);
/// Replaces each value by the sum up to and including it, and returns the last.
int64_t running_sum(const Context& context, int64_t* values, int64_t count);
/// The coordinates in `sizes` of the non-zero elements of a contiguous tensor, a row for each.
Tensor find_nonzero(const Context& context, const Tensor& tensor, IntList sizes);

void run_gather(const plan::IndexPlan& plan);
/// Of several writes to one destination, the last wins.
void run_scatter(const Context& context, const plan::IndexPlan& plan);
/// The plain tensor has the dtype of the base, unless that is float64 and contiguous.
void run_combine(const Context& context, const plan::IndexPlan& plan,
                 const meta::Combining& combining);

/// An element of the contiguous, maybe empty `offsets` that cannot start a bag, if there is one.
std::optional<int64_t> find_bad_offset(const Context& context, const Tensor& offsets,
                                       int64_t index_count);
void reduce_bags(const Context& context, const plan::BagPlan& plan, const Tensor& out,
                 const Tensor& offset2bag, const Tensor& bag_size, const Tensor& max_indices);

/// Copies the inputs for which `plan.is_byte_copy()` holds.
void copy_bands(const plan::CatPlan& plan);

/// For the other inputs. With no launches to save, each is copied at once.
struct PartCopier {
  void copy(const Tensor& to, const Tensor& from) const { copy_elements(to, from); }
  void finish() const {}
};

}  // namespace oploom::cpu
