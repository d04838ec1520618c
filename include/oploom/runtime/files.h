#pragma once

// Graphs and tensors on disk.

#include <filesystem>

#include "oploom/runtime/module.h"

namespace oploom::runtime {

OPLOOM_API Graph load_graph(const std::filesystem::path& path);
OPLOOM_API Module load(const std::filesystem::path& path, Options options = {});
OPLOOM_API void save(const Graph& graph, const std::filesystem::path& path);

}  // namespace oploom::runtime
