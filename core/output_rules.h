#pragma once

// What a tensor must be to receive a result, of an op or of a graph. Each `name` is a function that
// gives an output's name, since only a refusal may take the time to make one.

#include "core/fail.h"
#include "core/overlap.h"
#include "core/tensor_layout.h"

namespace oploom {

/// Refuses output `index` if it overlaps an earlier one. `output` and `name` take an index.
void check_apart_from_earlier(int index, const auto& output, const auto& name) {
  const Tensor& out = output(index);
  for (int other = 0; other < index; ++other) {
    if (&output(other) == &out || may_overlap(output(other), out)) {
      fail<ValueError>("{} overlaps {}", name(index), name(other));
    }
  }
}

/// Refuses a defined `out` that cannot take elements of that dtype from that device.
void check_writable(const Tensor& out, Device device, ScalarType dtype, bool may_cast,
                    const auto& name) {
  if (out.device() != device) {
    fail<ValueError>("expected {} on {}, but it is on {}", name(), device, out.device());
  }
  if (out.is_read_only()) fail<ValueError>("{} is read-only", name());
  if (out.dtype() != dtype && !(may_cast && can_cast(dtype, out.dtype()))) {
    fail<TypeError>("the result is {}, which cannot be written to {} of dtype {}", dtype, name(),
                    out.dtype());
  }
  if (!out.is_contiguous() && overlaps_itself(out)) {
    fail<ValueError>("{} overlaps itself: its shape is {} and its strides are {}", name(),
                     out.sizes(), out.strides());
  }
}

/// Refuses a defined `out` of other sizes, unless it is empty, oploom's own, and may be resized.
void check_fits(const Tensor& out, IntList sizes, bool may_resize, const auto& name) {
  if (out.sizes() == sizes) return;
  if (may_resize && out.numel() == 0 && !TensorAccess::storage(out)->borrowed) return;
  fail<ValueError>("expected {} to have shape {}, but it has shape {}", name(), sizes, out.sizes());
}

}  // namespace oploom
