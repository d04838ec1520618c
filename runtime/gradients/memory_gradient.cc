#include "runtime/gradients/memory_gradient.h"

#include "core/backend.h"
#include "core/overlap.h"
#include "core/tensor_layout.h"
#include "runtime/gradients/eager_evaluator.h"

namespace oploom::runtime {
namespace {

bool has_strides(const Region& region, IntList strides) {
  for (size_t d = 0; d < region.sizes.size(); ++d) {
    if (region.sizes[d] > 1 && region.strides[d] != strides[d]) return false;
  }
  return true;
}

/// The gradient of `from` as that of `to`, if those are the same elements and it needs no copy.
Tensor as_gradient_of(const Region& to, const Region& from, const Tensor& gradient) {
  if (to.offset != from.offset) return {};
  if (IntList(to.sizes) == IntList(from.sizes) && has_strides(to, from.strides)) return gradient;
  const auto is_row_major = [](const Region& each) {
    return has_strides(each, contiguous_strides(each.sizes));
  };
  const bool is_reshape = checked_numel(to.sizes) == gradient.numel() && gradient.is_contiguous() &&
                          is_row_major(to) && is_row_major(from);
  return is_reshape ? reshaped(gradient, to.sizes) : Tensor();
}

Tensor served(Service service, Device device, Value::List args) {
  EagerEvaluator evaluator(device);
  return *serve(evaluator, service, std::move(args)).tensor();
}

}  // namespace

Tensor MemoryGradient::view_of(const Region& region) const {
  return strided_view(flat_, region.sizes, region.strides, region.offset - block_.low);
}

void MemoryGradient::add(const Region& region, Tensor gradient) {
  if (!flat_.defined() && !whole_.defined()) {
    whole_ = std::move(gradient);
    region_ = region;
  } else if (Tensor same = whole_.defined() ? as_gradient_of(region_, region, gradient) : Tensor();
             same.defined()) {
    whole_ = served(Service::AddGradients, block_.device, {Value(whole_), Value(std::move(same))});
  } else {
    spread_out();
    add_to_flat(region, gradient);
  }
}

void MemoryGradient::spread_out() {
  if (flat_.defined()) return;
  const Tensor gradient = std::exchange(whole_, {});
  flat_ = allocate_tensor({block_.high - block_.low + 1}, block_.dtype, block_.device);
  const Tensor view = view_of(region_);
  const bool overlaps = overlaps_itself(view);
  if (overlaps || view.numel() < flat_.numel()) fill_elements(flat_, 0);
  overlaps ? add_to_flat(region_, gradient) : copy_elements(view, gradient);
}

void MemoryGradient::add_to_flat(const Region& region, const Tensor& gradient) {
  const Tensor view = view_of(region);
  if (overlaps_itself(view)) {
    flat_ = served(Service::AddOverlapping, block_.device,
                   {Value(flat_), Value(gradient), owned_value(IntList(region.strides)),
                    Value(Arg(region.offset - block_.low))});
    return;
  }
  const Op& sum = op_for(Service::AddGradients);
  const Arg args[] = {view, gradient, sum.params[2].default_value};
  run_boxed(sum, Form::InPlace, args);
}

Tensor MemoryGradient::take(const Region& region, bool is_last) {
  if (whole_.defined()) {
    if (Tensor same = as_gradient_of(region, region_, whole_); same.defined()) {
      whole_ = {};
      return same;
    }
    spread_out();
  }
  if (!flat_.defined()) return {};
  Tensor view = view_of(region);
  if (is_last) {
    flat_ = {};
    return view;
  }
  Tensor gradient = allocate_tensor(view.sizes(), view.dtype(), view.device(), &view);
  copy_elements(gradient, view);
  fill_elements(view, 0);
  return gradient;
}

}  // namespace oploom::runtime
