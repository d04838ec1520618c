// Views that keep the elements in their order, and join, cut, add or remove dims.

#include "core/backend.h"
#include "core/tensor_layout.h"
#include "generated/shape_rules.h"
#include "kernels/meta/dim_arguments.h"

namespace oploom {
namespace {

/// `size` with its -1, if it has one, replaced so that it holds as many elements as `self`.
Dims infer_sizes(const Tensor& self, IntList size, const char* argument) {
  Dims sizes(size);
  int64_t* unknown = nullptr;
  for (int64_t& each : sizes) {
    if (each < -1 || (each == -1 && unknown != nullptr)) {
      fail<ValueError>("expected {} to have at most one -1 and nothing lower, but got {}", argument,
                       size);
    }
    if (each == -1) {
      unknown = &each;
      each = 1;
    }
  }
  const int64_t known = checked_numel(sizes);
  if (unknown != nullptr && known == 0) {
    fail<ValueError>("the -1 in {} {} could be anything, since another size is 0", argument, size);
  }
  if (unknown != nullptr ? self.numel() % known != 0 : self.numel() != known) {
    fail<ValueError>("expected {} to hold the {} elements of self, but got {}", argument,
                     self.numel(), size);
  }
  if (unknown != nullptr) *unknown = self.numel() / known;
  return sizes;
}

/// The dims of `self` fall into groups that are each evenly spaced in memory. A view may cut up a
/// group in any way, but none of its dims may span two.
std::optional<Dims> strides_for_view(const Tensor& self, const Dims& sizes) {
  if (self.is_contiguous()) return contiguous_strides(sizes);
  Dims strides(sizes);
  int64_t old_dim = self.dim() - 1;
  int64_t group_left = 1;
  int64_t stride = 1;
  for (size_t d = sizes.size(); d-- > 0;) {
    while (group_left == 1 && sizes[d] > 1) {
      stride = self.strides()[old_dim];
      for (; old_dim >= 0; --old_dim) {
        const int64_t old_size = self.sizes()[old_dim];
        if (old_size > 1 && self.strides()[old_dim] != stride * group_left) break;
        group_left *= old_size;
      }
    }
    if (group_left % sizes[d] != 0) return std::nullopt;
    strides[d] = stride;
    stride *= sizes[d];
    group_left /= sizes[d];
  }
  return strides;
}

/// With the dtype and the device of `like`.
Tensor row_major_copy(const Tensor& self, const Tensor& like) {
  if (TensorAccess::storage(self)->placeholder) {
    return placeholder_tensor(self.sizes(), like.dtype(), like.device());
  }
  Tensor copy = allocate_tensor(self.sizes(), like.dtype(), like.device());
  copy_elements(copy, self);
  return copy;
}

Tensor without_unit_dims(const Tensor& self, DimSet among) {
  Dims sizes;
  Dims strides;
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (self.sizes()[d] == 1 && has_dim(among, d)) continue;
    sizes.push_back(self.sizes()[d]);
    strides.push_back(self.strides()[d]);
  }
  return strided_view(self, sizes, strides);
}

}  // namespace

Tensor meta::alias(const Tensor& self) { return self; }

Tensor meta::contiguous(const Tensor& self) {
  return self.is_contiguous() ? self : row_major_copy(self, self);
}

Tensor meta::type_as(const Tensor& self, const Tensor& other) {
  const bool fits = self.dtype() == other.dtype() && self.device() == other.device();
  return fits ? self : row_major_copy(self, other);
}

Tensor meta::view(const Tensor& self, IntList size) {
  const Dims sizes = infer_sizes(self, size, "size");
  const std::optional<Dims> strides = strides_for_view(self, sizes);
  if (!strides) {
    fail<ValueError>("no view of shape {} with strides {} has size {}; use reshape, which copies",
                     self.sizes(), self.strides(), sizes);
  }
  return strided_view(self, sizes, *strides);
}

Tensor meta::reshape(const Tensor& self, IntList shape) {
  const Dims sizes = infer_sizes(self, shape, "shape");
  const std::optional<Dims> strides = strides_for_view(self, sizes);
  return strides ? strided_view(self, sizes, *strides)
                 : reshaped(row_major_copy(self, self), sizes);
}

Tensor meta::flatten(const Tensor& self, int64_t start_dim, int64_t end_dim) {
  const int64_t first = wrap_dim(start_dim, self.dim(), "start_dim");
  const int64_t last = wrap_dim(end_dim, self.dim(), "end_dim");
  if (first > last) {
    fail<ValueError>("expected start_dim no later than end_dim, but got {} and {}", start_dim,
                     end_dim);
  }
  if (self.dim() == 0) return reshaped(self, {1});
  Dims sizes(self.sizes());
  for (int64_t d = last; d > first; --d) {
    sizes[first] *= sizes[d];
    sizes.erase(d);
  }
  return reshape(self, sizes);
}

Tensor meta::squeeze(const Tensor& self) { return without_unit_dims(self, ~DimSet{0}); }

Tensor meta::squeeze(const Tensor& self, int64_t dim) { return squeeze(self, IntList(dim)); }

Tensor meta::squeeze(const Tensor& self, IntList dim) {
  return without_unit_dims(self, listed_dims(dim, self.dim()));
}

Tensor meta::unsqueeze(const Tensor& self, int64_t dim) {
  dim = wrap_dim(dim, self.dim() + 1);
  Dims sizes(self.sizes());
  Dims strides(self.strides());
  strides.insert(dim, dim < self.dim() ? sizes[dim] * strides[dim] : 1);
  sizes.insert(dim, 1);
  return strided_view(self, sizes, strides);
}

Tensor meta::expand(const Tensor& self, IntList size, bool /*implicit*/) {
  const auto rank = static_cast<int64_t>(size.size());
  const int64_t added = rank - self.dim();
  if (added < 0) {
    fail<ValueError>("expected size to have at least the {} dims of self, but got {}", self.dim(),
                     size);
  }
  Dims sizes(size);
  Dims strides(size.size(), 0);
  for (int64_t d = 0; d < rank; ++d) {
    const int64_t own = d < added ? 1 : self.sizes()[d - added];
    if (size[d] == -1 && d >= added) sizes[d] = own;
    if (sizes[d] < 0 || (sizes[d] != own && own != 1)) {
      fail<ValueError>("cannot expand shape {} to size {}: see dim {}", self.sizes(), size, d);
    }
    if (sizes[d] == own && d >= added) strides[d] = self.strides()[d - added];
  }
  return strided_view(self, sizes, strides);
}

}  // namespace oploom
