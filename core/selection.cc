#include "core/selection.h"

namespace oploom {
namespace {

constexpr const char* kLeftOut =
    "this op was left out of this build of oploom; add it to OPLOOM_SELECT_OPS, or a graph that "
    "uses it to OPLOOM_SELECT_GRAPHS";

}  // namespace

void left_out_rule(Call& /*call*/) { throw NotImplementedError(kLeftOut); }

void left_out_view_rule(const Arg* /*args*/, Tensor* /*single*/, std::vector<Tensor>* /*list*/) {
  throw NotImplementedError(kLeftOut);
}

void check_selected(const Op& op) {
  if (is_left_out(op)) fail<NotImplementedError>("{}: {}", op.name, kLeftOut);
}

void check_selected_dtype(const Call& call, DTypeSet built) {
  if (contains(built, call.common)) return;
  fail<NotImplementedError>(
      "the dtype {} was left out of this build of oploom; add it to OPLOOM_SELECT_DTYPES",
      call.common);
}

}  // namespace oploom
