// Views that are a call or two of other views.

#include <algorithm>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

Tensor with_least_rank(const Tensor& tensor, int64_t rank) {
  Tensor view = tensor.alias();
  while (view.dim() < rank) view = view.unsqueeze(0);
  return view;
}

std::vector<Tensor> each_with_least_rank(TensorList tensors, int64_t rank) {
  std::vector<Tensor> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(with_least_rank(tensor, rank));
  return views;
}

}  // namespace

Tensor decomposition::view_as(const Tensor& self, const Tensor& other) {
  return self.view(other.sizes());
}

Tensor decomposition::reshape_as(const Tensor& self, const Tensor& other) {
  return self.reshape(other.sizes());
}

Tensor decomposition::expand_as(const Tensor& self, const Tensor& other) {
  return self.expand(other.sizes());
}

Tensor decomposition::broadcast_to(const Tensor& self, IntList size) { return self.expand(size); }

Tensor decomposition::mT(const Tensor& self) {
  if (self.dim() != 0) check_least_rank(self, 2, "self");
  return self.transpose(self.dim() == 0 ? 0 : -2, -1);
}

Tensor decomposition::reinterpret(const Tensor& self, ScalarType dtype) {
  check_dtype(dtype, kAllDTypes, "the result");
  if (dtype == self.dtype()) return self.alias();
  const int64_t from = item_size(self.dtype());
  const int64_t to = item_size(dtype);
  Dims sizes(self.sizes());
  Dims strides(self.strides());
  if (from != to) {
    check_least_rank(self, 1, "self");
    bool fits = (strides.back() == 1 || sizes.back() <= 1) && sizes.back() * from % to == 0 &&
                reinterpret_cast<uintptr_t>(self.data_ptr()) % to == 0;
    for (int64_t d = 0; d + 1 < self.dim(); ++d) {
      fits = fits && (sizes[d] <= 1 || strides[d] * from % to == 0);
      strides[d] = strides[d] * from / to;
    }
    if (!fits) {
      fail<ValueError>("cannot view {}{} with strides {} as {}: each row must be whole elements",
                       self.dtype(), self.sizes(), self.strides(), dtype);
    }
    sizes.back() = sizes.back() * from / to;
    strides.back() = 1;
  }
  Tensor bits;
  TensorAccess::assign(bits, TensorAccess::storage(self.detach()), self.data_ptr(), dtype, sizes,
                       strides);
  return bits;
}

Tensor decomposition::unflatten(const Tensor& self, int64_t dim, IntList sizes) {
  check_least_rank(self, 1, "self");
  dim = wrap_dim(dim, self.dim());
  if (sizes.empty()) fail<ValueError>("expected at least one size");
  Dims parts(sizes);
  if (int64_t* const inferred = std::ranges::find(parts, -1); inferred != parts.end()) {
    *inferred = 1;
    const int64_t others = checked_numel(parts);
    *inferred = others > 0 ? self.size(dim) / others : -1;
  }
  if (checked_numel(parts) != self.size(dim)) {
    fail<ValueError>("expected sizes that multiply to {}, but got {}", self.size(dim), sizes);
  }
  Dims all(IntList(self.sizes().data(), dim));
  for (const int64_t size : parts) all.push_back(size);
  for (int64_t d = dim + 1; d < self.dim(); ++d) all.push_back(self.size(d));
  return self.view(all);
}

Tensor decomposition::movedim(const Tensor& self, IntList source, IntList destination) {
  if (source.size() != destination.size()) {
    fail<ValueError>("expected a destination for each of {}, but got {}", source, destination);
  }
  Dims order(std::max<int64_t>(self.dim(), 1), -1);
  DimSet moved = 0;
  for (size_t i = 0; i < source.size(); ++i) {
    const int64_t from = wrap_dim(source[i], self.dim(), "source");
    int64_t& place = order[wrap_dim(destination[i], self.dim(), "destination")];
    if (has_dim(moved, from) || place >= 0) {
      fail<ValueError>("expected no dim twice, but got {} and {}", source, destination);
    }
    moved |= DimSet{1} << from;
    place = from;
  }
  for (int64_t d = 0; d < self.dim(); ++d) {
    if (!has_dim(moved, d)) *std::ranges::find(order, -1) = d;
  }
  return self.permute(IntList(order.data(), self.dim()));
}

Tensor decomposition::movedim(const Tensor& self, int64_t source, int64_t destination) {
  return decomposition::movedim(self, IntList(source), IntList(destination));
}

Tensor decomposition::atleast_1d(const Tensor& self) { return with_least_rank(self, 1); }

Tensor decomposition::atleast_2d(const Tensor& self) { return with_least_rank(self, 2); }

std::vector<Tensor> decomposition::atleast_1d(TensorList tensors) {
  return each_with_least_rank(tensors, 1);
}

std::vector<Tensor> decomposition::atleast_2d(TensorList tensors) {
  return each_with_least_rank(tensors, 2);
}

std::vector<Tensor> decomposition::broadcast_tensors(TensorList tensors) {
  Dims sizes;
  for (const Tensor& tensor : tensors) broadcast_into(sizes, tensor.sizes(), "tensors");
  std::vector<Tensor> views;
  views.reserve(tensors.size());
  for (const Tensor& tensor : tensors) views.push_back(tensor.expand(sizes));
  return views;
}

std::vector<Tensor> decomposition::meshgrid(TensorList tensors,
                                            std::optional<std::string_view> indexing) {
  if (indexing && indexing != "ij" && indexing != "xy") {
    fail<ValueError>("expected indexing to be 'ij' or 'xy', but got '{}'", *indexing);
  }
  if (tensors.empty()) fail<ValueError>("expected at least one tensor");
  const bool swaps = indexing == "xy" && tensors.size() > 1;
  std::vector<Tensor> axes;
  axes.reserve(tensors.size());
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].dim() > 0) check_rank(tensors[i], 1, "each tensor");
    check_same_dtype(tensors[i], tensors[0], "each tensor");
    Dims sizes(tensors.size(), 1);
    sizes[swaps && i < 2 ? 1 - i : i] = tensors[i].numel();
    axes.push_back(tensors[i].view(sizes));
  }
  return decomposition::broadcast_tensors(axes);
}

}  // namespace oploom
