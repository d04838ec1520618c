#pragma once

// A check is one property that many ops must have. It knows an op only from its row of the op
// table and from its examples, and becomes the test Op_<op>.<check> for each op that it applies to.

#include <vector>

#include "core/op.h"
#include "tests/op_checks/op_case.h"

namespace oploom::test {

/// The op under test.
struct Subject {
  const Op& op;
  const OpCase& forms;
};

struct Check {
  const char* name;
  bool (*applies)(const Op& op);
  void (*run)(const Subject& subject);
};

std::vector<Check> form_checks();
std::vector<Check> dtype_checks();
std::vector<Check> layout_checks();
std::vector<Check> overlap_checks();
std::vector<Check> shape_checks();
std::vector<Check> determinism_checks();

inline bool any_op(const Op& /*op*/) { return true; }
inline bool is_pointwise(const Op& op) { return op.is_pointwise(); }
/// Also a decomposition whose signature says that it gives views.
inline bool is_view(const Op& op) {
  return std::string_view(op.signature).find("-> Tensor(a)") != std::string_view::npos;
}
/// A view of the bytes as another dtype, which depends on the dtype and the layout by definition.
inline bool reads_bytes(const Op& op) { return is_view(op) && op.dtype_arg >= 0; }
inline bool computes(const Op& op) { return !is_view(op); }
inline bool has_out(const Op& op) { return op.has_out; }
inline bool has_inplace(const Op& op) { return op.has_inplace; }

/// Whether the kind alone says which shapes the op takes and gives.
inline bool has_driver(const Op& op) {
  return is_pointwise(op) || op.kind == "reduction" || op.kind == "scan";
}

inline bool is_operand(const Param& param) {
  return param.role == Role::Operand || param.role == Role::Divisor;
}

inline bool holds_tensors(const Param& param) {
  return param.type == ArgType::Tensor || param.type == ArgType::TensorList;
}

inline int tensor_param_count(const Op& op) {
  int count = 0;
  for (const Param& param : op.params) count += holds_tensors(param) ? 1 : 0;
  return count;
}

inline bool takes_tensors(const Op& op) { return tensor_param_count(op) > 0; }

}  // namespace oploom::test
