#include "core/workspace.h"

#include <utility>

#include "core/backend.h"

namespace oploom {
namespace {

// Enough for runs that alternate between a few shapes to keep their blocks.
constexpr int kMostIdleRounds = 32;
constexpr size_t kSlackBytes = 256;

thread_local Workspace* current_workspace = nullptr;

/// A block may leave as a result, so it must not be much too large.
bool can_serve(size_t size, size_t wanted) {
  return size >= wanted && size - wanted <= wanted + kSlackBytes;
}

bool is_free(const detail::StorageRef& storage) {
  return __atomic_load_n(&storage->references, __ATOMIC_ACQUIRE) == 1;
}

}  // namespace

detail::StorageRef Workspace::acquire(size_t bytes) {
  const std::lock_guard lock(mutex_);
  Block* best = nullptr;
  // A run asks for what the last one did, in the same order, so the search starts where it ended.
  for (size_t tried = 0; tried < blocks_.size() && (best == nullptr || best->bytes > bytes);
       ++tried) {
    if (++cursor_ >= blocks_.size()) cursor_ = 0;
    Block& block = blocks_[cursor_];
    if (!can_serve(block.bytes, bytes) || (best != nullptr && block.bytes >= best->bytes)) continue;
    if (is_free(block.storage)) best = &block;
  }
  if (best == nullptr) {
    best = &blocks_.emplace_back(Block{backend_of(device_).allocate(bytes, device_)});
    best->bytes = best->storage->bytes;
  }
  best->idle_rounds = 0;
  return best->storage;
}

void Workspace::end_round() {
  for (const Block& block : blocks_) {
    if (block.is_new && is_free(block.storage)) retire_blocks_served_by(block.bytes);
  }
  for (Block& block : blocks_) {
    ++block.idle_rounds;
    block.is_new = false;
  }
  std::erase_if(blocks_, [](const Block& block) {
    return block.idle_rounds > kMostIdleRounds || !is_free(block.storage);
  });
}

/// Otherwise blocks that are a little too small would pile up while the sizes grow.
void Workspace::retire_blocks_served_by(size_t size) {
  for (Block& block : blocks_) {
    if (block.idle_rounds > 0 && can_serve(size, block.bytes)) {
      block.idle_rounds = kMostIdleRounds;
    }
  }
}

WorkspaceScope::WorkspaceScope(Workspace* workspace)
    : outer_(std::exchange(current_workspace, workspace)) {}
WorkspaceScope::~WorkspaceScope() { current_workspace = outer_; }
Workspace* WorkspaceScope::current() { return current_workspace; }

}  // namespace oploom
