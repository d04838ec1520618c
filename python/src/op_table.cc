// Makes the callables for a table of ops. The package decides where they go.

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <map>

#include "core/packs.h"
#include "python/src/bindings.h"
#include "python/src/op_function.h"
#include "python/src/sequences.h"

namespace oploom::python {
namespace {

using namespace nb::literals;

class OpTable {
 public:
  explicit OpTable(ArrayRef<const Op*> ops) {
    for (const Op* op : ops) {
      const std::string_view space = namespace_of(op->name);
      const std::string name(base_name(*op).substr(space.empty() ? 0 : space.size() + 2));
      if (!space.empty()) prefix_ = format_text("{}.", space);
      groups_[name].ops.push_back(op);
      if (!op->has_inplace) continue;
      const std::string full = in_place_name(*op).substr(space.empty() ? 0 : space.size() + 2);
      Group& in_place = groups_[full.substr(0, full.find('.'))];
      in_place.ops.push_back(op);
      in_place.form = Form::InPlace;
    }
    // An array with no dims converts to a number too, but must promote as the tensor that it is.
    for (auto& [name, group] : groups_) {
      std::ranges::stable_sort(group.ops, std::greater(), [](const Op* op) {
        return std::ranges::count(op->params, ArgType::Tensor, &Param::type);
      });
    }
  }

  nb::list names() const {
    nb::list names;
    for (const auto& [name, group] : groups_) names.append(name);
    return names;
  }

  nb::dict functions() const {
    nb::dict functions;
    for (const auto& [name, group] : groups_) {
      if (group.form == Form::Functional) functions[name.c_str()] = function(name, name);
    }
    return functions;
  }

  nb::dict methods() const {
    nb::dict methods;
    for (const auto& [name, group] : groups_) {
      std::vector<Overload> overloads;
      for (const Op* op : group.ops) {
        if (op->has_method) overloads.emplace_back(*op, group.form, true);
      }
      if (overloads.empty()) continue;
      methods[name.c_str()] =
          make_op_function("Tensor." + name, Style::Method, std::move(overloads));
    }
    return methods;
  }

  nb::object function(const std::string& name, std::string path) const {
    return all_overloads(name, std::move(path), Style::Function);
  }

  nb::object special_method(const std::string& name, std::string path, bool reflected) const {
    return all_overloads(name, std::move(path), reflected ? Style::Reflected : Style::Operator);
  }

  nb::dict overloads(const std::string& name) const {
    const Group& group = find(name);
    nb::dict overloads;
    for (const Op* op : group.ops) {
      const std::string full = group.form == Form::InPlace ? in_place_name(*op) : op->name;
      const size_t dot = full.find('.');
      const std::string overload = dot != std::string::npos ? full.substr(dot + 1) : "default";
      overloads[overload.c_str()] =
          make_op_function(format_text("ops.{}{}.{}", prefix_, name, overload), Style::Function,
                           {Overload(*op, group.form, false)});
    }
    return overloads;
  }

  nb::dict result_names() const {
    nb::dict names;
    for (const auto& [name, group] : groups_) {
      for (const Op* op : group.ops) {
        names[op->name] =
            tuple_of(op->results.size(), [&](size_t i) { return nb::str(op->results[i].name); });
      }
    }
    return names;
  }

 private:
  /// The overloads that one Python name stands for.
  struct Group {
    std::vector<const Op*> ops;
    Form form = Form::Functional;
  };

  const Group& find(const std::string& name) const {
    const auto found = groups_.find(name);
    if (found == groups_.end()) fail<NotImplementedError>("there is no op '{}'", name);
    return found->second;
  }

  nb::object all_overloads(const std::string& name, std::string path, Style style) const {
    const Group& group = find(name);
    std::vector<Overload> overloads;
    overloads.reserve(group.ops.size());
    for (const Op* op : group.ops) overloads.emplace_back(*op, group.form, false);
    return make_op_function(std::move(path), style, std::move(overloads));
  }

  std::map<std::string, Group> groups_;
  /// A pack's namespace and a dot.
  std::string prefix_;
};

}  // namespace

void bind_op_table(nb::module_& module) {
  nb::class_<OpTable>(module, "OpTable")
      .def("names", &OpTable::names)
      .def("functions", &OpTable::functions)
      .def("methods", &OpTable::methods)
      .def("function", &OpTable::function, "name"_a, "path"_a)
      .def("special_method", &OpTable::special_method, "name"_a, "path"_a, "reflected"_a = false)
      .def("overloads", &OpTable::overloads, "name"_a)
      .def("result_names", &OpTable::result_names);
  module.attr("builtin_ops") = OpTable(builtin_ops());

  module.def("load_pack", [](const nb::bytes& path) {
    return load_pack(std::string(path.c_str(), path.size()));
  });
  module.def("pack_names", pack_names);
  module.def("pack_has_cuda", [](std::string_view name) {
    const OpPack* pack = find_pack(name);
    return pack != nullptr && pack->cuda_kernels != nullptr;
  });
  module.def("pack_ops", [](std::string_view name) -> std::optional<OpTable> {
    const OpPack* pack = find_pack(name);
    return pack != nullptr ? std::optional(OpTable(pack->ops)) : std::nullopt;
  });
}

}  // namespace oploom::python
