// A file is refused with a ValueError, or gives tensors that together are no larger than it.

#include "oploom/runtime/files.h"
#include "tests/fuzz/fuzzed_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace oploom;
  try {
    size_t bytes = 0;
    for (const auto& [name, tensor] : runtime::load_safetensors(fuzz::fuzzed_file(data, size))) {
      bytes += tensor.numel() * item_size(tensor.dtype());
    }
    fuzz::require(bytes < size);
  } catch (const ValueError& error) {
    fuzz::check_message(error.what());
  }
  return 0;
}
