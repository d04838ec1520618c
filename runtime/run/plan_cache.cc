#include "runtime/run/plan_cache.h"

#include <algorithm>
#include <bit>

#include "core/tensor_layout.h"
#include "runtime/run/interface_checks.h"
#include "runtime/run/stopwatch.h"

namespace oploom::runtime {
namespace {

void describe(const Tensor& tensor, std::vector<int64_t>& key) {
  key.push_back(tensor.dim() << 8 | static_cast<int64_t>(tensor.dtype()));
  for (const int64_t size : tensor.sizes()) key.push_back(size);
  for (const int64_t stride : tensor.strides()) key.push_back(stride);
}

/// Appends all that a plan may assume of an import.
void describe(const Slot& slot, std::vector<int64_t>& key) {
  const Tensor* view = slot.value.tensor();
  key.push_back(int64_t{slot.base} * 4 + (view != nullptr ? 1 : slot.value.is_number() ? 2 : 0));
  if (slot.base != kNoValue) describe(slot.memory, key);
  if (view != nullptr) {
    describe(*view, key);
    const std::byte* origin = slot.base != kNoValue ? TensorAccess::storage(*view)->data : nullptr;
    key.push_back(std::bit_cast<intptr_t>(view->data_ptr()) - std::bit_cast<intptr_t>(origin));
  } else if (slot.value.is_number()) {
    const Scalar number = slot.value.plain()->scalar();
    key.push_back(static_cast<int64_t>(number.dtype()));
    key.push_back(number.is_floating() ? std::bit_cast<int64_t>(number.float64()) : number.int64());
  }
}

}  // namespace

Plan& PlanCache::plan_for(int64_t begin, const Frame& frame) {
  Entries& entries = entries_[begin];
  // Plans that start together have the same imports if they also end together, as most do.
  int64_t described_end = -1;
  auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    if (std::exchange(described_end, entry.plan->end) != entry.plan->end) {
      make_key(*entry.plan, frame);
    }
    return entry.key == key_;
  });
  if (found == entries.end()) {
    add_plan(begin, frame, entries);
    found = std::prev(entries.end());
  }
  std::rotate(entries.begin(), found, std::next(found));
  return *entries.front().plan;
}

void PlanCache::make_key(const Plan& plan, const Frame& frame) {
  key_.clear();
  for (const ValueId value : plan.imports) describe(frame[value], key_);
}

void PlanCache::add_plan(int64_t begin, const Frame& frame, Entries& entries) {
  const Stopwatch stopwatch;
  if (begin == 0) check_input_shapes(*program_.graph, frame);
  auto plan = std::make_unique<Plan>();
  infer_steps(program_, begin, frame, *plan);
  fuse_products(*plan, program_.options);
  if (program_.options.fuse_pointwise) fuse_pointwise_steps(*plan);
  if (program_.options.reuse_buffers) {
    commit_state_in_place(program_, *plan);
    reuse_dying_buffers(*plan);
  }
  place_in_arena(*plan);

  if (std::ssize(entries) >= program_.options.cached_plans) {
    arena_needs_.erase(arena_needs_.find(entries.back().plan->arena_bytes));
    entries.pop_back();
  }
  fit_arena(std::max(plan->arena_bytes, arena_needs_.empty() ? 0 : *arena_needs_.rbegin()));
  bind_to_arena(*plan);
  verify_plan(*plan, arena_.data_ptr());
  make_key(*plan, frame);
  // Nothing may fail between the two insertions.
  Entry entry{key_, std::move(plan)};
  entries.reserve(entries.size() + 1);
  arena_needs_.insert(entry.plan->arena_bytes);
  entries.push_back(std::move(entry));
  planning_ms_ += stopwatch.ms();
}

/// Grows the arena, or shrinks it when it is over twice what any plan needs.
void PlanCache::fit_arena(int64_t bytes) {
  const int64_t present = arena_.defined() ? arena_.numel() : 0;
  if (arena_.defined() && bytes <= present && bytes >= present / 2) return;
  // Each move rebinds every plan, so it grows by an eighth at least.
  if (bytes > present) bytes = std::max(bytes, present + present / 8);
  arena_ = allocate_tensor(bytes, kUInt8, program_.device);
  for (auto& [begin, entries] : entries_) {
    for (Entry& entry : entries) bind_to_arena(*entry.plan);
  }
}

void PlanCache::bind_to_arena(Plan& plan) const {
  for (const Buffer& buffer : plan.buffers) {
    if (buffer.place != Buffer::Place::Arena) continue;
    for (const Buffer::User& user : buffer.users) {
      TensorAccess::rebind(*user.tensor, TensorAccess::storage(arena_),
                           arena_.data_ptr() + buffer.arena_offset + user.offset);
    }
  }
}

}  // namespace oploom::runtime
