#pragma once

// What the readers refuse, so that a file cannot ask for unbounded time or memory. They may be
// raised, but never lowered. docs/graph-files.md lists them.

#include <cstddef>

namespace oploom::runtime::files {

/// Also bounds the text of a graph once its aliases are expanded.
inline constexpr size_t kMaxGraphBytes = size_t{64} << 20;
inline constexpr size_t kMaxFlowBytes = size_t{2} << 20;
/// Scalars, lists and mappings, once aliases are expanded.
inline constexpr size_t kMaxYamlItems = 5'000'000;
inline constexpr size_t kMaxNesting = 32;
inline constexpr size_t kMaxNodes = 250'000;
inline constexpr size_t kMaxListedProblems = 1'000;

inline constexpr size_t kMaxTensorBytes = size_t{256} << 30;
inline constexpr size_t kMaxNpyHeaderBytes = size_t{1} << 20;
/// As in the format's own reader.
inline constexpr size_t kMaxSafetensorsHeaderBytes = 100'000'000;

}  // namespace oploom::runtime::files
