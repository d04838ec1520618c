// Text is never met with an exception. If it has no problems, it can be written and read again.

#include "runtime/files/graph_document.h"
#include "tests/fuzz/fuzzed_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace oploom;
  using namespace runtime::files;
  const GraphReading reading = read_graph_text({reinterpret_cast<const char*>(data), size});
  for (const runtime::Problem& problem : reading.problems) fuzz::check_message(problem.message);
  if (!reading.problems.empty()) return 0;
  fuzz::require(!reading.gave_up);
  const std::string text = write_graph_text(reading.document);
  const GraphReading again = read_graph_text(text);
  fuzz::require(again.problems.empty() && write_graph_text(again.document) == text);
  return 0;
}
