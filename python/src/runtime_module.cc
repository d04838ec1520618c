// The class oploom.runtime.Module.

#include <nanobind/stl/filesystem.h>

#include <algorithm>
#include <chrono>

#include "oploom/runtime/files.h"
#include "python/src/bindings.h"
#include "python/src/dlpack.h"
#include "python/src/dtype_and_device.h"
#include "python/src/gil.h"
#include "python/src/numbers.h"
#include "python/src/runtime_calls.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

using namespace nb::literals;
using runtime::Options;

// How often a benchmark takes the GIL back, to see whether Ctrl-C was pressed.
constexpr std::chrono::milliseconds kSignalInterval{50};

struct BoundModule {
  runtime::Module module;
  int64_t short_run_elements = -1;

  const runtime::Module& compiled() const { return module; }
  void run(TensorList inputs, std::vector<Tensor>& outputs) const { module.run(inputs, outputs); }
};

constexpr std::pair<std::string_view, bool Options::*> kSwitches[] = {
    {"fold_constants", &Options::fold_constants},
    {"remove_dead_nodes", &Options::remove_dead_nodes},
    {"use_out_variants", &Options::use_out_variants},
    {"reuse_buffers", &Options::reuse_buffers},
    {"fuse_pointwise", &Options::fuse_pointwise},
    {"pack_weights", &Options::pack_weights},
    {"merge_subexpressions", &Options::merge_subexpressions},
    {"rewrite_patterns", &Options::rewrite_patterns},
    {"fuse_epilogues", &Options::fuse_epilogues},
    {"merge_products", &Options::merge_products},
    {"channels_last", &Options::channels_last},
    {"cuda_graphs", &Options::cuda_graphs},
    {"check_overlap", &Options::check_overlap},
    {"poison_dead_buffers", &Options::poison_dead_buffers},
};

nb::dict from_options(const Options& options) {
  nb::dict keywords;
  for (const auto& [name, field] : kSwitches) {
    keywords[nb::str(name.data(), name.size())] = options.*field;
  }
  keywords["cached_plans"] = options.cached_plans;
  return keywords;
}

Options to_options(const nb::kwargs& given) {
  Options options;
  for (const auto& [key, value] : given) {
    const std::string_view name = utf8_of(key);
    const auto* found = std::ranges::find(kSwitches, name, [](auto each) { return each.first; });
    const bool is_switch = found != std::end(kSwitches);
    if (!is_switch && name != "cached_plans") {
      std::string names;
      for (const auto& each : kSwitches) names.append(each.first).append(", ");
      fail<TypeError>("there is no option '{}'; the options are {}cached_plans", name, names);
    }
    if (is_switch ? !PyBool_Check(value.ptr()) : !is_int(value)) {
      fail<TypeError>("expected {} to be {}, but got {}", name, is_switch ? "bool" : "int",
                      describe_type(value));
    }
    if (is_switch) {
      options.*found->second = value.is(Py_True);
    } else {
      options.cached_plans = int64_of(value);
    }
  }
  return options;
}

void initialise(BoundModule* self, runtime::Graph graph, const nb::kwargs& given) {
  const Options options = to_options(given);
  const ReleasedGil released;
  new (self) BoundModule{runtime::Module(std::move(graph), options)};
}

runtime::Report benchmark(const BoundModule& self, const nb::args& values, int64_t warmup_runs,
                          int64_t runs) {
  const std::vector<Tensor> inputs = to_tensors(values, "input");
  std::optional<ReleasedGil> released(std::in_place);
  auto last_check = std::chrono::steady_clock::now();
  const auto check_signals = [&] {
    if (std::chrono::steady_clock::now() - last_check < kSignalInterval) return;
    released.reset();
    if (PyErr_CheckSignals() != 0) nb::raise_python_error();
    released.emplace();
    last_check = std::chrono::steady_clock::now();
  };
  return self.module.benchmark(inputs, {warmup_runs, runs, check_signals});
}

}  // namespace

nb::object wrap_module(const runtime::Module& module) { return nb::cast(BoundModule{module}); }

void bind_runtime(nb::module_& module) {
  nb::module_ submodule = module.def_submodule("runtime");
  bind_runtime_graph(submodule);
  bind_runtime_report(submodule);
  bind_runtime_session(submodule);

  static PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(call_runner<BoundModule>)},
                                {}};
  const runtime::BenchmarkOptions defaults;
  nb::class_<BoundModule>(
      submodule, "Module", nb::type_slots(slots), nb::is_final(),
      "A checked and optimised graph. module(*inputs, out=None) returns a tuple of tensors, and "
      "any number of threads may call it at once.")
      .def("__init__", initialise,
           "The options fold_constants, remove_dead_nodes, use_out_variants, reuse_buffers, "
           "fuse_pointwise, pack_weights, merge_subexpressions, rewrite_patterns, fuse_epilogues, "
           "merge_products and channels_last are on unless False. cuda_graphs replays warm runs "
           "on a GPU as CUDA graphs. check_overlap and "
           "poison_dead_buffers are slow aids to debugging. cached_plans is how many sets of input "
           "shapes a thread keeps plans for.")
      .def(
          "session", [](const BoundModule& self) { return new_session(self.module); },
          "A Session, with its own copy of the graph's state.")
      .def("benchmark", benchmark, "inputs"_a, "warmup_runs"_a = defaults.warmup_runs,
           "runs"_a = defaults.runs,
           "Times each node. With runs=0, it makes as many runs as take about a second.")
      .def(
          "save",
          [](const BoundModule& self, const std::filesystem::path& path) {
            runtime::save(self.module.to_graph(), path);
          },
          "path"_a, nb::call_guard<ReleasedGil>(),
          "Writes the graph, and its weights beside it, creating the folder.")
      .def("__repr__", [](const BoundModule& self) { return describe_as("Module", self.module); })
      // A module never changes, so its copies share it.
      .def("__copy__", [](const BoundModule& self) { return self; })
      .def("__deepcopy__", [](const BoundModule& self, nb::handle /*memo*/) { return self; })
      .def_prop_ro("_options",
                   [](const BoundModule& self) { return from_options(self.module.options()); })
      .def_prop_ro(
          "graph", [](const BoundModule& self) { return self.module.to_graph(); },
          "A copy of the graph as it was given, before optimisation.");
  // A graph that Python still held would keep each weight alive beside its packed copy.
  submodule.def("_take_graph", [](runtime::Graph& graph, const nb::kwargs& given) {
    const Options options = to_options(given);
    runtime::Graph taken = std::exchange(graph, {});
    const ReleasedGil released;
    return BoundModule{runtime::Module(std::move(taken), options)};
  });
}

}  // namespace oploom::python
