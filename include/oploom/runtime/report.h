#pragma once

// What Module::benchmark() measures. Times are milliseconds for one run.

#include <cstdint>
#include <string>
#include <vector>

#include "oploom/export.h"

namespace oploom::runtime {

enum class NodeKind : uint8_t {
  /// Writes into memory that the runtime provides.
  OutVariant,
  /// A view, a list or size arithmetic, which the runtime does itself.
  Native,
  /// An op with no out form, which allocates its results.
  Fallback,
};

/// "out variant", "native" or "fallback".
OPLOOM_API const char* kind_name(NodeKind kind);

struct NodeTime {
  /// The node's results, joined by commas.
  std::string name;
  std::string op;
  NodeKind kind = NodeKind::Native;
  double ms = 0;
  /// It ran in one pass with its neighbours, whose time is shared evenly among them.
  bool fused = false;
};

struct OpTime {
  std::string op;
  NodeKind kind = NodeKind::Native;
  double ms = 0;
  double percent = 0;
  int64_t nodes = 0;
};

struct OPLOOM_API Report {
  /// The nodes that are left after optimisation, in order.
  std::vector<NodeTime> nodes;
  /// Slowest first.
  std::vector<OpTime> ops;
  int64_t runs = 0;
  /// The sum over the nodes.
  double total_ms = 0;
  /// The median of whole runs, timed with no clock between the nodes.
  double run_ms = 0;
  /// Checking and optimising the graph, once for each module.
  double setup_ms = 0;
  /// Working out shapes and placing buffers, once for each set of input shapes.
  double planning_ms = 0;
  int64_t out_variant_nodes = 0;
  int64_t native_nodes = 0;
  int64_t fallback_nodes = 0;
  int64_t arena_bytes = 0;
  /// The most that is live in the arena at once, which no placement can go below.
  int64_t peak_live_bytes = 0;
  /// What the intermediates would take if each had memory of its own.
  int64_t intermediate_bytes = 0;

  std::string text() const;
  std::string json() const;
};

}  // namespace oploom::runtime
