#include "runtime/plan_cache.h"

#include <algorithm>
#include <bit>

#include "core/tensor_layout.h"
#include "runtime/interface_checks.h"
#include "runtime/stopwatch.h"

namespace oploom::runtime {
namespace {

/// Appends all that a plan may assume of an import.
void describe(const Value& value, std::vector<int64_t>& key) {
  if (const Tensor* tensor = value.tensor()) {
    key.push_back(tensor->dim() << 8 | static_cast<int64_t>(tensor->dtype()));
    for (const int64_t size : tensor->sizes()) key.push_back(size);
    for (const int64_t stride : tensor->strides()) key.push_back(stride);
    return;
  }
  const Scalar number = value.plain()->scalar();
  key.push_back(static_cast<int64_t>(number.dtype()));
  key.push_back(number.is_floating() ? std::bit_cast<int64_t>(number.float64()) : number.int64());
}

}  // namespace

PlanCache::PlanCache(const Program& program)
    : program_(program), entries_(program.segments.size()) {}

Plan& PlanCache::plan_for(size_t segment, const std::vector<Value>& frame) {
  key_.clear();
  for (const ValueId value : program_.segments[segment].imports) describe(frame[value], key_);
  std::vector<Entry>& entries = entries_[segment];
  auto found = std::ranges::find(entries, key_, &Entry::key);
  if (found == entries.end()) {
    add_plan(segment, frame);
    found = std::prev(entries.end());
  }
  std::rotate(entries.begin(), found, std::next(found));
  return *entries.front().plan;
}

void PlanCache::add_plan(size_t segment, const std::vector<Value>& frame) {
  const Stopwatch stopwatch;
  if (segment == 0) check_input_shapes(*program_.graph, frame);
  auto plan = std::make_unique<Plan>();
  infer_steps(program_, program_.segments[segment], frame, *plan);
  if (program_.options.fuse_pointwise) fuse_pointwise_steps(*plan);
  if (program_.options.reuse_buffers) reuse_dying_buffers(*plan);
  place_in_arena(*plan);

  std::vector<Entry>& entries = entries_[segment];
  bool evicted_large = false;
  if (std::ssize(entries) >= program_.options.cached_plans) {
    evicted_large = entries.back().plan->arena_bytes > arena_.numel() / 2;
    entries.pop_back();
  }
  if (evicted_large || !arena_.defined() || plan->arena_bytes > arena_.numel()) {
    fit_arena(plan->arena_bytes);
  }
  bind_to_arena(*plan);
  verify_plan(*plan, arena_.data_ptr());
  entries.push_back({key_, std::move(plan)});
  planning_ms_ += stopwatch.ms();
}

/// Grows the arena, or shrinks it when it is over twice what any plan needs.
void PlanCache::fit_arena(int64_t bytes) {
  for (const std::vector<Entry>& entries : entries_) {
    for (const Entry& entry : entries) bytes = std::max(bytes, entry.plan->arena_bytes);
  }
  if (arena_.defined() && bytes <= arena_.numel() && bytes >= arena_.numel() / 2) return;
  arena_ = allocate_tensor(bytes, kUInt8, program_.device);
  for (std::vector<Entry>& entries : entries_) {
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
