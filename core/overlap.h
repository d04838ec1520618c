#pragma once

// Whether tensors share memory. Judged by address, since two imports of one array have two
// storages.

#include "oploom/tensor.h"

namespace oploom {

namespace detail {
OPLOOM_API bool strided_ranges_intersect(const Tensor& a, const Tensor& b);
}

/// For two contiguous tensors on one device.
inline bool dense_ranges_intersect(const Tensor& a, const Tensor& b) {
  const auto starts_inside = [](const Tensor& inner, const Tensor& outer) {
    return reinterpret_cast<uintptr_t>(inner.data_ptr()) -
               reinterpret_cast<uintptr_t>(outer.data_ptr()) <
           static_cast<uintptr_t>(outer.numel() * item_size(outer.dtype()));
  };
  return starts_inside(a, b) || starts_inside(b, a);
}

/// Whether the address ranges of the two intersect. Interleaved views count as overlapping.
inline bool may_overlap(const Tensor& a, const Tensor& b) {
  if (a.numel() == 0 || b.numel() == 0 || a.device() != b.device()) return false;
  return a.is_contiguous() && b.is_contiguous() ? dense_ranges_intersect(a, b)
                                                : detail::strided_ranges_intersect(a, b);
}

/// Whether each element of `a` has the bytes of the same element of `b`.
OPLOOM_API bool same_elements(const Tensor& a, const Tensor& b);

/// Whether two elements of `tensor` have one address. Exact.
OPLOOM_API bool overlaps_itself(const Tensor& tensor);

}  // namespace oploom
