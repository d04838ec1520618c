#include <algorithm>

#include "core/fail.h"
#include "runtime/files/checksum.h"
#include "runtime/files/graph_document.h"
#include "runtime/files/limits.h"
#include "runtime/files/quoting.h"
#include "runtime/files/yaml_scalar.h"
#include "runtime/files/yaml_tree.h"

namespace oploom::runtime::files {
namespace {

using Kind = YamlItem::Kind;
using Items = std::vector<const YamlItem*>;
using Keys = std::initializer_list<std::string_view>;

std::string describe(const YamlItem& item) {
  if (item.is_scalar()) return shown(item.text);
  return item.kind == Kind::List ? "a list" : item.kind == Kind::Mapping ? "a mapping" : "null";
}

bool is_integer(const Argument& argument) {
  return argument.number() != nullptr && argument.number()->dtype() == kInt64;
}

/// Each method notes what is wrong with its item, and returns the best that it can make of it. A
/// null item is a key that is absent.
class Reader {
 public:
  explicit Reader(GraphReading& reading) : reading_(reading), document_(reading.document) {}

  /// False if the rest of the file cannot be understood.
  bool read(const YamlItem& root) {
    const int64_t version = read_version(root);
    if (version < 1 || version > kFormatVersion) return false;
    check_keys(root, "the graph", {},
               {"format", "weights", "checksum", "inputs", "state", "constants", "parameters",
                "nodes", "outputs"});
    for (const char* key : {"state", "parameters"}) {
      const YamlItem* item = version < 2 ? root.find(key) : nullptr;
      if (item != nullptr) complain(item->line, format_text("'{}' needs 'format: 2'", key));
    }
    // The writer puts it last and in brackets, so a file that is cut anywhere cannot be read.
    const YamlItem* outputs = root.find("outputs");
    if (outputs == nullptr || outputs->kind == Kind::Null) {
      complain(root.children.back()->line, "expected a list of 'outputs'; is the file truncated?");
    }
    const Items& nodes = list(root.find("nodes"), "'nodes'");
    if (nodes.size() > kMaxNodes) {
      complain(nodes[kMaxNodes]->line,
               format_text("expected at most {} nodes, but got {}", kMaxNodes, nodes.size()));
      return false;
    }
    read_each(list(root.find("inputs"), "'inputs'"), &Reader::read_input);
    read_each(list(root.find("state"), "'state'"), &Reader::read_state);
    read_each(list(root.find("constants"), "'constants'"), &Reader::read_constant);
    read_each(list(root.find("parameters"), "'parameters'"), &Reader::read_parameter);
    read_each(nodes, &Reader::read_node);
    read_each(list(outputs, "'outputs'"), &Reader::read_output);
    read_weights(root);
    return true;
  }

 private:
  void complain(int line, std::string message) {
    ++complaints_;
    if (reading_.problems.size() <= kMaxListedProblems) {
      reading_.problems.push_back({line, std::move(message)});
    }
  }

  void expected(const std::string& what, const YamlItem& item) {
    complain(item.line, format_text("expected {}, but got {}", what, describe(item)));
  }

  bool check_keys(const YamlItem& item, const char* what, Keys required, Keys optional) {
    if (item.kind != Kind::Mapping) {
      expected(format_text("a mapping for {}", what), item);
      return false;
    }
    for (size_t i = 0; i < item.children.size(); i += 2) {
      const YamlItem& key = *item.children[i];
      if (std::ranges::count(required, key.text) + std::ranges::count(optional, key.text) > 0) {
        continue;
      }
      std::string known;
      for (const Keys keys : {required, optional}) {
        for (const std::string_view each : keys) known.append(known.empty() ? "" : ", ") += each;
      }
      complain(key.line, format_text("unknown key {}; {} has {}", shown(key.text), what, known));
    }
    for (const std::string_view key : required) {
      if (!item.find(key)) complain(item.line, format_text("{} needs the key '{}'", what, key));
    }
    return true;
  }

  const Items& list(const YamlItem* item, const char* what) {
    static const Items kNone;
    if (item == nullptr || item->kind == Kind::Null) return kNone;
    if (item->kind == Kind::List) return item->children;
    expected(format_text("a list for {}", what), *item);
    return kNone;
  }

