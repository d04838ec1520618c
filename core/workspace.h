#pragma once

#include <mutex>
#include <vector>

#include "oploom/detail/storage.h"

namespace oploom {

/// Blocks that are handed out again as soon as nobody else refers to them, so that work which is
/// repeated allocates only the first time. It may be used inside parallel_for.
class Workspace {
 public:
  explicit Workspace(Device device) : device_(device) {}

  Device device() const { return device_; }
  detail::StorageRef acquire(size_t bytes);
  /// Lets go of the blocks that are still referred to, that have long gone unused, or that went
  /// unused and can be replaced by a new one.
  void end_round();

 private:
  struct Block {
    detail::StorageRef storage;
    /// As in the storage, which is less often in the cache.
    size_t bytes = 0;
    int idle_rounds = 0;
    bool is_new = true;
  };

  void retire_blocks_served_by(size_t size);

  Device device_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  size_t cursor_ = 0;
};

/// While it lives, every Context made on this thread for the workspace's device draws from it.
class WorkspaceScope {
 public:
  /// With null, from the allocator.
  explicit WorkspaceScope(Workspace* workspace);
  WorkspaceScope(const WorkspaceScope&) = delete;
  WorkspaceScope& operator=(const WorkspaceScope&) = delete;
  ~WorkspaceScope();

  static Workspace* current();

 private:
  Workspace* outer_;
};

}  // namespace oploom
