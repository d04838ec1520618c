#pragma once

// The text of a graph file, apart from the disk and from the op table.

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "oploom/runtime/graph.h"

namespace oploom::runtime::files {

/// Format 2 adds `state` and `parameters`. A graph that has neither is written as format 1.
inline constexpr int64_t kFormatVersion = 2;
inline constexpr std::string_view kChecksumPrefix = "xxh3:";

/// Where a constant's value or a state's first value is, and what the graph expects of it.
struct ConstantSource {
  /// Its name in the weights file.
  std::string tensor;
  std::optional<ScalarType> dtype;
  std::optional<std::vector<int64_t>> sizes;
};

struct GraphDocument {
  /// The constants' values are not part of the text.
  Graph graph;
  /// One for each constant, and one for each state variable.
  std::vector<ConstantSource> sources;
  std::vector<ConstantSource> state_sources;
  /// A file name with no folder; empty if there is none.
  std::string weights;
  int weights_line = 0;
  /// Checksum::digits() of that file; empty if there is none.
  std::string checksum;
};

struct GraphReading {
  /// As much as could be made out, so that the rest can still be checked.
  GraphDocument document;
  std::vector<Problem> problems;
  /// Nothing could be made out.
  bool gave_up = false;
  /// The lines of entries with parts missing, on which further checks would mislead.
  std::set<int> incomplete_lines;
};

GraphReading read_graph_text(std::string_view text);

/// Throws ValueError for text that is not UTF-8.
std::string write_graph_text(const GraphDocument& document);

}  // namespace oploom::runtime::files