  std::string word(const YamlItem* item, const char* what) {
    if (item != nullptr && !item->is_scalar()) expected(what, *item);
    return item != nullptr ? item->text : "";
  }

  Argument argument(const YamlItem& item) {
    if (item.kind == Kind::Text) return item.text;
    if (item.kind == Kind::List) return arguments(item.children);
    if (item.kind == Kind::Mapping) expected("null, a number, a name, text or a list", item);
    if (item.kind != Kind::Plain) return {};
    try {
      const std::optional<Scalar> number = parse_yaml_number(item.text);
      return number ? Argument(*number) : Argument(item.text);
    } catch (const ValueError& error) {
      complain(item.line, error.what());
      return {};
    }
  }

  Argument::List arguments(const Items& items) {
    Argument::List result;
    result.reserve(items.size());
    for (const YamlItem* item : items) result.push_back(argument(*item));
    return result;
  }

  std::optional<ScalarType> dtype(const YamlItem* item) {
    if (item == nullptr) return std::nullopt;
    const std::optional<ScalarType> result = parse_dtype(item->text);
    if (!result) expected("a dtype, such as float32 or int64", *item);
    return result;
  }

  /// Sizes, and if they may be `open`, names and nulls.
  Argument::List shape(const YamlItem* item, bool open) {
    // Null would be taken for "any shape" as readily as for "no dims".
    if (item != nullptr && item->kind == Kind::Null) expected("a list for 'shape'", *item);
    const Items& dims = list(item, "'shape'");
    if (dims.size() > kMaxRank) {
      complain(item->line,
               format_text("expected at most {} dims, but got {}", kMaxRank, dims.size()));
      return {};
    }
    Argument::List result = arguments(dims);
    for (size_t d = 0; d < dims.size(); ++d) {
      if (is_integer(result[d]) && result[d].number()->int64() >= 0) continue;
      if (open && (result[d].is_none() || result[d].text() != nullptr)) continue;
      expected(open ? "a size, a name, or null for any size" : "a size", *dims[d]);
      result[d] = 0;
    }
    return result;
  }

  int64_t read_version(const YamlItem& root) {
    const YamlItem* item = root.find("format");
    if (item == nullptr) {
      complain(root.line, "expected a graph file, which has the line 'format: 1'");
      return 0;
    }
    const Argument given = argument(*item);
    const int64_t version = is_integer(given) ? given.number()->int64() : 0;
    if (version > kFormatVersion) {
      complain(item->line,
               format_text("format {} needs a newer oploom; this one reads up to format {}",
                           version, kFormatVersion));
    } else if (version < 1) {
      expected("a whole number from 1, with no quotes, for 'format'", *item);
    }
    return version;
  }

  void read_each(const Items& entries, void (Reader::*read_entry)(const YamlItem&)) {
    for (const YamlItem* entry : entries) {
      const size_t before = complaints_;
      (this->*read_entry)(*entry);
      if (complaints_ > before) reading_.incomplete_lines.insert(entry->line);
    }
  }

  void read_input(const YamlItem& item) {
    if (!check_keys(item, "an input", {"name", "dtype", "shape"}, {})) return;
    document_.graph.inputs.push_back({word(item.find("name"), "a name"),
                                      dtype(item.find("dtype")).value_or(kFloat32),
                                      shape(item.find("shape"), true), item.line});
  }

  void read_constant(const YamlItem& item) {
    if (!check_keys(item, "a constant", {"name"}, {"tensor", "dtype", "shape"})) return;
    std::string name = word(item.find("name"), "a name");
    document_.sources.push_back(read_source(item, name));
    document_.graph.constants.push_back({std::move(name), Tensor(), item.line});
  }

  void read_state(const YamlItem& item) {
    if (!check_keys(item, "a state variable", {"name"},
                    {"tensor", "dtype", "shape", "next", "key"})) {
      return;
    }
    StateVariable variable{word(item.find("name"), "a name"), Tensor(), {}, {}, item.line};
    if (const YamlItem* next = item.find("next")) variable.next = word(next, "a name");
    if (const YamlItem* key = item.find("key")) variable.key = word(key, "a name");
    document_.state_sources.push_back(read_source(item, variable.name));
    document_.graph.state.push_back(std::move(variable));
  }

