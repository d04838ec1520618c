// The class oploom.runtime.Graph.

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <cstring>

#include "oploom/runtime/files.h"
#include "oploom/runtime/quantize.h"
#include "oploom/runtime/training.h"
#include "python/src/bindings.h"
#include "python/src/copies.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/gil.h"
#include "python/src/numbers.h"
#include "python/src/runtime_calls.h"
#include "python/src/sequences.h"
#include "python/src/tensor_object.h"
#include "runtime/graph/expanded_tensors.h"

namespace oploom::python {
namespace {

using namespace nb::literals;
using runtime::Argument;
using runtime::Graph;

// A list may contain itself.
constexpr int kMaxNesting = 32;

Argument::List to_arguments(nb::handle values, int depth = 0);

Argument to_argument(nb::handle value, int depth = 0) {
  if (value.is_none()) return {};
  if (PyUnicode_Check(value.ptr())) return std::string(utf8_of(value));
  if (is_list_or_tuple(value)) return to_arguments(value, depth + 1);
  if (const std::optional<Scalar> number = any_number(value)) return *number;
  if (const std::optional<ScalarType> dtype = to_dtype(value)) return *dtype;
  if (const std::optional<Device> device = to_device(value)) return *device;
  fail<TypeError>("expected a name, a number, a dtype, a device, a list or None, but got {}{}",
                  describe_type(value), is_array(value) ? "; add it with constant() first" : "");
}

Argument::List to_arguments(nb::handle values, int depth) {
  if (!is_list_or_tuple(values)) {
    fail<TypeError>("expected a list, but got {}", describe_type(values));
  }
  if (depth > kMaxNesting) fail<ValueError>("lists are nested over {} deep", kMaxNesting);
  Argument::List items;
  for (size_t i = 0; i < length_of(values); ++i) {
    items.push_back(to_argument(item_of(values, i), depth));
  }
  return items;
}

runtime::Keywords to_keywords(nb::handle mapping) {
  runtime::Keywords keywords;
  for (const nb::handle item : nb::list(checked(PyMapping_Items(mapping.ptr())))) {
    const nb::object name = item[0];
    if (!PyUnicode_Check(name.ptr())) {
      fail<TypeError>("expected a keyword to be a str, but got {}", describe_type(name));
    }
    keywords.emplace_back(utf8_of(name), to_argument(item[1]));
  }
  return keywords;
}

template <class Items, class Convert>
nb::list list_of(const Items& items, const Convert& convert) {
  nb::list list;
  for (const auto& item : items) list.append(convert(item));
  return list;
}

nb::object from_argument(const Argument& argument) {
  if (const Scalar* number = argument.number()) return to_python(*number);
  if (const std::string* text = argument.text()) return nb::cast(*text);
  if (const Argument::List* items = argument.list()) return list_of(*items, from_argument);
  return nb::none();
}

nb::tuple describe_input(const runtime::Input& input) {
  return nb::make_tuple(input.name, dtype_object(input.dtype), list_of(input.shape, from_argument));
}

nb::tuple describe_constant(const runtime::Constant& constant) {
  const Tensor& value = constant.value;
  return nb::make_tuple(constant.name, dtype_object(value.dtype()), tuple_of(value.sizes()));
}

nb::tuple describe_node(const runtime::Node& node) {
  const nb::dict keywords;
  for (const auto& [name, value] : node.keywords) keywords[nb::cast(name)] = from_argument(value);
  return nb::make_tuple(node.op, list_of(node.args, from_argument), keywords, node.results);
}

std::string add_input(Graph& self, std::string name, nb::handle dtype, nb::handle shape) {
  const std::optional<ScalarType> type = to_dtype(dtype);
  if (!type) fail<TypeError>("expected a dtype, but got {}", describe_type(dtype));
  return self.input(std::move(name), *type, to_arguments(shape));
}

/// A module needs constants that never change, which Python code could not promise.
std::string add_constant(Graph& self, std::string name, nb::handle value) {
  if (!is_array(value)) fail<TypeError>("expected a Tensor, but got {}", describe_type(value));
  const Tensor tensor = as_tensor(value);
  return self.constant(std::move(name), contiguous_copy(tensor, tensor.dtype(), kCPU));
}

/// A cache of zeros then takes no memory in the graph, or in its file.
std::string add_state(Graph& self, std::string name, nb::handle first, std::string key) {
  if (!is_array(first)) fail<TypeError>("expected a Tensor, but got {}", describe_type(first));
  const Tensor given = as_tensor(first);
  Tensor value = contiguous_copy(runtime::without_repeats(given), given.dtype(), kCPU);
  const size_t size = item_size(value.dtype());
  const std::byte* data = value.data_ptr();
  if (value.numel() > 1 && std::memcmp(data, data + size, (value.numel() - 1) * size) == 0) {
    Dims ones(value.sizes());
    std::ranges::fill(ones, 1);
    value = contiguous_copy(reshaped(value, ones), value.dtype(), kCPU);
  }
  return self.add_state(std::move(name), runtime::expanded_like(value, given.sizes()),
                        std::move(key));
}

nb::tuple describe_state(const runtime::StateVariable& variable) {
  const Tensor& first = variable.first;
  return nb::make_tuple(variable.name, dtype_object(first.dtype()), tuple_of(first.sizes()),
                        variable.next.empty() ? variable.name : variable.next,
                        variable.public_name());
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): another thread may add to the original.
nb::tuple quantize_graph(Graph graph, int64_t bits, int64_t output_bits, nb::handle progress) {
  std::optional<ReleasedGil> released(std::in_place);
  const auto report_progress = [&](int64_t done, int64_t total) {
    released.reset();
    if (PyErr_CheckSignals() != 0) nb::raise_python_error();
    progress(done, total);
    released.emplace();
  };
  runtime::QuantizeReport report;
  Graph result = runtime::quantize(graph, {bits, output_bits, report_progress}, &report);
  released.reset();
  return nb::make_tuple(std::move(result), report.text());
}

/// On a copy, since another thread may add to the original.
template <class Transform>
Graph transformed(const Graph& graph, const Transform& transform) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
  const Graph copy = graph;
  const ReleasedGil released;
  return transform(copy);
}

template <class Options, class... Fields>
Graph with_optimizer(const Graph& graph, Fields... fields) {
  return transformed(
      graph, [&](const Graph& copy) { return runtime::with_optimizer(copy, Options{fields...}); });
}

void bind_training(nb::module_& module) {
  using runtime::AdamW;
  using runtime::Sgd;
  module.def("_with_gradients", [](const Graph& graph, const std::vector<std::string>& wrt) {
    return transformed(graph,
                       [&](const Graph& copy) { return runtime::with_gradients(copy, wrt); });
  });
  module.def("_with_weights", [](const Graph& graph, const nb::dict& values) {
    const runtime::NamedTensors named = to_named_tensors(values);
    return transformed(graph,
                       [&](const Graph& copy) { return runtime::with_weights(copy, named); });
  });
  module.def("sgd", with_optimizer<Sgd, double, double, double, double, bool, bool>, "graph"_a,
             nb::kw_only(), "lr"_a = Sgd().lr, "momentum"_a = Sgd().momentum,
             "dampening"_a = Sgd().dampening, "weight_decay"_a = Sgd().weight_decay,
             "nesterov"_a = false, "maximize"_a = false);
  module.def("adamw",
             with_optimizer<AdamW, double, std::array<double, 2>, double, double, bool, bool>,
             "graph"_a, nb::kw_only(), "lr"_a = AdamW().lr, "betas"_a = AdamW().betas,
             "eps"_a = AdamW().eps, "weight_decay"_a = AdamW().weight_decay, "amsgrad"_a = false,
             "maximize"_a = false);
}

void save_graph(const Graph& self, const std::filesystem::path& path) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): another thread may add to it.
  const Graph copy = self;
  const ReleasedGil released;
  runtime::save(copy, path);
}

}  // namespace

