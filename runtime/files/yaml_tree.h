#pragma once

// One YAML document, as a tree that is safe to walk. yaml-cpp's own takes ten times the memory,
// accepts repeated keys and alias cycles, and ignores a second document.

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "oploom/runtime/graph.h"

namespace oploom::runtime::files {

struct YamlItem {
  enum class Kind : uint8_t {
    Null,
    /// A scalar with no quotes, which may stand for a number or a bool.
    Plain,
    Text,
    List,
    Mapping,
  };

  bool is_scalar() const { return kind == Kind::Plain || kind == Kind::Text; }
  /// The value of a mapping's key, or null.
  const YamlItem* find(std::string_view key) const;

  Kind kind = Kind::Null;
  int line = 0;
  /// UTF-8.
  std::string text;
  /// A mapping's are keys and values in turn. Keys are distinct scalars, with `<<` resolved.
  std::vector<const YamlItem*> children;
};

/// Within the limits of limits.h, even where an alias is walked each time that it appears.
class YamlTree {
 public:
  explicit YamlTree(std::string_view text);
  YamlTree(const YamlTree&) = delete;
  YamlTree& operator=(const YamlTree&) = delete;

  /// Null when there is a fault that leaves nothing to read.
  const YamlItem* root() const { return root_; }
  const std::vector<Problem>& problems() const { return problems_; }

 private:
  class Builder;

  std::deque<YamlItem> items_;
  const YamlItem* root_ = nullptr;
  std::vector<Problem> problems_;
};

}  // namespace oploom::runtime::files
