// oploom-run. docs/graph-files.md describes it.

#include <unistd.h>

#include <iostream>

#include "core/fail.h"
#include "oploom/packs.h"
#include "oploom/profiler.h"
#include "oploom/runtime/files.h"
#include "oploom/runtime/quantize.h"
#include "oploom/settings.h"
#include "runtime/command/inputs.h"
#include "runtime/command/outputs.h"

namespace oploom::runtime::command {
namespace {

Graph converted_graph(const Flags& flags) {
  if (flags.graph.ends_with(".pt2")) {
    fail<ValueError>("{}: only the Python package's oploom-run can import this, with PyTorch",
                     flags.graph);
  }
  Graph graph = load_graph(flags.graph);
  if (flags.quantize_bits) {
    const auto show = [](int64_t done, int64_t total) {
      if (isatty(STDERR_FILENO) == 0) return;
      std::cerr << format_text("\rquantizing: {} of {} weights{}", done, total,
                               done == total ? "\n" : "");
    };
    QuantizeReport report;
    graph = quantize(graph, {*flags.quantize_bits, flags.output_bits, show}, &report);
    std::cerr << report.text();
  }
  if (flags.saved_graph) save(graph, *flags.saved_graph);
  return graph;
}

void run(const Flags& flags) {
  if (flags.threads) set_num_threads(*flags.threads);
  manual_seed(flags.random.seed);
  for (const std::string& pack : flags.packs) load_pack(pack);
  Graph graph = converted_graph(flags);
  if (flags.saved_graph && flags.inputs.empty() && flags.outputs.empty() &&
      !flags.random.fill_missing && !flags.benchmark && !flags.trace && !flags.describe) {
    return;
  }
  const Module module(std::move(graph), flags.options);
  if (flags.describe) {
    std::cout << module.describe();
    return;
  }
  Graph ports;
  ports.inputs = module.inputs();
  ports.outputs = module.outputs();
  const std::vector<Destination> destinations = plan_outputs(ports, flags.outputs);
  const std::vector<Tensor> inputs = gather_inputs(ports, flags, std::cerr);

  Session session = module.session();
  const std::vector<Tensor> outputs = session.run(inputs);
  write_outputs(ports, outputs, destinations);
  if (flags.trace) {
    session.reset();
    Profiler profiler;
    session.run(inputs);
    profiler.stop().export_chrome_trace(*flags.trace);
  }
  if (flags.benchmark) {
    const Report report = module.benchmark(inputs, flags.timing);
    const std::string text = flags.json ? report.json() : report.text();
    std::cout << text << (text.ends_with('\n') ? "" : "\n");
  } else if (destinations.empty()) {
    print_outputs(ports, outputs, std::cout);
  }
  if (!std::cout.flush()) fail<FileError>("cannot write to standard output");
}

}  // namespace
}  // namespace oploom::runtime::command

int main(int argc, char** argv) {
  namespace command = oploom::runtime::command;
  try {
    const std::variant<command::Flags, int> parsed = command::parse_flags(argc, argv);
    if (const int* status = std::get_if<int>(&parsed)) return *status;
    command::run(std::get<command::Flags>(parsed));
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "oploom-run: " << error.what() << '\n';
    return 1;
  }
}
