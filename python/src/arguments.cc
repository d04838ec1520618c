#include "python/src/arguments.h"

#include <algorithm>

#include "core/boxed_call.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/func.h"
#include "python/src/numbers.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

template <class T>
bool store(const std::optional<T>& value, Arg& arg) {
  if (value) arg = *value;
  return value.has_value();
}

/// Keywords of PyTorch's that oploom lacks, with their default values.
bool changes_nothing(PyObject* keyword, PyObject* value) {
  const auto is = [&](const char* name) {
    return PyUnicode_CompareWithASCIIString(keyword, name) == 0;
  };
  if (value == Py_False) return is("requires_grad") || is("pin_memory");
  return value == Py_None && (is("generator") || is("layout") || is("memory_format"));
}

bool spells_out_list(const Overload& overload, const PythonCall& call) {
  if (!overload.takes_varargs || call.positional_count < overload.positional.size()) return false;
  const nb::handle first = call.values[overload.positional.size() - 1];
  return !is_list_or_tuple(first) && !first.is_none();
}

}  // namespace

bool Arguments::match(const Overload& overload, const PythonCall& call, Matching matching) {
  converting_ = matching == Matching::Converting;
  makes_view_ = overload.op->is_view() || overload.op->is_decomposition();
  integers_used_ = 0;
  const size_t slots = overload.positional.size();
  const bool spelt_out = spells_out_list(overload, call);
  if (!place(overload, call, spelt_out ? slots : call.positional_count)) return false;

  const ArrayRef<Param> params = overload.op->params;
  for (int i = 0; i < static_cast<int>(params.size()); ++i) {
    if (given_[i] == nullptr) {
      args_[i] = params[i].default_value;
    } else if (spelt_out && i == overload.positional.back()) {
      PyObject* item = nullptr;
      const auto item_at = [&](size_t k) { return nb::handle(item = call.values[slots - 1 + k]); };
      const size_t count = call.positional_count - slots + 1;
      if (params[i].type == ArgType::IntList
              ? !convert_integers(count, item_at, args_[i])
              : !convert_tensors(params[i], count, item_at, args_[i])) {
        return refuse(Mismatch::WrongType, i, item);
      }
    } else if (!convert(params[i], given_[i], args_[i])) {
      return refuse(Mismatch::WrongType, i, given_[i]);
    }
  }
  if (overload.form == Form::InPlace && !args_[0].is_tensor()) {
    return refuse(Mismatch::WrongType, 0, given_[0]);
  }
  return true;
}

/// Gives each value to its parameter. It converts nothing, so a wrong overload imports no array.
bool Arguments::place(const Overload& overload, const PythonCall& call, size_t positional_count) {
  if (positional_count > overload.positional.size()) return refuse(Mismatch::TooMany, 0, nullptr);
  const ArrayRef<Param> params = overload.op->params;
  std::ranges::fill(given_, nullptr);
  out_ = nullptr;
  for (size_t i = 0; i < positional_count; ++i) given_[overload.positional[i]] = call.values[i];

  const Py_ssize_t keyword_count = call.keywords != nullptr ? PyTuple_GET_SIZE(call.keywords) : 0;
  for (Py_ssize_t i = 0; i < keyword_count; ++i) {
    PyObject* keyword = PyTuple_GET_ITEM(call.keywords, i);
    PyObject* value = call.values[call.positional_count + i];
    const int param = overload.find_keyword(keyword);
    if (param == Overload::kUnknown && changes_nothing(keyword, value)) continue;
    if (param == Overload::kUnknown) return refuse(Mismatch::UnknownKeyword, 0, keyword);
    if (param == Overload::kOut) {
      out_ = value == Py_None ? nullptr : value;
    } else if (std::exchange(given_[param], value) != nullptr) {
      return refuse(Mismatch::Repeated, param, nullptr);
    }
  }
  for (int i = 0; i < static_cast<int>(params.size()); ++i) {
    if (given_[i] == nullptr && !params[i].has_default)
      return refuse(Mismatch::Missing, i, nullptr);
  }
  return true;
}

