#include "core/boxed_call.h"

#include <algorithm>

#include "core/dispatch.h"
#include "core/packs.h"
#include "core/selection.h"

namespace oploom {
namespace {

using Tag = Arg::Tag;

/// The ops of the namespace that `name` has.
ArrayRef<const Op*> table_for(std::string_view name) {
  const std::string_view space = namespace_of(name);
  if (space.empty()) return builtin_ops();
  if (const OpPack* pack = find_pack(space)) return pack->ops;
  fail<NotImplementedError>("there is no op '{}'; no pack with the namespace '{}' is loaded", name,
                            space);
}

const Op* find_exactly(ArrayRef<const Op*> ops, std::string_view name) {
  const auto name_of = [](const Op* op) { return std::string_view(op->name); };
  const auto* found = std::ranges::lower_bound(ops.begin(), ops.end(), name, {}, name_of);
  return found != ops.end() && name_of(*found) == name ? *found : nullptr;
}

/// The run of ops that have this name before their overload. A dot sorts before any letter.
ArrayRef<const Op*> overloads_of(ArrayRef<const Op*> ops, std::string_view base) {
  const auto found = std::ranges::equal_range(ops.begin(), ops.end(), base, {}, [](const Op* op) {
    const std::string_view name = op->name;
    return name.substr(0, name.find('.'));
  });
  return {found.begin(), found.size()};
}

OpForm find_declared(std::string_view name) {
  const ArrayRef<const Op*> ops = table_for(name);
  std::string_view base = name.substr(0, name.find('.'));
  const std::string_view wanted = name.substr(base.size()) == ".default" ? base : name;
  if (const Op* op = find_exactly(ops, wanted)) return {op, Form::Functional};

  for (const InPlaceName& each : builtin_in_place_names()) {
    if (each.op->has_inplace && wanted == each.name) return {each.op, Form::InPlace};
  }
  const bool in_place = base.ends_with('_');
  if (in_place) base.remove_suffix(1);
  std::string overloads;
  for (const Op* op : overloads_of(ops, base)) {
    if (in_place && !op->has_inplace) continue;
    const std::string spelt = in_place ? in_place_name(*op) : op->name;
    if (spelt == wanted) return {op, Form::InPlace};
    overloads.append(overloads.empty() ? "; the overloads are " : ", ").append(spelt);
  }
  for (const Op* op : overloads_of(ops, base)) {
    if (in_place_name(*op) != wanted) continue;
    fail<NotImplementedError>("{} has no in-place form{}", op->name, overloads);
  }
  fail<NotImplementedError>("there is no op '{}'{}", name, overloads);
}

const char* tag_name(Tag tag) {
  constexpr const char* kNames[] = {"None",  "bool", "int",        "float",  "Tensor",  "Tensor[]",
                                    "int[]", "str",  "ScalarType", "Device", "float[]", "bool[]"};
  return kNames[static_cast<int>(tag)];
}

/// Checks the arguments, and completes them with defaults.
std::array<Arg, kMaxArguments> bind(const Op& op, Form form, ArrayRef<Arg> given) {
  if (given.size() > op.params.size()) {
    fail<TypeError>("{}: expected at most {} arguments, but got {}", form_name(op, form),
                    op.params.size(), given.size());
  }
  std::array<Arg, kMaxArguments> args;
  for (size_t i = 0; i < op.params.size(); ++i) {
    const Param& param = op.params[i];
    if (i >= given.size() && !param.has_default) {
      fail<TypeError>("{}: the argument {} is missing", form_name(op, form), param.name);
    }
    args[i] = i < given.size() ? given[i] : param.default_value;
    const bool written = form == Form::InPlace && i == 0;
    if (written ? !args[i].is_tensor() : !accepts(param, args[i])) {
      fail<TypeError>("{}: expected {} to be {}, but got {}", form_name(op, form), param.name,
                      type_name(param), tag_name(args[i].tag()));
    }
  }
  return args;
}

void dispatch_into(const Op& op, Form form, const Arg* args, std::vector<Tensor>& tensors) {
  Tensor* outs[kMaxResults] = {};
  for (size_t i = 0; i < tensors.size(); ++i) outs[i] = &tensors[i];
  dispatch(op, form, args, outs);
}

}  // namespace

OpForm find_op(std::string_view name) {
  const OpForm found = find_declared(name);
  check_selected(*found.op);
  return found;
}

bool accepts(const Param& param, const Arg& arg) {
  const Tag tag = arg.tag();
  if (tag == Tag::None) return param.optional;
  switch (param.type) {
    case ArgType::Tensor:
      return tag == Tag::Tensor || (arg.is_number() && param.role != Role::None);
    case ArgType::TensorList:
      return tag == Tag::TensorList;
    case ArgType::Scalar:
    case ArgType::Float:
      return arg.is_number();
    case ArgType::Int:
      return tag == Tag::Int;
    case ArgType::IntList:
      return tag == Tag::IntList || (tag == Tag::Int && param.takes_single());
    case ArgType::Bool:
      return tag == Tag::Bool;
    case ArgType::String:
      return tag == Tag::String;
    case ArgType::ScalarType:
      return tag == Tag::ScalarType;
    case ArgType::Device:
      return tag == Tag::Device;
    case ArgType::FloatList:
      return tag == Tag::FloatList;
    case ArgType::BoolList:
      return tag == Tag::BoolList;
  }
  return false;
}

std::string type_name(const Param& param) {
  if (param.has_holes) return "Tensor?[]";
  constexpr const char* kNames[] = {"Tensor",     "Tensor[]", "Scalar",  "int",
                                    "int[]",      "float",    "bool",    "str",
                                    "ScalarType", "Device",   "float[]", "bool[]"};
  return std::string(kNames[static_cast<int>(param.type)]) + (param.optional ? "?" : "");
}

std::vector<Tensor> run_boxed(const Op& op, Form form, const Arg* args) {
  std::vector<Tensor> results(op.returns_list ? 0 : op.results.size());
  if (op.is_view() || op.returns_list) {
    dispatch_view(op, args, results.data(), &results);
  } else {
    if (form == Form::InPlace) results[0] = args[0].tensor();
    dispatch_into(op, form, args, results);
  }
  return results;
}

std::vector<Tensor> call(std::string_view name, ArrayRef<Arg> args) {
  const auto [op, form] = find_op(name);
  return run_boxed(*op, form, bind(*op, form, args).data());
}

void call_out(std::string_view name, std::vector<Tensor>& outs, ArrayRef<Arg> args) {
  const auto [op, form] = find_op(name);
  if (!op->has_out || form == Form::InPlace) fail<NotImplementedError>("{} has no out form", name);
  if (outs.size() != op->results.size()) {
    fail<TypeError>("{}: expected {} out tensors, but got {}", form_name(*op, Form::Out),
                    op->results.size(), outs.size());
  }
  dispatch_into(*op, Form::Out, bind(*op, Form::Out, args).data(), outs);
}

std::vector<std::string> op_signatures() {
  std::vector<std::string> signatures;
  for (const Op* op : builtin_ops()) {
    if (!is_left_out(*op)) signatures.emplace_back(op->signature);
  }
  for (const std::string& name : pack_names()) {
    for (const Op* op : find_pack(name)->ops) signatures.emplace_back(op->signature);
  }
  return signatures;
}

}  // namespace oploom
