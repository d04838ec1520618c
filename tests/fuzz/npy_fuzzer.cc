// A file is refused with a ValueError, or gives a dense tensor that is no larger than it.

#include "oploom/runtime/files.h"
#include "tests/fuzz/fuzzed_file.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace oploom;
  try {
    const Tensor tensor = runtime::load_npy(fuzz::fuzzed_file(data, size));
    fuzz::require(tensor.is_contiguous());
    fuzz::require(static_cast<size_t>(tensor.numel() * item_size(tensor.dtype())) < size);
  } catch (const ValueError& error) {
    fuzz::check_message(error.what());
  }
  return 0;
}
