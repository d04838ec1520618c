#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "oploom/runtime/module.h"

namespace oploom::runtime::command {

/// A .npy or .safetensors file on the command line, as `FILE` or `NAME=FILE`.
struct TensorFile {
  /// Empty if none was given.
  std::string name;
  std::string path;
  bool is_npy = false;
};

struct RandomInputs {
  /// Even where some inputs come from files.
  bool fill_missing = false;
  uint64_t seed = 0;
  std::map<std::string, int64_t> named_sizes;
  int64_t default_size = 8;
  /// 0 and 1 are indices into nearly any table, and are also a mask.
  int64_t integers_below = 2;
};

struct Flags {
  std::string graph;
  std::vector<std::string> packs;
  std::vector<TensorFile> inputs;
  std::vector<TensorFile> outputs;
  RandomInputs random;
  Device device;
  std::optional<int> threads;
  Options options;
  bool describe = false;
  bool benchmark = false;
  bool json = false;
  BenchmarkOptions timing;
  std::optional<std::string> trace;
  std::optional<int64_t> quantize_bits;
  int64_t output_bits = 8;
  std::optional<std::string> saved_graph;
};

/// The flags, or else the exit status, once the help, the version or a mistake has been printed.
std::variant<Flags, int> parse_flags(int argc, const char* const* argv);

}  // namespace oploom::runtime::command
