// What oploom/func.py is built on: one recorded call, and `no_grad`.

#include "python/src/func.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/vector.h>

#include "core/recorder.h"
#include "oploom/func.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"
#include "python/src/tensor_object.h"

namespace oploom::python {
namespace {

using func::detail::Recording;
using func::detail::Tensors;

void record(Recording* self, const nb::callable& function, const Tensors& primals, bool is_kept) {
  const auto flat = [&](const Tensors& leaves) { return nb::cast<Tensors>(function(leaves)); };
  new (self) Recording(flat, primals, is_kept);
}

struct NoGrad {
  std::optional<NoGradGuard> guard;
};

}  // namespace

void refuse_traced(const Tensor& tensor) {
  const Recorder* recorder = recorder_of_thread();
  if (recorder == nullptr || !recorder->traces(tensor)) return;
  fail<NotImplementedError>("no gradient flows through another library; call detach() first");
}

void bind_func(nb::module_& module) {
  module.attr("GRADIENT_ADVICE") = kGradientAdvice;
  module.def("refuse_traced", refuse_traced);
  nb::class_<Recording>(module, "Recording")
      .def("__init__", record)
      .def("pull",
           [](const Recording& self, const Tensors& cotangents) {
             const ReleasedGil released;
             return self.pull(cotangents);
           })
      .def("pull_one", &Recording::pull_one, nb::call_guard<ReleasedGil>());
  nb::class_<NoGrad>(module, "NoGrad")
      .def(nb::init<>())
      .def("begin", [](NoGrad& self) { self.guard.emplace(); })
      .def("end", [](NoGrad& self) { self.guard.reset(); });
}

}  // namespace oploom::python