inline bool Arguments::convert(const Param& param, nb::handle value, Arg& arg) {
  if (value.is_none()) {
    // PyTorch spells an empty default as None, as in a pooling's `stride=None`.
    const bool means_default = !param.optional && param.default_value.tag() == Arg::Tag::IntList &&
                               param.default_value.integers().empty();
    arg = means_default ? param.default_value : Arg();
    return param.optional || means_default;
  }
  switch (param.type) {
    case ArgType::Tensor:
      return convert_tensor(param, value, arg);
    case ArgType::TensorList:
      return is_list_or_tuple(value) &&
             convert_tensors(
                 param, length_of(value), [&](size_t i) { return item_of(value, i); }, arg);
    case ArgType::Scalar:
    case ArgType::Float:
      return convert_number(value, arg);
    case ArgType::Int: {
      int64_t integer = 0;
      return convert_integer(value, integer) && store(std::optional(integer), arg);
    }
    case ArgType::IntList:
      if (is_list_or_tuple(value)) {
        return convert_integers(
            length_of(value), [&](size_t i) { return item_of(value, i); }, arg);
      }
      return param.takes_single() && convert_integers(
                                         1, [&](size_t /*i*/) { return value; }, arg);
    case ArgType::FloatList:
    case ArgType::BoolList:
      return convert_number_list(param, value, arg);
    case ArgType::Bool:
      return convert_number(value, arg) && arg.tag() == Arg::Tag::Bool;
    case ArgType::String:
      return PyUnicode_Check(value.ptr()) && store(std::optional(utf8_of(value)), arg);
    case ArgType::ScalarType:
      return store(to_dtype(value), arg);
    case ArgType::Device:
      return store(to_device(value), arg);
  }
  return false;
}

inline bool Arguments::convert_tensor(const Param& param, nb::handle value, Arg& arg) {
  if (is_tensor(value)) {
    // See Note [Tensors with elements never change].
    const Tensor& tensor = tensor_of(value);
    arg = tensor.numel() > 0 ? tensor : tensors_.emplace_front(1, tensor)[0];
    return true;
  }
  if (!converting_) return false;
  if (is_array(value)) {
    arg = tensors_.emplace_front(1, makes_view_ ? as_lasting_tensor(value) : as_tensor(value))[0];
    return true;
  }
  return param.role != Role::None && store(any_number(value), arg);
}

template <class ItemAt>
bool Arguments::convert_tensors(const Param& param, size_t count, const ItemAt& item_at, Arg& arg) {
  std::vector<Tensor>& tensors = tensors_.emplace_front();
  tensors.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    const auto item = item_at(i);
    if (is_tensor(item)) {
      tensors.push_back(tensor_of(item));
    } else if (param.has_holes && item.is_none()) {
      tensors.emplace_back();
    } else if (converting_ && is_array(item)) {
      tensors.push_back(makes_view_ ? as_lasting_tensor(item) : as_tensor(item));
    } else {
      return false;
    }
  }
  arg = tensors;
  return true;
}

bool Arguments::convert_number(nb::handle value, Arg& arg) const {
  if (!converting_) return store(builtin_number(value), arg);
  if (!is_array(value)) return store(any_number(value), arg);
  const Tensor tensor = as_tensor(value);
  return tensor.dim() == 0 && store(std::optional(tensor.item()), arg);
}

bool Arguments::convert_number_list(const Param& param, nb::handle value, Arg& arg) {
  const ArgType type = param.type;
  const bool takes_single = type == ArgType::FloatList && param.length == 1;
  const bool is_list = is_list_or_tuple(value);
  if (!is_list && !takes_single) return false;
  SmallVector<Arg, 8> items(is_list ? length_of(value) : 1, Arg());
  for (size_t i = 0; i < items.size(); ++i) {
    if (!convert_number(is_list ? item_of(value, i) : nb::borrow(value), items[i])) return false;
    if (type == ArgType::BoolList && items[i].tag() != Arg::Tag::Bool) return false;
  }
  arg = number_lists_.add(type, items);
  return true;
}

bool Arguments::convert_integer(nb::handle value, int64_t& integer) const {
  if (!converting_ && !is_int(value)) return false;
  const std::optional<int64_t> found = converting_ ? any_integer(value) : int64_of(value);
  integer = found.value_or(0);
  return found.has_value();
}

template <class ItemAt>
bool Arguments::convert_integers(size_t count, const ItemAt& item_at, Arg& arg) {
  const bool fits = count <= kInlineIntegers - integers_used_;
  int64_t* list = fits ? integers_ + integers_used_ : long_lists_.emplace_front(count).data();
  integers_used_ += fits ? count : 0;
  for (size_t i = 0; i < count; ++i) {
    if (!convert_integer(item_at(i), list[i])) return false;
  }
  arg = IntList(list, count);
  return true;
}

std::string Mismatch::explain(const Overload& overload, const PythonCall& call) const {
  switch (reason) {
    case TooMany:
      return format_text("expected at most {} positional arguments, but got {}",
                         overload.positional.size(), call.positional_count);
    case UnknownKeyword:
      if (utf8_of(checked(PyObject_ASCII(culprit))) == "'requires_grad'") {
        return format_text("there is no argument 'requires_grad': {}", kGradientAdvice);
      }
      return format_text("there is no argument {}", utf8_of(checked(PyObject_ASCII(culprit))));
    case Repeated:
      return format_text("the argument {} is given twice", overload.op->params[param].name);
    case Missing:
      return format_text("the argument {} is missing", overload.op->params[param].name);
    default:
      return format_text("expected {} to be {}, but got {}", overload.op->params[param].name,
                         type_name(overload.op->params[param]), describe_type(culprit));
  }
}

}  // namespace oploom::python
