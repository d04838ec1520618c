#include "core/workspace.h"

#include <utility>

#include "core/backend.h"

namespace oploom {
namespace {

// Enough for runs that alternate between a few shapes to keep their blocks.
constexpr int kMostIdleRounds = 32;
constexpr size_t kSlackBytes = 256;

thread_local Workspace* current_workspace = nullptr;

bool is_free(const detail::StorageRef& storage) {
  return __atomic_load_n(&storage->references, __ATOMIC_ACQUIRE) == 1;
}

}  // namespace

detail::StorageRef Workspace::acquire(size_t bytes) {
  const std::lock_guard lock(mutex_);
  Block* best = nullptr;
  for (Block& block : blocks_) {
    const size_t size = block.storage->bytes;
    // A block may leave as a result, so it must not be much too large.
    const bool fits = size >= bytes && size - bytes <= bytes + kSlackBytes;
    if (fits && is_free(block.storage) && (best == nullptr || size < best->storage->bytes)) {
      best = &block;
    }
  }
  if (best == nullptr) {
    best = &blocks_.emplace_back(Block{backend_of(device_).allocate(bytes, device_)});
  }
  best->idle_rounds = 0;
  return best->storage;
}

void Workspace::end_round() {
  for (Block& block : blocks_) ++block.idle_rounds;
  std::erase_if(blocks_, [](const Block& block) {
    return block.idle_rounds > kMostIdleRounds || !is_free(block.storage);
  });
}

WorkspaceScope::WorkspaceScope(Workspace& workspace)
    : outer_(std::exchange(current_workspace, &workspace)) {}
WorkspaceScope::~WorkspaceScope() { current_workspace = outer_; }
Workspace* WorkspaceScope::current() { return current_workspace; }

}  // namespace oploom
