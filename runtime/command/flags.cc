#include "runtime/command/flags.h"

#include <CLI/CLI.hpp>
#include <charconv>

#include "core/fail.h"

namespace oploom::runtime::command {
namespace {

using Words = std::vector<std::string>;

constexpr int kUsageStatus = 2;

/// In decimal. CLI11 would read "010" as 8, and clamp a number that is too large.
int64_t parse_count(const std::string& flag, std::string_view text, int64_t least, int64_t most) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
    fail<ValueError>("{}: expected a whole number from {}{}, but got '{}'", flag, least,
                     most < INT64_MAX ? format_text(" to {}", most) : "", text);
  }
  return value;
}

TensorFile parse_tensor_file(const std::string& flag, const std::string& text) {
  // A slash before the sign makes it part of a path.
  const size_t sign = text.find('=');
  TensorFile file{"", text};
  if (sign < text.find('/')) file = {text.substr(0, sign), text.substr(sign + 1)};
  file.is_npy = file.path.ends_with(".npy");
  if (!file.is_npy && !file.path.ends_with(".safetensors")) {
    fail<ValueError>("{}: expected a .npy or .safetensors file, but got '{}'", flag, file.path);
  }
  return file;
}

/// Declares flags under one heading of the help.
class Section {
 public:
  Section(CLI::App& app, std::string title) : app_(app), title_(std::move(title)) {}

  CLI::Option* on(const std::string& flag, bool& value, const std::string& help) {
    return app_
        .add_flag_callback(
            flag, [&value] { value = true; }, help)
        ->group(title_);
  }

  void off(const std::string& flag, bool& value, const std::string& help) {
    app_.add_flag_callback(
            flag, [&value] { value = false; }, help)
        ->group(title_);
  }

  CLI::Option* once(const std::string& flag, const std::string& type, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    return app_.add_option_function(flag, take, help)->type_name(type)->group(title_);
  }

  void repeated(const std::string& flag, const std::string& type, const std::string& help,
                const std::function<void(const std::string&)>& take) {
    const auto take_all = [take](const Words& words) { std::ranges::for_each(words, take); };
    // One value for each use, so that the flag does not swallow the graph's path.
    CLI::Option* option = app_.add_option_function<Words>(flag, take_all, help);
    option->allow_extra_args(false)->type_name(type)->group(title_);
  }

  template <class T>
  CLI::Option* count(const std::string& flag, T& value, const std::string& help, int64_t least,
                     int64_t most = INT64_MAX) {
    return once(flag, "N", help, [=, &value](const std::string& text) {
      value = parse_count(flag, text, least, most);
    });
  }

 private:
  CLI::App& app_;
  std::string title_;
};

void declare_files(Section section, Flags& flags) {
  section.repeated(
      "-i,--input", "[NAME=]FILE", "Read one input from .npy, or several by name from .safetensors",
      [&](const std::string& text) { flags.inputs.push_back(parse_tensor_file("--input", text)); });
  section.repeated("-o,--output", "[NAME=]FILE",
                   "Write one output to .npy, or all to .safetensors, and print no summary",
                   [&](const std::string& text) {
                     flags.outputs.push_back(parse_tensor_file("--output", text));
                   });
  section.repeated("--load", "PACK", "Load an op pack's library before the graph",
                   [&](const std::string& path) { flags.packs.push_back(path); });
}

void declare_random(Section section, RandomInputs& random) {
  section.on("--random", random.fill_missing, "Make up the inputs that no --input gives");
  section.count("--seed", random.seed, "Seed the inputs, and the graph's random ops (0)", 0);
  section.repeated("--dim", "NAME=N", "Give a named dim its size", [&](const std::string& text) {
    const size_t sign = text.rfind('=');
    if (sign == std::string::npos) fail<ValueError>("--dim: expected NAME=N, but got '{}'", text);
    random.named_sizes[text.substr(0, sign)] =
        parse_count("--dim", text.substr(sign + 1), 0, INT64_MAX);
  });
  section.count("--default-dim", random.default_size,
                format_text("The size of the other open dims ({})", random.default_size), 0);
  section.count("--integers-below", random.integers_below,
                format_text("Draw integers from 0 to N - 1 ({})", random.integers_below), 1);
}

