#pragma once

// What a selective build's table of ops is written in. An op that was left out keeps its row, so
// that every way to call it ends in the same error.

#include "core/op.h"

namespace oploom {

/// The rules of an op that was left out. They throw NotImplementedError.
[[noreturn]] void left_out_rule(Call& call);
[[noreturn]] void left_out_view_rule(const Arg* args, Tensor* single, std::vector<Tensor>* list);

inline bool is_left_out(const Op& op) {
  return op.shape_rule == left_out_rule || op.view_rule == left_out_view_rule;
}

/// Throws NotImplementedError, with the op's name, if the op was left out.
OPLOOM_API void check_selected(const Op& op);

/// Throws NotImplementedError unless the call computes in a dtype whose loops were built.
void check_selected_dtype(const Call& call, DTypeSet built);

}  // namespace oploom
