#include "runtime/gradients/tape_stack.h"

#include <algorithm>

#include "core/backend.h"
#include "core/dispatch.h"
#include "core/tensor_layout.h"

namespace oploom::runtime {
namespace {

/// The dispatcher reports a value that selects no case.
const Op& entry_for(const Op& op, const Arg* args) try {
  return select_case(op, args);
} catch (const ValueError&) {
  return op;
}

template <class Visit>
void for_each_written_argument(const Op& op, const Arg* args, const Visit& visit) {
  if (!op.writes_arguments || (op.writes_when_arg >= 0 && !args[op.writes_when_arg].boolean()))
    return;
  for_each_tensor(op, args, [&](const Tensor& tensor, const Param& param) {
    if (param.written) visit(tensor);
  });
}

}  // namespace

Tensor copy_of(const Tensor& tensor) {
  Tensor copy = allocate_tensor(tensor.sizes(), tensor.dtype(), tensor.device(), &tensor);
  copy_elements(copy, tensor);
  return copy;
}

TapeStack& TapeStack::of_this_thread() {
  thread_local TapeStack stack;
  return stack;
}

TapeStack::Scope::Scope(Tape& tape) : recording_(&of_this_thread()) {
  TapeStack& stack = of_this_thread();
  stack.levels_.push_back({&tape, stack.paused_});
}

TapeStack::Scope::~Scope() {
  TapeStack& stack = of_this_thread();
  stack.paused_ = stack.levels_.back().paused;
  stack.levels_.pop_back();
}

bool TapeStack::traces(const Tensor& tensor) const {
  return std::ranges::any_of(levels_.begin() + static_cast<int64_t>(paused_), levels_.end(),
                             [&](const Level& level) { return level.tape->traces(tensor); });
}

bool TapeStack::run(const Op& op, Form form, const Arg* args, Tensor* const* outs,
                    ResultObserver* observer) {
  if (std::exchange(passes_next_, false)) return false;
  const Op& entry = entry_for(op, args);
  uint32_t traced = 0;
  for_each_tensor(entry, args, [&](const Tensor& tensor, const Param& param) {
    if (traces(tensor)) traced |= 1U << (&param - entry.params.data());
  });
  const bool is_needed = traced != 0 && needs_of(entry, traced).arguments != 0;
  const auto overwritten = [&](const Tensor& tensor) { after_write(tensor, nullptr); };
  if (is_needed && is_traced(entry)) {
    passes_next_ = true;
    dispatch(op, form, args, outs, observer);
    for_each_written_argument(op, args, overwritten);
    return true;
  }

  SmallVector<Tape::Entry*, 4> entries;
  for (size_t k = paused_; k < levels_.size(); ++k) {
    entries.push_back(is_needed ? levels_[k].tape->begin_call(entry, args) : nullptr);
  }
  for (size_t i = 0; i < op.results.size(); ++i) before_write(*outs[i]);
  for_each_written_argument(op, args, [&](const Tensor& tensor) { before_write(tensor); });
  {
    const RecorderScope unrecorded(nullptr);
    dispatch(op, form, args, outs, observer);
  }
  for (size_t k = paused_; k < levels_.size(); ++k) {
    Tape::Entry* recorded = entries[k - paused_];
    if (recorded != nullptr) levels_[k].tape->end_call(*recorded, outs);
    for (size_t i = 0; i < op.results.size() && recorded == nullptr; ++i) {
      levels_[k].tape->record_write(*outs[i], nullptr);
    }
  }
  for_each_written_argument(op, args, overwritten);
  return true;
}

/// Even a view of memory that no tape follows yet, since a later write may start that.
void TapeStack::viewed(const Op& op, Tensor* views, size_t count) {
  const bool passes_gradient = needs_of(op, ~0U).arguments != 0 && paused_ < levels_.size();
  for (size_t i = 0; i < count && !passes_gradient; ++i) views[i] = with_new_identity(views[i]);
}

void TapeStack::before_write(const Tensor& to) {
  if (to.numel() == 0) return;
  for (size_t k = paused_; k < levels_.size(); ++k) levels_[k].tape->refuse_write_to_leaf(to);
  for (size_t k = 0; k < levels_.size(); ++k) {
    levels_[k].tape->protect_from(to, [&](const Tensor& saved) {
      const RecorderScope unrecorded(nullptr);
      Tensor copy = copy_of(saved);
      for (size_t j = levels_[k].paused; j < k; ++j) levels_[j].tape->record_write(copy, &saved);
      return copy;
    });
  }
}

void TapeStack::after_write(const Tensor& to, const Tensor* from) {
  for (size_t k = paused_; k < levels_.size(); ++k) levels_[k].tape->record_write(to, from);
}

}  // namespace oploom::runtime