void declare_measuring(Section section, Flags& flags) {
  CLI::Option* benchmark =
      section.on("--benchmark", flags.benchmark, "Print the time of each node and op");
  section.on("--json", flags.json, "Print that report as JSON")->needs(benchmark);
  section.count("--runs", flags.timing.runs, "Timed runs (about a second's worth)", 1)
      ->needs(benchmark);
  section
      .count("--warmup", flags.timing.warmup_runs,
             format_text("Runs before those ({})", flags.timing.warmup_runs), 0)
      ->needs(benchmark);
  section.once("--trace", "FILE", "Write a trace of one warm run, for Perfetto",
               [&](const std::string& path) { flags.trace = path; });
}

void declare_converting(Section section, Flags& flags) {
  CLI::Option* quantize = section.count("--quantize", flags.quantize_bits,
                                        "Shrink linear layers and embeddings to 8 or 4 bits", 4, 8);
  section.count("--output-bits", flags.output_bits, "Bits for the last layer (8)", 4, 8)
      ->needs(quantize);
  section.once("--save", "FILE", "Write the graph, and run it only if other flags ask for that",
               [&](const std::string& path) { flags.saved_graph = path; });
}

void declare_running(Section section, Flags& flags) {
  Options& options = flags.options;
  section.once("--device", "DEVICE", "cpu, cuda or cuda:N (cpu)",
               [&](const std::string& name) { flags.device = Device(name); });
  section.count("--threads", flags.threads, "The most threads for one op", 1, INT32_MAX);
  section.off("--no-fold-constants", options.fold_constants, "Compute constant nodes in every run");
  section.off("--no-remove-dead-nodes", options.remove_dead_nodes,
              "Run nodes that no output needs");
  section.off("--no-out-variants", options.use_out_variants, "Let every node allocate its results");
  section.off("--no-reuse-buffers", options.reuse_buffers, "Never write over a dying input");
  section.off("--no-fuse-pointwise", options.fuse_pointwise, "Run pointwise nodes one by one");
  section.off("--no-pack-weights", options.pack_weights, "Leave weights in their own order");
  section.off("--no-merge-subexpressions", options.merge_subexpressions, "Run every repeated node");
  section.off("--no-rewrite-patterns", options.rewrite_patterns,
              "Run formulas as they are written");
  section.off("--no-fuse-epilogues", options.fuse_epilogues,
              "Finish a product before the next node");
  section.off("--no-merge-products", options.merge_products, "Run products one by one");
  section.off("--no-channels-last", options.channels_last, "Keep each node's own memory format");
  section.on("--cuda-graphs", options.cuda_graphs, "Replay warm runs as CUDA graphs");
  section.on("--check-overlap", options.check_overlap, "Check that no result overlaps an input");
  section.on("--poison-dead-buffers", options.poison_dead_buffers, "Overwrite buffers as they die");
  section.count("--cached-plans", options.cached_plans,
                format_text("Sets of shapes to keep plans for ({})", options.cached_plans), 1);
}

}  // namespace

std::variant<Flags, int> parse_flags(int argc, const char* const* argv) {
  Flags flags;
  CLI::App app("Runs a graph file on inputs from files, or on random ones.", "oploom-run");
  app.get_formatter()->column_width(34);
  app.set_version_flag("--version", OPLOOM_VERSION);
  app.add_option("graph", flags.graph, "The graph's YAML file, or a .pt2 file of PyTorch's")
      ->type_name("FILE")
      ->required();
  app.add_flag("--describe", flags.describe, "Print the inputs and outputs, and run nothing");
  declare_files({app, "Files (each flag may be repeated)"}, flags);
  declare_random({app, "Random inputs, which are used when there is no --input"}, flags.random);
  declare_measuring({app, "Measuring"}, flags);
  declare_converting({app, "Converting"}, flags);
  declare_running({app, "Running"}, flags);
  try {
    app.parse(argc, argv);
    return flags;
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kUsageStatus;
  } catch (const ValueError& error) {
    app.exit(CLI::ValidationError(error.what()));
    return kUsageStatus;
  }
}

}  // namespace oploom::runtime::command
