#pragma once

// What C++ and Python share of `x[...]`. As in PyTorch, integers, slices, None and the ellipsis
// make a view, which the tensors among the indices then index.

#include "core/op.h"
#include "oploom/indexing.h"

namespace oploom {

struct OPLOOM_API Subscript {
  /// Calls an op that may take long: dispatch(), or a function like it.
  using Runner = void (*)(const Op& op, Form form, const Arg* args, Tensor* const* outs);

  static Subscript of(const Tensor& base, ArrayRef<TensorIndex> items);

  /// If there are `indices`.
  Tensor gather(Runner run) const;
  /// Broadcasts and casts `values`.
  void assign(const Tensor& values, Runner run);

  Tensor view;
  /// As the op `index` takes them; empty if the view is all.
  std::vector<Tensor> indices;
};

}  // namespace oploom
