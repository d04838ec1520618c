#pragma once

#include "core/op.h"
#include "python/src/errors.h"

namespace oploom::python {

/// The class oploom._schemas.Schema.
struct Schema {
  const Op* op;
};

/// An argument that holds no tensor.
nb::object literal_object(const Arg& value);

}  // namespace oploom::python
