// The class oploom.runtime.Session.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

#include <mutex>

#include "oploom/runtime/files.h"
#include "python/src/runtime_calls.h"

namespace oploom::python {
namespace {

using namespace nb::literals;

struct BoundSession {
  explicit BoundSession(runtime::Session given) : session(std::move(given)) {}

  runtime::Session session;
  int64_t short_run_elements = -1;
  /// Whoever holds it never waits for the GIL.
  std::mutex mutex;

  const runtime::Module& compiled() const { return session.module(); }
  void run(TensorList inputs, std::vector<Tensor>& outputs) {
    const std::lock_guard lock(mutex);
    session.run(inputs, outputs);
  }

  template <class Body>
  auto locked(const Body& body) {
    const ReleasedGil released;
    const std::lock_guard lock(mutex);
    return body();
  }
};

nb::object wrap_session(runtime::Session session) {
  return nb::cast(new BoundSession(std::move(session)), nb::rv_policy::take_ownership);
}

nb::object copy_session(BoundSession& self) {
  return wrap_session(self.locked([&] { return self.session; }));
}

nb::dict state_of(BoundSession& self) {
  return to_dict(self.locked([&] { return self.session.state(); }));
}

void set_state(BoundSession& self, const nb::dict& values) {
  const runtime::NamedTensors named = to_named_tensors(values);
  self.locked([&] { self.session.set_state(named); });
}

}  // namespace

nb::object new_session(const runtime::Module& module) {
  std::optional<ReleasedGil> released(std::in_place);
  runtime::Session session = module.session();
  released.reset();
  return wrap_session(std::move(session));
}

void bind_runtime_session(nb::module_& module) {
  static PyType_Slot slots[] = {{Py_tp_call, reinterpret_cast<void*>(call_runner<BoundSession>)},
                                {}};
  nb::class_<BoundSession>(
      module, "Session", nb::type_slots(slots), nb::is_final(),
      "A module with its own copy of the graph's state. session(*inputs, out=None) returns a tuple "
      "of tensors and updates the state; if it raises, the state is as it was.")
      .def(
          "reset", [](BoundSession& self) { self.locked([&] { self.session.reset(); }); },
          "Restores the first values.")
      .def("copy", copy_session, "A session that goes on from a copy of this state.")
      .def("__repr__",
           [](const BoundSession& self) { return describe_as("Session", self.compiled()); })
      .def("__copy__", copy_session)
      .def("__deepcopy__",
           [](BoundSession& self, nb::handle /*memo*/) { return copy_session(self); })
      .def(
          "save_state",
          [](BoundSession& self, const std::filesystem::path& path) {
            self.locked([&] { runtime::save_state(self.session, path); });
          },
          "path"_a, "Writes the state to a .safetensors file.")
      .def(
          "load_state",
          [](BoundSession& self, const std::filesystem::path& path) {
            self.locked([&] { runtime::load_state(self.session, path); });
          },
          "path"_a, "Reads what save_state() wrote: all of it, or nothing.")
      .def_prop_ro("module",
                   [](const BoundSession& self) { return wrap_module(self.session.module()); })
      .def_prop_ro("_state", state_of)
      .def("_set_state", set_state);
}

}  // namespace oploom::python
