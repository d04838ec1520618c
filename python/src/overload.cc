#include "python/src/overload.h"

#include <utility>

namespace oploom::python {
namespace {

/// The other spellings that PyTorch takes.
constexpr std::pair<std::string_view, const char*> kAliases[] = {
    {"self", "input"}, {"dim", "axis"}, {"keepdim", "keepdims"}};

/// Never released: the interpreter keeps nearly all of these names anyway.
PyObject* intern(const char* name) {
  return checked(PyUnicode_InternFromString(name)).release().ptr();
}

}  // namespace

Overload::Overload(const Op& called, Form called_form, bool is_method)
    : op(&called), form(called_form) {
  const auto count = static_cast<uint8_t>(op->params.size());
  size_t others = 0;
  for (uint8_t i = 0; i < count; ++i) {
    const Param& param = op->params[i];
    keywords_.push_back({intern(param.name), i});
    if (param.keyword_only) continue;
    const bool is_self = std::string_view(param.name) == "self";
    positional.insert(is_method && is_self ? 0 : positional.size(), i);
    others += is_self ? 0 : 1;
  }
  if (op->has_out && form == Form::Functional && !is_method) {
    keywords_.push_back({intern("out"), kOut});
  }
  for (uint8_t i = 0; i < count; ++i) {
    for (const auto& [name, alias] : kAliases) {
      if (name == op->params[i].name) keywords_.push_back({intern(alias), i});
    }
  }
  const Param* only = others == 1 ? &op->params[positional.back()] : nullptr;
  takes_varargs = op->varargs || (only && only->type == ArgType::IntList && !only->optional);
}

int Overload::find_keyword(PyObject* keyword) const {
  for (const Keyword& known : keywords_) {
    if (known.interned == keyword) return known.param;
  }
  // Keywords in source code are interned; only those built at run time get this far.
  if (PyUnicode_CHECK_INTERNED(keyword) != 0) return kUnknown;
  for (const Keyword& known : keywords_) {
    if (PyUnicode_Compare(known.interned, keyword) == 0) return known.param;
  }
  return kUnknown;
}

}  // namespace oploom::python
