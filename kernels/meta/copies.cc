// Shape rules of the ops that copy, cast and join tensors.

#include <algorithm>

#include "core/shape.h"
#include "generated/shape_rules.h"
#include "kernels/meta/fill_value.h"

namespace oploom {
namespace {

void check_not_empty(TensorList tensors) {
  if (tensors.empty()) fail<ValueError>("expected at least one tensor, but tensors is empty");
}

void add_length(int64_t& total, int64_t length) {
  if (__builtin_add_overflow(total, length, &total)) {
    fail<ValueError>("the sizes of tensors add up to more than int64 holds");
  }
}

/// As in PyTorch, a tensor of shape [0] joins tensors of any shape. Its dtype still counts.
bool fits_any_shape(const Tensor& tensor) { return tensor.dim() == 1 && tensor.numel() == 0; }

bool same_except_along(IntList a, IntList b, size_t dim) {
  bool same = a.size() == b.size();
  for (size_t d = 0; same && d < a.size(); ++d) same = d == dim || a[d] == b[d];
  return same;
}

}  // namespace

TensorSpec meta::copy(const Tensor& self, const Tensor& src, bool /*non_blocking*/) {
  check_broadcasts_to(src.sizes(), self.sizes(), "src");
  TensorSpec spec(self.sizes(), self.dtype());
  spec.like = &self;
  spec.device = self.device();
  return spec;
}

TensorSpec meta::to_copy(const Tensor& self, std::optional<ScalarType> dtype,
                         std::optional<Device> device, bool /*non_blocking*/) {
  TensorSpec spec(self.sizes(), dtype.value_or(self.dtype()));
  spec.like = &self;
  spec.device = device.value_or(self.device());
  return spec;
}

TensorSpec meta::clone(const Tensor& self) { return sized_like(self, std::nullopt, std::nullopt); }

TensorSpec meta::fill(const Tensor& self, Scalar value) {
  check_fill_value(value, self.dtype(), "value");
  return clone(self);
}

TensorSpec meta::fill_diagonal(const Tensor& self, Scalar fill_value, bool /*wrap*/) {
  if (self.dim() < 2 ||
      (self.dim() > 2 && std::ranges::count(self.sizes(), self.size(0)) < self.dim())) {
    fail<ValueError>("expected a matrix, or dims of one size, but got shape {}", self.sizes());
  }
  check_fill_value(fill_value, self.dtype(), "fill_value");
  return clone(self);
}

TensorSpec meta::cat(TensorList tensors, int64_t dim) {
  check_not_empty(tensors);
  ScalarType dtype = tensors[0].dtype();
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].dim() == 0) fail<ValueError>("tensors[{}] is 0-d, so it has no dim", i);
    if (tensors[i].dtype() != dtype) dtype = promote_types(dtype, tensors[i].dtype());
  }
  const Tensor* model = std::find_if_not(tensors.begin(), tensors.end(), fits_any_shape);
  if (model == tensors.end()) return {tensors[0].sizes(), dtype};

  dim = wrap_dim(dim, model->dim());
  TensorSpec spec(model->sizes(), dtype);
  for (const Tensor* tensor = model + 1; tensor != tensors.end(); ++tensor) {
    if (fits_any_shape(*tensor)) continue;
    if (!same_except_along(tensor->sizes(), model->sizes(), dim)) {
      fail<ValueError>("expected tensors[{}] to have shape {} except in dim {}, but it has {}",
                       tensor - tensors.begin(), model->sizes(), dim, tensor->sizes());
    }
    add_length(spec.sizes[dim], tensor->sizes()[dim]);
  }
  checked_numel(spec.sizes);
  return spec;
}

TensorSpec meta::stack(TensorList tensors, int64_t dim) {
  check_not_empty(tensors);
  dim = wrap_dim(dim, tensors[0].dim() + 1);
  TensorSpec spec(tensors[0].sizes(), tensors[0].dtype());
  for (size_t i = 1; i < tensors.size(); ++i) {
    if (tensors[i].sizes() != tensors[0].sizes()) {
      fail<ValueError>("expected tensors[{}] to have shape {}, but it has {}", i,
                       tensors[0].sizes(), tensors[i].sizes());
    }
    spec.dtype = promote_types(spec.dtype, tensors[i].dtype());
  }
  spec.sizes.insert(dim, std::ssize(tensors));
  checked_numel(spec.sizes);
  return spec;
}

TensorSpec meta::flatten_dense_tensors(TensorList tensors) {
  check_not_empty(tensors);
  const ScalarType dtype = tensors[0].dtype();
  int64_t total = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].dtype() != dtype) {
      fail<TypeError>("expected tensors of one dtype, but tensors[0] is {} and tensors[{}] is {}",
                      dtype, i, tensors[i].dtype());
    }
    add_length(total, tensors[i].numel());
  }
  return {checked_numel(total), dtype};
}

}  // namespace oploom
