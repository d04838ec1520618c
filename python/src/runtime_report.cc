// The classes of what oploom.runtime.Module.benchmark() returns.

#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "oploom/runtime/report.h"
#include "python/src/bindings.h"

namespace oploom::python {
namespace {

using runtime::NodeTime;
using runtime::OpTime;
using runtime::Report;

/// The fields that the times of nodes and of ops share.
template <class Time>
nb::class_<Time> bind_time(nb::module_& module, const char* name) {
  nb::class_<Time> type(module, name);
  type.def_ro("op", &Time::op)
      .def_prop_ro("kind", [](const Time& self) { return runtime::kind_name(self.kind); })
      .def_ro("ms", &Time::ms)
      .def("__repr__", [name](const Time& self) {
        return format_text("<{} {}: {:.3g} ms>", name, self.op, self.ms);
      });
  return type;
}

}  // namespace

void bind_runtime_report(nb::module_& module) {
  bind_time<NodeTime>(module, "NodeTime")
      .def_ro("name", &NodeTime::name)
      .def_ro("fused", &NodeTime::fused);
  bind_time<OpTime>(module, "OpTime")
      .def_ro("percent", &OpTime::percent)
      .def_ro("nodes", &OpTime::nodes);
  nb::class_<Report>(module, "Report", "Times are milliseconds for one run.")
      .def_ro("nodes", &Report::nodes)
      .def_ro("ops", &Report::ops)
      .def_ro("runs", &Report::runs)
      .def_ro("total_ms", &Report::total_ms)
      .def_ro("run_ms", &Report::run_ms)
      .def_ro("setup_ms", &Report::setup_ms)
      .def_ro("planning_ms", &Report::planning_ms)
      .def_ro("out_variant_nodes", &Report::out_variant_nodes)
      .def_ro("native_nodes", &Report::native_nodes)
      .def_ro("fallback_nodes", &Report::fallback_nodes)
      .def_ro("arena_bytes", &Report::arena_bytes)
      .def_ro("peak_live_bytes", &Report::peak_live_bytes)
      .def_ro("intermediate_bytes", &Report::intermediate_bytes)
      .def("text", &Report::text)
      .def("json", &Report::json)
      .def("__repr__", &Report::text);
}

}  // namespace oploom::python
