#pragma once

// The one path of every call, typed or boxed: shape rule, outputs, kernel.

#include <string>
#include <vector>

#include "core/op.h"

namespace oploom {

/// Lets a caller act on the sizes of a call's results without running the shape rule itself.
class ResultObserver {
 public:
  /// Called after the shape rule, which a pointwise call on tensors of one shape may skip.
  virtual void sized(ArrayRef<TensorSpec> results) = 0;

 protected:
  ~ResultObserver() = default;
};

/// Runs an op that is not a view. `args` has one well-typed value for each parameter, and `outs`
/// one tensor for each result: undefined in the functional form, and `self` in place.
OPLOOM_API void dispatch(const Op& op, Form form, const Arg* args, Tensor* const* outs,
                         ResultObserver* observer = nullptr);

/// Runs a view op, or any op that returns a list, into `single` or `list` as its signature says.
OPLOOM_API void dispatch_view(const Op& op, const Arg* args, Tensor* single,
                              std::vector<Tensor>* list);

/// The first half of dispatch(), for a caller that places the results itself: checks the arguments
/// and fills in the call's device and specs. The call's op is the one that select_case() gave.
const Kernel& prepare_call(Call& call);

/// The op that the value of a string argument hands the call to, or `op` itself.
OPLOOM_API const Op& select_case(const Op& op, const Arg* args);

/// The second half: runs the kernel into `call.outs`, unless there is nothing to write.
void run_kernel(const Kernel& kernel, Call& call);

/// "add.Tensor", "add_out.Tensor" or "add_.Tensor".
OPLOOM_API std::string form_name(const Op& op, Form form);

/// Calls `visit(tensor, param)` for each tensor among the arguments, those in lists too.
template <class Visit>
void for_each_tensor(const Op& op, const Arg* args, const Visit& visit) {
  for (size_t i = 0; i < op.params.size(); ++i) {
    if (args[i].is_tensor()) {
      visit(args[i].tensor(), op.params[i]);
    } else if (args[i].tag() == Arg::Tag::TensorList) {
      for (const Tensor& tensor : args[i].tensors()) visit(tensor, op.params[i]);
    }
  }
}

}  // namespace oploom
