#include "core/dispatch.h"

#include <new>
#include <utility>

#include "core/backend.h"
#include "core/channels_last.h"
#include "core/context.h"
#include "core/cuda_backend.h"
#include "core/decomposition.h"
#include "core/outputs.h"
#include "core/packs.h"
#include "core/profiler_hooks.h"
#include "core/recorder.h"
#include "core/tensor_layout.h"
#include "core/uniform_call.h"
#include "core/written_arguments.h"

namespace oploom {
namespace {

/// Checks that the tensors are defined and on one device, and returns it. As in PyTorch, a 0-d CPU
/// tensor may join a pointwise op on any device.
Device device_of_call(const Op& op, const Arg* args, const Tensor* out) {
  const Param* first = nullptr;
  Device device = out != nullptr && op.device_from_out ? out->device() : kCPU;
  for_each_tensor(op, args, [&](const Tensor& tensor, const Param& param) {
    if (!tensor.defined() && param.has_holes) return;
    if (!tensor.defined()) fail<ValueError>("{} is an undefined tensor", param.name);
    if (op.is_pointwise() && tensor.dim() == 0 && tensor.device().is_cpu()) return;
    if (first == nullptr) {
      first = &param;
      device = tensor.device();
    } else if (tensor.device() != device && !op.mixed_devices) {
      fail<ValueError>("expected all tensors on one device, but {} is on {} and {} is on {}",
                       first->name, device, param.name, tensor.device());
    }
  });
  if (op.dtype_arg >= 0 && !args[op.dtype_arg].is_none()) {
    check_dtype(args[op.dtype_arg].dtype(), kAllDTypes, "the result");
  }
  const bool chosen = op.device_arg >= 0 && !args[op.device_arg].is_none();
  return chosen ? args[op.device_arg].device() : device;
}

/// For the kinds whose shape rule is hand-written, `dtypes` limits the first tensor argument, or
/// the result when there is none.
void check_main_dtype(const Call& call) {
  bool checked = false;
  for_each_tensor(call.op, call.args, [&](const Tensor& tensor, const Param& param) {
    if (!std::exchange(checked, true)) check_dtype(tensor.dtype(), call.op.dtypes, param.name);
  });
  if (!checked) check_dtype(call.specs[0].dtype, call.op.dtypes, "the result");
}

const Kernel& kernel_for(const Op& op, Device device) {
  if (op.any_device || (device.is_cpu() && op.cpu.run != nullptr)) return op.cpu;
  const Kernel* kernel = device.is_cpu() ? nullptr : cuda_kernel(op);
  if (kernel == nullptr) fail<NotImplementedError>("there is no kernel for {}", device);
  return *kernel;
}

const Kernel& prepare(Call& call, const Tensor* out) {
  const Op& op = call.op;
  call.device = device_of_call(op, call.args, out);
  op.shape_rule(call);
  if (op.dtypes != kAllDTypes && !op.checks_dtypes) check_main_dtype(call);
  if (op.check != nullptr) op.check(call);
  return kernel_for(op, call.device);
}

void allocate_result(Call& call, int index, Tensor& tensor, ScalarType dtype) {
  const TensorSpec& spec = call.specs[index];
  TensorAccess::allocate(tensor, spec.allocated_sizes(), dtype, spec.device.value_or(call.device),
                         spec.like);
  apply_memory_format(spec, tensor);
  call.outs[index] = &tensor;
}

/// Inside a graph, a composite's call with an undefined `out` thus draws on the workspace.
void stage_result(Call& call, int index, Tensor& tensor, ScalarType dtype) {
  const TensorSpec& spec = call.specs[index];
  if (spec.like != nullptr && !spec.like->is_contiguous()) {
    return allocate_result(call, index, tensor, dtype);
  }
  tensor = Context(spec.device.value_or(call.device)).result(spec.allocated_sizes(), dtype);
  apply_memory_format(spec, tensor);
  call.outs[index] = &tensor;
}

/// Computes what cannot be written directly into fresh memory, and hands it over once nothing can
/// be refused any more. That makes overlap harmless, and leaves the outputs alone on failure.
[[gnu::noinline]] void run_staged(const Kernel& kernel, Call& call, Form form,
                                  Tensor* const* outs) {
  const auto count = static_cast<int>(call.op.results.size());
  const bool dynamic = call.is_dynamic();
  Tensor staged[kMaxResults];
  for (int i = 0; i < count; ++i) {
    if (dynamic) {
      call.outs[i] = &staged[i];
    } else if (call.outs[i] == nullptr) {
      const ScalarType dtype = outs[i]->defined() ? outs[i]->dtype() : call.specs[i].dtype;
      stage_result(call, i, staged[i], dtype);
    }
  }
  run_kernel(kernel, call);
  for (int i = 0; i < count && dynamic; ++i) {
    check_output_shape(call, form, i, *outs[i], staged[i].sizes());
  }
  for (int i = 0; i < count; ++i) {
    if (staged[i].defined()) deliver(*outs[i], std::move(staged[i]));
  }
}

/// Gives the kernel of a prepared call its outputs, and runs it.
[[gnu::always_inline]] inline void run_prepared(const Kernel& kernel, Call& call, Form form,
                                                Tensor* const* outs) {
  if (form != Form::Functional) check_outputs(call, form, outs);
  if (call.is_dynamic()) return run_staged(kernel, call, form, outs);
  const auto count = static_cast<int>(call.op.results.size());
  bool direct = true;
  for (int i = 0; i < count; ++i) {
    if (form == Form::Functional) {
      allocate_result(call, i, *outs[i], call.specs[i].dtype);
    } else if (can_write_directly(call, i, *outs[i])) {
      call.outs[i] = outs[i];
    } else {
      check_output_shape(call, form, i, *outs[i], call.specs[i].sizes);
      direct = false;
    }
  }
  direct ? run_kernel(kernel, call) : run_staged(kernel, call, form, outs);
}

[[gnu::noinline]] void run_writing(const Kernel& kernel, Call& call, Form form,
                                   Tensor* const* outs) {
  const WrittenArguments written(call, form, outs);
  call.args = written.args();
  run_prepared(kernel, call, form, outs);
  written.copy_back();
}

void run(const Op& op, Form form, const Arg* args, Tensor* const* outs, ResultObserver* observer) {
  Call call(op, args);
  if (prepare_uniform(call, form == Form::Functional ? nullptr : outs[0])) {
    if (op.check != nullptr) op.check(call);
    call.outs[0] = outs[0];
    if (form == Form::Functional) allocate_result(call, 0, *outs[0], call.specs[0].dtype);
    if (outs[0]->numel() > 0) op.cpu.run(call);
    return;
  }
  const Kernel& kernel = prepare(call, outs[0]);
  if (observer != nullptr) observer->sized({call.specs, op.results.size()});
  if (op.writes_arguments && (op.writes_when_arg < 0 || args[op.writes_when_arg].boolean())) {
    return run_writing(kernel, call, form, outs);
  }
  run_prepared(kernel, call, form, outs);
}

[[gnu::noinline]] void run_as_dtype_of_out(const Op& op, Form form, const Arg* args,
                                           Tensor* const* outs, ResultObserver* observer) {
  Arg buffer[kMaxArguments];
  run(op, form, with_dtype_of_out(op, args, *outs[0], buffer), outs, observer);
}

template <class Body>
[[gnu::cold, gnu::noinline]] void run_profiled(const Op& op, Form form, const Arg* args,
                                               Body body) {
  const RecordFunction event(describe_call(op, form, args));
  body();
}

/// Runs `body` as one call of the op: the profiler sees it, and errors get the op's name.
template <class Body>
void as_call_of(const Op& op, Form form, const Arg* args, const Body& body) {
  try {
    is_profiling() ? run_profiled(op, form, args, body) : body();
  } catch (Error& error) {
    error.add_context(form_name(op, form));
    throw;
  } catch (const std::bad_alloc&) {
    throw OutOfMemoryError(form_name(op, form) + ": out of host memory");
  }
}

}  // namespace

const Op& select_case(const Op& op, const Arg* args) {
  if (op.case_arg < 0) return op;
  const Arg& given = args[op.case_arg];
  const Param& param = op.params[op.case_arg];
  const bool named_default = param.default_value.tag() == Arg::Tag::String;
  if (given.is_none() || (named_default && given.string() == param.default_value.string())) {
    return op;
  }
  for (const Case& option : op.cases) {
    if (option.value == given.string()) return *option.op;
  }
  std::string choices = named_default ? format_text("'{}'", param.default_value.string()) : "None";
  for (const Case& option : op.cases) choices += format_text(", '{}'", option.value);
  fail<ValueError>("expected {} to be one of {}, but got '{}'", param.name, choices,
                   given.string());
}

const Kernel& prepare_call(Call& call) { return prepare(call, nullptr); }

void run_kernel(const Kernel& kernel, Call& call) {
  bool has_work = call.op.runs_when_empty;
  for (size_t i = 0; i < call.op.results.size() && !has_work; ++i) {
    has_work = call.outs[i]->numel() > 0;
  }
  if (has_work) kernel.run(call);
}

void dispatch(const Op& op, Form form, const Arg* args, Tensor* const* outs,
              ResultObserver* observer) {
  if (op.is_decomposition()) {
    return as_call_of(op, form, args, [&] { run_decomposition(op, form, args, outs); });
  }
  if (Recorder* recorder = current_recorder()) [[unlikely]] {
    if (recorder->run(op, form, args, outs, observer)) return;
  }
  as_call_of(op, form, args, [&] {
    if (op.dtype_arg >= 0 && outs[0]->defined()) {
      return run_as_dtype_of_out(op, form, args, outs, observer);
    }
    run(op.case_arg < 0 ? op : select_case(op, args), form, args, outs, observer);
  });
}

void dispatch_view(const Op& op, const Arg* args, Tensor* single, std::vector<Tensor>* list) {
  as_call_of(op, Form::Functional, args, [&] {
    if (op.is_decomposition()) return run_decomposition(op, args, *list);
    device_of_call(op, args, nullptr);
    op.view_rule(args, single, list);
    if (Recorder* recorder = current_recorder()) [[unlikely]] {
      recorder->viewed(op, op.returns_list ? list->data() : single,
                       op.returns_list ? list->size() : 1);
    }
  });
}

std::string form_name(const Op& op, Form form) {
  if (form == Form::InPlace) return in_place_name(op);
  std::string name = op.name;
  return name.insert(std::min(name.find('.'), name.size()), form == Form::Out ? "_out" : "");
}

}  // namespace oploom
