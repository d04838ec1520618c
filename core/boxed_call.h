#pragma once

// The checks that a typed call gets from the compiler, for calls whose types are known late.

#include <string>

#include "core/op.h"

namespace oploom {

struct OpForm {
  const Op* op;
  Form form;
};

/// Finds "add.Tensor", "add_.Tensor", "cumsum" or "cumsum.default". Throws NotImplementedError.
OPLOOM_API OpForm find_op(std::string_view name);

/// Runs the functional or the in-place form on well-typed arguments.
OPLOOM_API std::vector<Tensor> run_boxed(const Op& op, Form form, const Arg* args);

/// Whether `arg` may be passed for `param`.
OPLOOM_API bool accepts(const Param& param, const Arg& arg);

/// The type as a signature spells it, such as "int[]?".
OPLOOM_API std::string type_name(const Param& param);

}  // namespace oploom
