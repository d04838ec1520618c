// Runs a segment on placeholders: views and sizes are settled here, once, and every other
// instruction becomes a step with its results' layouts known.

#include <algorithm>
#include <unordered_map>

#include "core/channels_last.h"
#include "core/dispatch.h"
#include "core/overlap.h"
#include "core/tensor_layout.h"
#include "runtime/plan/plan.h"
#include "runtime/plan/rewrite_guard.h"

namespace oploom::runtime {
namespace {

// Far beyond any machine, and low enough that sums of sizes cannot overflow.
constexpr int64_t kMostPlannedBytes = int64_t{1} << 56;

class ShapePass {
 public:
  ShapePass(const Program& program, const Frame& frame, Plan& plan)
      : program_(program), frame_(frame), plan_(plan) {}

  void run(int64_t begin) {
    // The first plan checks every input, used or not, so all are part of its key.
    for (ValueId value = 0; begin == 0 && program_.is_input(value); ++value) import_value(value);
    for (plan_.end = begin; plan_.end < std::ssize(program_.instructions) && !waits_for_data();) {
      add_or_originals(program_.instructions[plan_.end++]);
    }
    plan_.is_last = !waits_for_data();
    plan_.is_last ? add_outputs() : add_exports(begin);
    for (Buffer& buffer : plan_.buffers) {
      if (buffer.place == Buffer::Place::Arena) {
        plan_.intermediate_bytes += round_up(buffer.bytes, kArenaAlignment);
      } else {
        plan_.outside_arena.push_back(&buffer);
      }
    }
  }

 private:
  bool waits_for_data() const { return !plan_.steps.empty() && plan_.steps.back().writes.empty(); }

  const Value& value_of(ValueId value) {
    if (program_.is_constant[value]) return program_.constants[value];
    if (const auto found = values_.find(value); found != values_.end()) return found->second;
    const Instruction* list_maker = program_.list_makers[value];
    list_maker != nullptr ? add(*list_maker) : import_value(value);
    return values_.at(value);
  }

  Buffer& add_buffer(const Tensor& placeholder) {
    const detail::StorageRef& storage = TensorAccess::storage(placeholder);
    Buffer& buffer = plan_.buffers.emplace_back();
    buffer.bytes = static_cast<int64_t>(storage->bytes);
    buffer.device = placeholder.device();
    if (buffer.bytes > kMostPlannedBytes - planned_bytes_) {
      fail<OutOfMemoryError>("a result of shape {} is too large", placeholder.sizes());
    }
    planned_bytes_ += buffer.bytes;
    if (buffer.device != program_.device) buffer.place = Buffer::Place::Own;
    buffers_[storage.get()] = {&buffer, storage};
    return buffer;
  }

  Buffer* buffer_of(const Tensor& tensor) const {
    const auto found = buffers_.find(TensorAccess::storage(tensor).get());
    return found != buffers_.end() ? found->second.first : nullptr;
  }

  /// Notes that `tensor` must point into its buffer, and is needed until `time`.
  Buffer* use(Tensor& tensor, int64_t time) {
    Buffer* buffer = buffer_of(tensor);
    if (buffer == nullptr) return nullptr;
    buffer->users.push_back({&tensor, offset_in_buffer(tensor)});
    buffer->dies = time;
    return buffer;
  }

  void import_value(ValueId value) {
    const Slot& slot = frame_[value];
    const Tensor* view = slot.value.tensor();
    plan_.imports.push_back(value);
    if (slot.base == kNoValue) {
      if (view != nullptr) plan_.imported_constants.push_back(*view);
      values_[value] = slot.value;
      return;
    }
    Tensor tensor = import_base(slot);
    if (view != nullptr) {
      detail::StorageRef storage = TensorAccess::storage(tensor);
      std::byte* data = storage->data + (view->data_ptr() - TensorAccess::storage(*view)->data);
      tensor = *view;
      TensorAccess::rebind(tensor, std::move(storage), data);
    }
    values_[value] = Value(std::move(tensor));
  }

  const Tensor& import_base(const Slot& slot) {
    Tensor& placeholder = imported_bases_[slot.base];
    if (placeholder.defined()) return placeholder;
    placeholder = placeholder_for(slot.memory);
    Buffer& buffer = add_buffer(placeholder);
    buffer.place = Buffer::Place::Imported;
    buffer.base = slot.base;
    buffer.memory = &slot.memory;
    buffer.first_element = offset_in_buffer(placeholder);
    return placeholder;
  }

  int64_t now() const { return std::ssize(plan_.steps) - 1; }

