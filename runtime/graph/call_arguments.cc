#include "runtime/graph/call_arguments.h"

#include "core/boxed_call.h"
#include "core/dispatch.h"

namespace oploom::runtime {
namespace {

Value::List call_op(const Op& op, const Value::List& values, Device device) {
  const CallArguments arguments(op, values, device);
  std::vector<Tensor> results(op.returns_list ? 0 : op.results.size());
  if (op.is_view()) {
    op.view_rule(arguments.args(), results.data(), &results);
  } else {
    Tensor* outs[kMaxResults] = {};
    for (size_t i = 0; i < results.size(); ++i) outs[i] = &results[i];
    dispatch(op, Form::Functional, arguments.args(), outs);
  }
  Value::List made = as_values(std::move(results));
  if (op.returns_list) return {Value(std::move(made))};
  return made;
}

}  // namespace

CallArguments::CallArguments(const Op& op, const Value::List& values, Device device,
                             unsigned wanted)
    : args_(values.size()) {
  size_t most_tensors = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const bool is_list = op.params[i].type == ArgType::TensorList && values[i].list() != nullptr;
    most_tensors += is_list ? values[i].list()->size() : values[i].tensor() != nullptr ? 1 : 0;
  }
  tensors.reserve(most_tensors);
  for (size_t i = 0; i < values.size(); ++i) {
    if ((wanted >> i & 1) != 0) args_[i] = bind(op.params[i], values[i]);
  }
  if (op.device_arg >= 0 && tensors.empty() && args_[op.device_arg].is_none()) {
    args_[op.device_arg] = device;
  }
}

Arg CallArguments::bind(const Param& param, const Value& value) {
  const auto refuse = [&](const char* within, const Value& got) {
    fail<TypeError>("expected {} to be {}, but got {}{}", param.name, type_name(param), within,
                    got.description());
  };
  if (value.list() == nullptr) {
    const Arg arg =
        value.tensor() != nullptr ? Arg(tensors.emplace_back(*value.tensor())) : *value.plain();
    if (!accepts(param, arg)) refuse("", value);
    return arg;
  }
  const Value::List& items = *value.list();
  const std::optional<ArgType> type = item_type(param.type);
  if (!type) refuse("", value);
  if (type != ArgType::Tensor) {
    SmallVector<Arg, 8> numbers;
    for (const Value& item : items) {
      if (!item.is_number() || !accepts({"", *type}, *item.plain())) refuse("a list with ", item);
      numbers.push_back(*item.plain());
    }
    return numbers_.add(param.type, numbers);
  }
  for (const Value& item : items) {
    const bool hole = param.has_holes && item.is_none();
    if (item.tensor() == nullptr && !hole) refuse("a list with ", item);
    tensors.push_back(hole ? Tensor() : *item.tensor());
  }
  return TensorList(tensors.data() + tensors.size() - items.size(), items.size());
}

bool is_identity(const Op& op, const Value::List& args) {
  if (!op.same_size_is_identity || args[0].tensor() == nullptr || args[1].list() == nullptr)
    return false;
  const auto is_same = [](int64_t size, const Value& given) {
    return given.is_number() && given.plain()->tag() == Arg::Tag::Int &&
           given.plain()->integer() == size;
  };
  const Tensor& tensor = *args[0].tensor();
  return contains(op.dtypes, tensor.dtype()) &&
         std::ranges::equal(tensor.sizes(), *args[1].list(), is_same);
}

Value::List evaluate_eagerly(const Instruction& instruction, const Value::List& args,
                             Device device) {
  Value::List results = instruction.op != nullptr
                            ? call_op(*instruction.op, args, device)
                            : Value::List{evaluate(*instruction.native, args)};
  if (!instruction.unpacks) return results;
  const Value::List& items = *results[0].list();
  if (items.size() != instruction.results.size()) {
    fail<ValueError>("it has {} results, but {} are named", items.size(),
                     instruction.results.size());
  }
  return items;
}

}  // namespace oploom::runtime
