#include "runtime/graph/backward_op.h"

#include <algorithm>
#include <map>
#include <mutex>

#include "core/backend.h"
#include "core/boxed_call.h"
#include "core/dispatch.h"
#include "core/tensor_layout.h"
#include "core/workspace.h"
#include "oploom/func.h"

namespace oploom::runtime {
namespace {

constexpr size_t kOwnArguments = 2;
constexpr std::array<Result, 1> kOneResult{};

struct BackwardOp : Op {
  const Op* forward = nullptr;
  std::string own_name;
  std::string own_signature;
  std::string own_sizes;
  std::vector<Param> own_params;
};

/// Calls `visit(tensor, is_wanted, param)` for each tensor among the forward op's arguments.
template <class Visit>
void for_each_input(const Call& call, const Visit& visit) {
  const Op& op = *static_cast<const BackwardOp&>(call.op).forward;
  for_each_tensor(op, call.args + kOwnArguments, [&](const Tensor& tensor, const Param& param) {
    const bool is_wanted = (call.args[1].integer() >> (&param - op.params.data()) & 1) != 0;
    visit(tensor, is_wanted && tensor.defined(), param);
  });
}

void shape_rule(Call& call) {
  int64_t count = 0;
  ScalarType dtype = kFloat32;
  for_each_input(call, [&](const Tensor& tensor, bool is_wanted, const Param& /*param*/) {
    if (is_wanted) count = checked_numel(count + tensor.numel());
    if (is_wanted && tensor.dtype() == kFloat64) dtype = kFloat64;
  });
  call.specs[0] = {{count}, dtype};
}

/// Runs the forward op with `leaves` in place of its wanted floats.
std::vector<Tensor> run_forward(const Call& call, const std::vector<Tensor>& leaves) {
  const Op& op = *static_cast<const BackwardOp&>(call.op).forward;
  std::vector<Tensor> tensors;
  auto leaf = leaves.begin();
  for_each_input(call, [&](const Tensor& tensor, bool is_wanted, const Param& param) {
    tensors.push_back(is_wanted && is_floating(tensor.dtype()) ? *leaf++ : tensor);
    if (!param.written) return;
    const Tensor copy = allocate_tensor(tensor.sizes(), tensor.dtype(), tensor.device());
    copy_elements(copy, std::exchange(tensors.back(), copy));
  });
  std::vector<Arg> args(call.args + kOwnArguments, call.args + call.op.params.size());
  const Tensor* next = tensors.data();
  for (Arg& arg : args) {
    if (arg.is_tensor()) arg = *next++;
    if (arg.tag() != Arg::Tag::TensorList) continue;
    arg = TensorList(next, arg.tensors().size());
    next += arg.tensors().size();
  }
  return run_boxed(op, Form::Functional, args.data());
}

void run_backward(Call& call) {
  // A tape tells memory apart by its record, and a workspace hands one out again.
  const WorkspaceScope unshared(nullptr);
  std::vector<Tensor> primals;
  for_each_input(call, [&](const Tensor& tensor, bool is_wanted, const Param& /*param*/) {
    if (is_wanted && is_floating(tensor.dtype())) primals.push_back(tensor);
  });
  const func::detail::Recording recording(
      [&](const std::vector<Tensor>& leaves) { return run_forward(call, leaves); }, primals, false);
  const std::vector<Tensor> gradients = recording.pull(call.args[0].tensors());
  auto gradient = gradients.begin();
  int64_t offset = 0;
  for_each_input(call, [&](const Tensor& tensor, bool is_wanted, const Param& /*param*/) {
    if (!is_wanted) return;
    const Tensor part = reshaped(*call.outs[0], tensor.sizes(), offset);
    is_floating(tensor.dtype()) ? copy_elements(part, *gradient++) : fill_elements(part, 0);
    offset += tensor.numel();
  });
}

std::unique_ptr<BackwardOp> make_backward_op(const Op& op) {
  if (!can_be_traced(op) || op.random || op.params.size() + kOwnArguments > kMaxArguments) {
    fail<NotImplementedError>("{} has no gradient here; give its entry 'derivatives'", op.name);
  }
  auto made = std::make_unique<BackwardOp>();
  made->forward = &op;
  made->own_name = std::string(kBackwardPrefix) + op.name;
  // By depth, since a backward op has a backward op too.
  constexpr const char* kNames[][kOwnArguments] = {
      {"gradients", "wanted"},   {"gradients2", "wanted2"}, {"gradients3", "wanted3"},
      {"gradients4", "wanted4"}, {"gradients5", "wanted5"}, {"gradients6", "wanted6"},
      {"gradients7", "wanted7"}, {"gradients8", "wanted8"}};
  const auto& [gradients, wanted] = kNames[op.params.size() / kOwnArguments];
  made->own_params = {{.name = gradients, .type = ArgType::TensorList, .has_holes = true},
                      {.name = wanted, .type = ArgType::Int}};
  std::string declared = format_text("Tensor?[] {}, int {}", gradients, wanted);
  std::string counts;
  for (Param param : op.params) {
    declared += format_text(", {} {}", type_name(param), param.name);
    if (param.type == ArgType::Tensor || param.type == ArgType::TensorList) {
      counts += format_text(param.type == ArgType::Tensor ? "[{}], " : "{}, ", param.name);
    } else {
      counts += "[], ";
    }
    param.keyword_only = param.written = param.has_default = false;
    made->own_params.push_back(param);
  }
  made->own_signature = format_text("{}({}) -> Tensor", made->own_name, declared);
  made->own_sizes = format_text(
      "(sum(math.prod(x.shape) for i, each in enumerate([{}]) if {} >> i & 1 for x in each "
      "if x is not None),)",
      counts, wanted);
  made->name = made->own_name.c_str();
  made->signature = made->own_signature.c_str();
  made->sizes = made->own_sizes.c_str();
  made->kind = "composite";
  made->params = made->own_params;
  made->results = kOneResult;
  made->has_out = made->any_device = true;
  made->mixed_devices = op.mixed_devices;
  made->shape_rule = shape_rule;
  made->cpu.run = run_backward;
  return made;
}

}  // namespace

const Op& backward_op_of(const Op& op) {
  static std::mutex mutex;
  // Never freed, as the ops of the table are not.
  static auto& made = *new std::map<const Op*, std::unique_ptr<BackwardOp>>;
  const std::lock_guard lock(mutex);
  std::unique_ptr<BackwardOp>& found = made[&op];
  if (found == nullptr) found = make_backward_op(op);
  return *found;
}

const Op& find_backward_op(std::string_view name) {
  size_t depth = 0;
  for (; name.starts_with(kBackwardPrefix); ++depth) name.remove_prefix(kBackwardPrefix.size());
  const Op* op = find_op(name).op;
  while (depth-- > 0) op = &backward_op_of(*op);
  return *op;
}

}  // namespace oploom::runtime
