#include "oploom/func.h"

#include "core/backend.h"
#include "core/overlap.h"
#include "core/tensor_layout.h"
#include "runtime/gradients/tape_stack.h"

namespace oploom {
namespace {

using runtime::TapeStack;

Tensor filled_like(const Tensor& like, Scalar value) {
  Tensor tensor = allocate_tensor(like.sizes(), like.dtype(), like.device());
  fill_elements(tensor, value);
  return tensor;
}

/// The function's argument, told apart from the same tensor as another argument or in a closure.
Tensor leaf_for(const Tensor& primal) {
  if (!primal.defined()) fail<ValueError>("cannot take a gradient for an undefined tensor");
  if (!is_floating(primal.dtype())) {
    fail<TypeError>("expected floating tensors to take a gradient for, but got {}", primal.dtype());
  }
  if (overlaps_itself(primal)) return runtime::copy_of(primal);
  Tensor leaf = runtime::with_new_identity(primal);
  if (Recorder* outer = current_recorder()) outer->after_write(leaf, &primal);
  return leaf;
}

/// Whether the caller could write to it and change nothing else.
bool is_unshared(const Tensor& tensor) {
  const detail::Storage& storage = *TensorAccess::storage(tensor).get();
  return __atomic_load_n(&storage.references, __ATOMIC_ACQUIRE) == 1 && !storage.borrowed &&
         storage.original == nullptr && !overlaps_itself(tensor);
}

template <class Body>
auto with_typed_errors(const Body& body) try {
  return body();
} catch (const std::bad_alloc&) {
  throw OutOfMemoryError("out of host memory while taking a gradient");
}

}  // namespace

NoGradGuard::NoGradGuard() : paused_before_(TapeStack::of_this_thread().pause()) {}
NoGradGuard::~NoGradGuard() { TapeStack::of_this_thread().resume(paused_before_); }

struct func::detail::Recording::Trace {
  runtime::Tape tape;
  bool is_kept = false;
  /// Only their layouts.
  Tensors primals;
  std::vector<std::optional<runtime::Region>> outputs;
};

func::detail::Recording::Recording(const std::function<Tensors(const Tensors&)>& function,
                                   TensorList primals, bool is_kept) {
  with_typed_errors([&] {
    trace_ = std::make_shared<Trace>();
    trace_->is_kept = is_kept;
    Tensors leaves;
    for (const Tensor& primal : primals) {
      trace_->tape.watch(leaves.emplace_back(leaf_for(primal)));
      trace_->primals.push_back(placeholder_for(primal));
    }
    {
      const TapeStack::Scope recording(trace_->tape);
      outputs_ = function(leaves);
    }
    for (const Tensor& output : outputs_) {
      if (!output.defined()) fail<ValueError>("the function returned an undefined tensor");
      trace_->outputs.push_back(trace_->tape.read(output));
    }
    if (is_kept) trace_->tape.protect_all(runtime::copy_of);
  });
}

func::detail::Tensors func::detail::Recording::pull(TensorList cotangents) const {
  if (cotangents.size() != outputs_.size()) {
    fail<ValueError>("expected a cotangent for each of {} outputs, but got {}", outputs_.size(),
                     cotangents.size());
  }
  return with_typed_errors([&] {
    Tensors given(cotangents.begin(), cotangents.end());
    for (size_t i = 0; i < given.size(); ++i) {
      if (!given[i].defined()) continue;
      if (given[i].sizes() != outputs_[i].sizes()) {
        fail<ValueError>("expected a cotangent of shape {} for output {}, but got {}",
                         outputs_[i].sizes(), i, given[i].sizes());
      }
      given[i] = given[i].to(outputs_[i].device(), outputs_[i].dtype());
    }
    Tensors gradients = trace_->tape.pull(trace_->outputs, given, trace_->is_kept);
    for (size_t i = 0; i < gradients.size(); ++i) {
      Tensor& gradient = gradients[i];
      if (!gradient.defined()) gradient = filled_like(trace_->primals[i], 0);
      if (!is_unshared(gradient)) gradient = runtime::copy_of(gradient);
    }
    return gradients;
  });
}

func::detail::Tensors func::detail::Recording::pull_one() const {
  const Tensor& output = outputs_.at(0);
  if (output.numel() != 1 || !is_floating(output.dtype())) {
    fail<ValueError>("expected the function to return one float, but got {}{}; use vjp for more",
                     output.dtype(), output.sizes());
  }
  return pull({filled_like(output, 1)});
}

}  // namespace oploom
