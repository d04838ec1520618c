#include "core/decomposition.h"

#include "core/context.h"
#include "core/dispatch.h"
#include "core/outputs.h"
#include "core/overlap.h"

namespace oploom {
namespace {

/// `dtypes` limits the first tensor argument.
void check_tensors(const Op& op, const Arg* args) {
  bool is_first = true;
  for_each_tensor(op, args, [&](const Tensor& tensor, const Param& param) {
    if (!tensor.defined()) fail<ValueError>("{} is an undefined tensor", param.name);
    if (std::exchange(is_first, false)) check_dtype(tensor.dtype(), op.dtypes, param.name);
  });
}

Tensor copy_of(const Tensor& tensor) {
  Tensor copy = Context(tensor.device()).result(tensor.sizes(), tensor.dtype());
  copy_elements(copy, tensor);
  return copy;
}

/// Whether the result is not all new memory, with a place for each element.
bool is_shared(const Tensor& result, const Op& op, const Arg* args) {
  bool shared = !result.is_contiguous();
  for_each_tensor(op, args, [&](const Tensor& tensor, const Param& /*param*/) {
    shared = shared || TensorAccess::storage(tensor).get() == TensorAccess::storage(result).get() ||
             may_overlap(tensor, result);
  });
  return shared;
}

}  // namespace

void run_decomposition(const Op& op, Form form, const Arg* args, Tensor* const* outs) {
  check_tensors(op, args);
  Tensor results[kMaxResults];
  op.decomposition(args, results, nullptr);
  const auto count = static_cast<int>(op.results.size());
  if (form == Form::Functional) {
    for (int i = 0; i < count; ++i) *outs[i] = std::move(results[i]);
    return;
  }
  Call call(op, args);
  for (int i = 0; i < count; ++i) {
    call.specs[i].dtype = results[i].dtype();
    call.specs[i].device = results[i].device();
  }
  check_outputs(call, form, outs);
  for (int i = 0; i < count; ++i) {
    check_output_shape(call, form, i, *outs[i], results[i].sizes());
    const bool fits = outs[i]->defined() && outs[i]->sizes() == results[i].sizes();
    if (fits && !may_overlap(*outs[i], results[i])) continue;
    const ScalarType dtype = (outs[i]->defined() ? *outs[i] : results[i]).dtype();
    results[i] = (is_shared(results[i], op, args) ? copy_of(results[i]) : results[i]).to(dtype);
  }
  for (int i = 0; i < count; ++i) deliver(*outs[i], std::move(results[i]));
}

void run_decomposition(const Op& op, const Arg* args, std::vector<Tensor>& list) {
  check_tensors(op, args);
  op.decomposition(args, nullptr, &list);
}

void run_decomposition_into_new_memory(Call& call) {
  run_decomposition(call.op, Form::Functional, call.args, call.outs);
  for (size_t i = 0; i < call.op.results.size(); ++i) {
    if (is_shared(*call.outs[i], call.op, call.args)) *call.outs[i] = copy_of(*call.outs[i]);
  }
}

void set_results(Tensor* results, std::vector<Tensor>* /*list*/, bool result) {
  results[0] = allocate_tensor({}, kBool, kCPU);
  *results[0].mutable_data<bool>() = result;
}

}  // namespace oploom
