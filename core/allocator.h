#pragma once

#include <cstddef>

#include "oploom/detail/storage.h"

namespace oploom {

/// Uninitialised host memory, aligned to a cache line. Throws OutOfMemoryError.
OPLOOM_API detail::StorageRef allocate_host(size_t bytes);

}  // namespace oploom