void bind_runtime_graph(nb::module_& module) {
  nb::class_<Graph>(module, "Graph",
                    "Inputs, constants, nodes and outputs. Nothing is checked until a Module is "
                    "made from it. The methods that add values return their names.")
      .def(nb::init<>())
      .def("input", add_input, "name"_a, "dtype"_a, "shape"_a,
           "Each dim is a size, None for any size, or a name for a size that inputs share.")
      .def("constant", add_constant, "name"_a, "value"_a, "Adds a copy of the tensor.")
      .def(
          "parameter",
          [](Graph& self, const std::string& name, nb::handle value) {
            add_constant(self, name, value);
            return self.parameters.emplace_back(runtime::Parameter{name, name}).value;
          },
          "name"_a, "value"_a, "Adds a constant that with_optimizer() trains.")
      .def("add_state", add_state, "name"_a, "first"_a, "key"_a = "",
           "Adds a tensor that a session keeps from run to run, with a copy of its first value. "
           "`key` is its name in `session.state`, if that is not `name`.")
      .def("update", &Graph::update, "name"_a, "next"_a,
           "Makes the value `next` what the state `name` holds after a run.")
      .def(
          "call",
          [](Graph& self, std::string op, const nb::args& args, const nb::kwargs& keywords) {
            return self.call(std::move(op), to_arguments(args), to_keywords(keywords));
          },
          "Adds a node for an overload such as 'add.Tensor'. A str argument names a value.")
      .def(
          "call_many",
          [](Graph& self, uint16_t count, std::string op, const nb::args& args,
             const nb::kwargs& keywords) {
            return self.call_many(count, std::move(op), to_arguments(args), to_keywords(keywords));
          },
          "As call(), for an op with that many results, or a list of that length.")
      .def(
          "node",
          [](Graph& self, std::string op, nb::handle args, nb::handle keywords,
             std::vector<std::string> results) {
            self.nodes.push_back(
                {std::move(op), to_arguments(args), to_keywords(keywords), std::move(results)});
          },
          "op"_a, "args"_a, "keywords"_a, "results"_a, "Adds a node with these result names.")
      .def("output", &Graph::output, "name"_a)
      .def("save", save_graph, "path"_a, "Writes the graph, and its weights beside it.")
      .def_prop_ro("inputs", [](const Graph& self) { return list_of(self.inputs, describe_input); })
      .def_prop_ro("constants",
                   [](const Graph& self) { return list_of(self.constants, describe_constant); })
      .def_prop_ro("state", [](const Graph& self) { return list_of(self.state, describe_state); })
      .def_prop_ro("parameters",
                   [](const Graph& self) {
                     return list_of(self.parameters, [](const runtime::Parameter& each) {
                       return nb::make_tuple(each.key, each.value, each.requires_grad);
                     });
                   })
      .def("_name_parameter",
           [](Graph& self, std::string key, std::string value, bool requires_grad) {
             self.parameters.push_back({std::move(key), std::move(value), requires_grad});
           })
      .def_prop_ro("nodes", [](const Graph& self) { return list_of(self.nodes, describe_node); })
      .def_prop_ro("outputs",
                   [](const Graph& self) {
                     return list_of(self.outputs, [](const auto& output) { return output.name; });
                   })
      // Constants never change, so copies share them.
      .def("__copy__", [](const Graph& self) { return self; })
      .def("__deepcopy__", [](const Graph& self, nb::handle /*memo*/) { return self; })
      // For pickling. These share the constants' memory, which the caller must not write.
      .def("_adopt_constant", &Graph::constant)
      .def_prop_ro("_constant_values",
                   [](const Graph& self) {
                     return list_of(self.constants,
                                    [](const auto& constant) { return constant.value; });
                   })
      .def_prop_ro("_first_values",
                   [](const Graph& self) {
                     return list_of(self.state, [](const auto& variable) {
                       return runtime::without_repeats(variable.first);
                     });
                   })
      .def("__repr__", [](const Graph& self) {
        return format_text("<Graph: {} inputs, {} constants, {} nodes, {} outputs>",
                           self.inputs.size(), self.constants.size(), self.nodes.size(),
                           self.outputs.size());
      });
  bind_training(module);
  bind_tensor_files(module);
  module.def("_quantize", quantize_graph);
  module.def("load_graph", runtime::load_graph, "path"_a, nb::call_guard<ReleasedGil>(),
             "The graph in a file, with its weights.");
}

}  // namespace oploom::python