  void read_parameter(const YamlItem& item) {
    if (!check_keys(item, "a parameter", {"key"}, {"value", "requires_grad"})) return;
    const std::string key = word(item.find("key"), "a name");
    Parameter parameter{key, item.find("value") ? word(item.find("value"), "a name") : key};
    parameter.line = item.line;
    if (const YamlItem* flag = item.find("requires_grad")) {
      const Argument given = argument(*flag);
      const bool is_bool = given.number() != nullptr && given.number()->dtype() == kBool;
      if (!is_bool) expected("true or false for 'requires_grad'", *flag);
      parameter.requires_grad = is_bool && given.number()->int64() != 0;
    }
    document_.graph.parameters.push_back(std::move(parameter));
  }

  ConstantSource read_source(const YamlItem& item, const std::string& name) {
    ConstantSource source;
    source.tensor = item.find("tensor") ? word(item.find("tensor"), "a tensor's name") : name;
    source.dtype = dtype(item.find("dtype"));
    if (const YamlItem* sizes = item.find("shape")) {
      source.sizes.emplace();
      for (const Argument& size : shape(sizes, false)) {
        source.sizes->push_back(size.number()->int64());
      }
    }
    return source;
  }

  void read_node(const YamlItem& item) {
    if (!check_keys(item, "a node", {"op"}, {"out", "args", "kwargs"})) return;
    Node& node = document_.graph.nodes.emplace_back();
    node.line = item.line;
    node.op = word(item.find("op"), "an op's name");
    node.args = arguments(list(item.find("args"), "'args'"));
    if (const YamlItem* out = item.find("out")) {
      for (const YamlItem* name : out->kind == Kind::List ? out->children : Items{out}) {
        node.results.push_back(word(name, "a name"));
      }
    }
    const YamlItem* keywords = item.find("kwargs");
    if (keywords == nullptr || keywords->kind == Kind::Null) return;
    if (keywords->kind != Kind::Mapping) return expected("a mapping for 'kwargs'", *keywords);
    for (size_t i = 0; i < keywords->children.size(); i += 2) {
      node.keywords.emplace_back(keywords->children[i]->text, argument(*keywords->children[i + 1]));
    }
  }

  void read_output(const YamlItem& item) {
    document_.graph.outputs.push_back({word(&item, "a name"), item.line});
  }

  void read_weights(const YamlItem& root) {
    const YamlItem* file = root.find("weights");
    const YamlItem* checksum = root.find("checksum");
    if (file == nullptr) {
      if (checksum != nullptr) complain(checksum->line, "a 'checksum' needs a 'weights' file");
      const Graph& graph = document_.graph;
      if (!graph.state.empty()) complain(graph.state[0].line, "state needs a 'weights' file");
      if (document_.sources.empty()) return;
      return complain(document_.graph.constants[0].line, "constants need a 'weights' file");
    }
    const std::string_view given = file->text;
    const std::string_view name = given.substr(given.starts_with("./") ? 2 : 0);
    if (name.empty() || name == "." || name == ".." ||
        std::ranges::any_of(name, [](char c) { return c == '/' || c == '\0'; })) {
      return expected("the name of a file in the graph's own folder for 'weights'", *file);
    }
    document_.weights = name;
    document_.weights_line = file->line;
    if (checksum == nullptr) return;
    const std::string& text = checksum->text;
    if (!text.starts_with(kChecksumPrefix) ||
        text.size() != kChecksumPrefix.size() + Checksum::kDigits ||
        text.find_first_not_of("0123456789abcdef", kChecksumPrefix.size()) != std::string::npos) {
      return expected(format_text("'{}' and {} lower-case hex digits for 'checksum'",
                                  kChecksumPrefix, Checksum::kDigits),
                      *checksum);
    }
    document_.checksum = text.substr(kChecksumPrefix.size());
  }

  GraphReading& reading_;
  GraphDocument& document_;
  size_t complaints_ = 0;
};

}  // namespace

GraphReading read_graph_text(std::string_view text) {
  const YamlTree tree(text);
  GraphReading reading;
  reading.problems = tree.problems();
  reading.gave_up = tree.root() == nullptr || !Reader(reading).read(*tree.root());
  return reading;
}

}  // namespace oploom::runtime::files
