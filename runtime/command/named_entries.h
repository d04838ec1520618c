#pragma once

// Finding the inputs and outputs of a graph that the command line names.

#include <algorithm>
#include <string>
#include <vector>

#include "core/fail.h"

namespace oploom::runtime::command {

/// "x, y", or "none".
template <class Entry>
std::string names_of(const std::vector<Entry>& entries) {
  std::string text;
  for (const Entry& entry : entries) text.append(text.empty() ? "" : ", ").append(entry.name);
  return entries.empty() ? "none" : text;
}

template <class Entry>
size_t position_of(const std::string& name, const std::vector<Entry>& entries, const char* what) {
  const auto found = std::ranges::find(entries, name, &Entry::name);
  if (found == entries.end()) {
    fail<ValueError>("the graph has no {} '{}'; it has {}", what, name, names_of(entries));
  }
  return found - entries.begin();
}

}  // namespace oploom::runtime::command