  Step& add_step(const Instruction& instruction, Step::Action action, CallArguments arguments) {
    Step& step = plan_.steps.emplace_back();
    step.action = action;
    step.instruction = &instruction;
    step.arguments = std::move(arguments);
    step.group_begin = now();
    step.group_end = now() + 1;
    // An op that reads only a tensor's layout does not keep its memory alive.
    SmallVector<bool, 8> is_read(step.arguments.tensors.size(), true);
    if (action == Step::Action::Kernel) {
      for_each_tensor(*instruction.op, step.arguments.args(),
                      [&](const Tensor& tensor, const Param& param) {
                        is_read[&tensor - step.arguments.tensors.data()] = !param.layout_only;
                      });
    }
    for (size_t i = 0; i < is_read.size(); ++i) {
      step.reads.push_back(is_read[i] ? use(step.arguments.tensors[i], now()) : nullptr);
    }
    return step;
  }

  Step& add_step_on(const Tensor& tensor, const Instruction& instruction, Step::Action action) {
    CallArguments arguments;
    arguments.tensors = {tensor};
    return add_step(instruction, action, std::move(arguments));
  }

  void add_buffers_for_outs(Step& step) {
    for (size_t i = 0; i < step.outs.size(); ++i) {
      Buffer& buffer = add_buffer(step.outs[i]);
      buffer.born = now();
      buffer.base = step.instruction->results[i];
      buffer.memory = &step.outs[i];
      step.writes.push_back(use(step.outs[i], now()));
    }
  }

  void add_or_originals(const Instruction& instruction) {
    if (instruction.replaced == nullptr) {
      return program_.on_behalf_of(instruction, [&] { add(instruction); });
    }
    const auto source = [this](ValueId value) -> const Value& { return value_of(value); };
    if (const auto args = guard_rewrite(instruction, program_.device, source)) {
      return program_.on_behalf_of(instruction, [&] { add_call(instruction, *args); });
    }
    for (const Instruction& original : instruction.replaced->originals) add_or_originals(original);
  }

  void add(const Instruction& instruction) {
    const Value::List args =
        argument_values(instruction, [&](ValueId id) -> const Value& { return value_of(id); });
    if (instruction.is_native()) return add_native(instruction, args);
    if (instruction.op != nullptr && is_identity(*instruction.op, args)) {
      values_[instruction.results[0]] = args[0];
      return;
    }
    if (instruction.op != nullptr) return add_call(instruction, args);
    if (args[0].tensor() == nullptr) {
      fail<TypeError>("expected a tensor, but got {}", args[0].description());
    }
    add_step_on(*args[0].tensor(), instruction, Step::Action::ReadElement);
  }

  void add_native(const Instruction& instruction, const Value::List& args) {
    Value::List results = evaluate_eagerly(instruction, args, program_.device);
    if (instruction.op != nullptr && instruction.op->may_copy) {
      const Tensor& result = *results[0].tensor();
      if (TensorAccess::storage(result)->placeholder && buffer_of(result) == nullptr) {
        const Tensor& source = *args[0].tensor();
        Step& step = add_step_on(source, instruction, Step::Action::Copy);
        step.outs = {reshaped(result, source.sizes())};
        add_buffers_for_outs(step);
      }
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      values_[instruction.results[i]] = std::move(results[i]);
    }
  }

  void add_call(const Instruction& instruction, const Value::List& args) {
    const size_t count = instruction.results.size();
    Step& step = add_step(instruction, Step::Action::Kernel,
                          CallArguments(*instruction.op, args, program_.device));
    const Arg* bound = step.arguments.args();
    Call& call = step.call.emplace(select_case(*instruction.op, bound), bound);
    if (instruction.packed.defined()) call.packed = &instruction.packed;
    step.kernel = &prepare_call(call);
    step.outs.resize(count);
    for (size_t i = 0; i < count; ++i) call.outs[i] = &step.outs[i];
    if (program_.falls_back(instruction) || call.is_dynamic()) {
      // Only a decomposition's kernel makes sure that it returns no view of an argument.
      const bool falls_back = program_.falls_back(instruction) && !call.op.is_decomposition();
      step.action = falls_back ? Step::Action::Fallback : Step::Action::Dynamic;
      return;
    }
    if (updates_state(step)) {
      step.outs[0] = step.arguments.tensors[0];
      values_[instruction.results[0]] = Value(step.outs[0]);
      return step.writes.push_back(use(step.outs[0], now()));
    }
    if (instruction.may_change_layout && program_.changes_layouts) {
      call.specs[0].channels_last |=
          call.op.channels_last || is_channels_last(step.arguments.tensors[0]);
    }
    for (size_t i = 0; i < count; ++i) {
      step.outs[i] = placeholder_result(call, i);
      values_[instruction.results[i]] = Value(step.outs[i]);
    }
    add_buffers_for_outs(step);
  }

  /// The result must lie as a fresh one would, since later views may depend on that.
  bool updates_state(const Step& step) const {
    const Buffer* target = step.instruction->updates != nullptr ? step.reads[0] : nullptr;
    return target != nullptr && target->place == Buffer::Place::Imported &&
           program_.is_state(target->base) && step.arguments.tensors[0].is_contiguous();
  }

