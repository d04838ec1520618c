// Shape rules of sorting, selection and unique.

#include "core/shape.h"
#include "generated/shape_rules.h"

namespace oploom {
namespace {

/// The values, then int64 results. Their sizes depend on the data.
template <size_t Count>
TensorSpecs<Count> unique_specs(const Tensor& self, std::optional<int64_t> dim) {
  if (dim) {
    if (self.dim() == 0) fail<IndexError>("expected self to have a dim {}, but it is 0-d", *dim);
    wrap_dim(*dim, self.dim());
  }
  TensorSpecs<Count> specs;
  for (TensorSpec& spec : specs) spec.dtype = kInt64;
  specs[0].dtype = self.dtype();
  return specs;
}

}  // namespace

TensorSpecs<2> meta::sort(const Tensor& self, int64_t dim, bool /*descending*/) {
  wrap_dim(dim, self.dim());
  return {TensorSpec(self.sizes(), self.dtype()), TensorSpec(self.sizes(), kInt64)};
}

TensorSpecs<2> meta::sort(const Tensor& self, std::optional<bool> /*stable*/, int64_t dim,
                          bool descending) {
  return sort(self, dim, descending);
}

TensorSpec meta::argsort(const Tensor& self, int64_t dim, bool descending) {
  return sort(self, dim, descending)[1];
}

TensorSpec meta::argsort(const Tensor& self, bool /*stable*/, int64_t dim, bool descending) {
  return argsort(self, dim, descending);
}

TensorSpecs<2> meta::topk(const Tensor& self, int64_t k, int64_t dim, bool /*largest*/,
                          bool /*sorted*/) {
  dim = wrap_dim(dim, self.dim());
  const int64_t length = self.dim() > 0 ? self.size(dim) : 1;
  if (k < 0 || k > length) fail<ValueError>("expected k in [0, {}], but got {}", length, k);
  Dims sizes(self.sizes());
  if (self.dim() > 0) sizes[dim] = k;
  return {TensorSpec(sizes, self.dtype()), TensorSpec(sizes, kInt64)};
}

TensorSpec meta::kth_index(const Tensor& self, int64_t k) {
  if (self.dim() == 0) fail<IndexError>("expected self to have a dim, but it is 0-d");
  if (k < 1 || k > self.size(-1)) {
    fail<IndexError>("expected k in [1, {}], but got {}", self.size(-1), k);
  }
  return {IntList(self.sizes().data(), self.dim() - 1), kInt64};
}

TensorSpecs<3> meta::unique_flat(const Tensor& self, bool /*sorted*/, bool /*return_inverse*/,
                                 bool /*return_counts*/) {
  return unique_specs<3>(self, std::nullopt);
}

TensorSpecs<3> meta::unique_dim(const Tensor& self, int64_t dim, bool /*sorted*/,
                                bool /*return_inverse*/, bool /*return_counts*/) {
  return unique_specs<3>(self, dim);
}

TensorSpecs<3> meta::unique_consecutive(const Tensor& self, bool /*return_inverse*/,
                                        bool /*return_counts*/, std::optional<int64_t> dim) {
  return unique_specs<3>(self, dim);
}

TensorSpecs<4> meta::unique_all(const Tensor& self, std::optional<int64_t> dim,
                                bool /*consecutive*/) {
  return unique_specs<4>(self, dim);
}

}  // namespace oploom
