#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "runtime/files/quoting.h"

namespace oploom::fuzz {

inline void require(bool condition) {
  if (!condition) std::abort();
}

/// Python cannot show a message that is not UTF-8.
inline void check_message(std::string_view message) {
  require(runtime::files::utf8_prefix(message) == message);
}

/// The path of a file in memory, which holds these bytes until the next call.
inline std::string fuzzed_file(const uint8_t* data, size_t size) {
  static const int descriptor = memfd_create("fuzzed", 0);
  require(ftruncate(descriptor, 0) == 0 &&
          pwrite(descriptor, data, size, 0) == static_cast<ssize_t>(size));
  return "/proc/self/fd/" + std::to_string(descriptor);
}

}  // namespace oploom::fuzz