  void add_next_state() {
    const Graph& graph = *program_.graph;
    plan_.next_state.resize(graph.state.size());
    for (size_t i = 0; i < graph.state.size(); ++i) {
      const Value& value = value_of(program_.outputs[graph.outputs.size() + i]);
      const StateVariable& variable = graph.state[i];
      const Tensor* next = value.tensor();
      if (next == nullptr || next->dtype() != variable.first.dtype() ||
          next->sizes() != variable.first.sizes()) {
        fail<ValueError>("expected the next value of the state {} to be {}{}, but it is {}",
                         variable.public_name(), variable.first.dtype(), variable.first.sizes(),
                         next != nullptr ? format_text("{}{}", next->dtype(), next->sizes())
                                         : value.description());
      }
      plan_.next_state[i].tensor = *next;
      plan_.next_state[i].buffer = use(plan_.next_state[i].tensor, now() + 1);
    }
  }

  void add_exports(int64_t begin) {
    const auto is_used_later = [&](ValueId id) { return program_.last_uses[id] >= plan_.end; };
    for (int64_t position = begin; position + 1 < plan_.end; ++position) {
      const Instruction& instruction = program_.instructions[position];
      for (const ValueId id : instruction.results) {
        if (is_used_later(id) && !instruction.makes_list()) export_planned_value(id);
      }
    }
    Step& last = plan_.steps.back();
    for (size_t i = 0; i < last.outs.size(); ++i) {
      const ValueId id = last.instruction->results[i];
      if (is_used_later(id)) plan_.exports.push_back({id, {}, id, &last.outs[i]});
    }
  }

  void export_planned_value(ValueId id) {
    const Value& value = values_.at(id);
    Buffer* buffer = value.tensor() != nullptr ? buffer_of(*value.tensor()) : nullptr;
    if (buffer == nullptr) return plan_.exports.push_back({id, value});
    if (buffer->place == Buffer::Place::Arena) buffer->place = Buffer::Place::Own;
    plan_.exports.push_back({id, value, buffer->base, buffer->memory});
  }

  /// An output that is all of a result takes its buffer over. The others are copied at the end.
  void add_outputs() {
    add_next_state();
    plan_.outputs.resize(program_.graph->outputs.size());
    for (size_t i = 0; i < plan_.outputs.size(); ++i) {
      const Value& value = value_of(program_.outputs[i]);
      if (value.tensor() == nullptr) {
        fail<TypeError>("expected the output {} to be a tensor, but it is {}",
                        program_.graph->outputs[i].name, value.description());
      }
      Tensor& tensor = plan_.outputs[i].tensor = *value.tensor();
      Buffer* buffer = plan_.outputs[i].buffer = use(tensor, now() + 1);
      if (buffer == nullptr || buffer->output >= 0) continue;
      const bool imported = buffer->place == Buffer::Place::Imported;
      if (imported && program_.is_input(buffer->base)) continue;
      if (tensor.numel() * item_size(tensor.dtype()) != buffer->bytes) continue;
      if (!tensor.is_contiguous() && (program_.changes_layouts || overlaps_itself(tensor)))
        continue;
      buffer->output = static_cast<int>(i);
      if (!imported) buffer->place = Buffer::Place::Own;
    }
  }

  const Program& program_;
  const Frame& frame_;
  Plan& plan_;
  std::pmr::monotonic_buffer_resource memory_;
  std::pmr::unordered_map<ValueId, Value> values_{&memory_};
  std::unordered_map<ValueId, Tensor> imported_bases_;
  /// The reference keeps another placeholder from getting the same address.
  std::pmr::unordered_map<const detail::Storage*, std::pair<Buffer*, detail::StorageRef>> buffers_{
      &memory_};
  int64_t planned_bytes_ = 0;
};

}  // namespace

bool same_layout(const Tensor& a, const Tensor& b) {
  if (a.sizes() != b.sizes()) return false;
  for (int64_t d = 0; d < a.dim(); ++d) {
    if (a.sizes()[d] > 1 && a.strides()[d] != b.strides()[d]) return false;
  }
  return true;
}

int64_t offset_in_buffer(const Tensor& placeholder) {
  return placeholder.numel() > 0 ? placeholder.data_ptr() - TensorAccess::storage(placeholder)->data
                                 : 0;
}

Tensor placeholder_result(const Call& call, size_t index) {
  const TensorSpec& spec = call.specs[index];
  Tensor result = placeholder_tensor(spec.allocated_sizes(), spec.dtype,
                                     spec.device.value_or(call.device), spec.like);
  apply_memory_format(spec, result);
  return result;
}

void infer_steps(const Program& program, int64_t begin, const Frame& frame, Plan& plan) {
  ShapePass(program, frame, plan).run(begin);
}

}  // namespace oploom::runtime
