#pragma once

// What a call would return, from the op's shape rule alone, for the tracers of other frameworks.

#include <vector>

#include "core/op.h"

namespace oploom {

/// A CPU tensor with this layout and no memory. Only result_layouts() may see it.
OPLOOM_API Tensor layout_only(IntList sizes, IntList strides, ScalarType dtype);

struct ResultLayout {
  ScalarType dtype = kFloat32;
  /// False, with no sizes or strides, when they depend on the data.
  bool sized = false;
  Dims sizes;
  Dims strides;
};

/// Refuses what the functional form would refuse without reading data. The op is not a view.
OPLOOM_API std::vector<ResultLayout> result_layouts(const Op& op, const Arg* args);

}  // namespace oploom
