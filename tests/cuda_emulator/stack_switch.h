#pragma once

// Tells AddressSanitizer which stack is in use, as Boost.Context's assembly does not.

#include <cstddef>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>
#endif

namespace emulator {

struct Stack {
  const void* bottom = nullptr;
  size_t bytes = 0;
  /// The sanitizer's own frames, while this stack waits.
  void* fake_frames = nullptr;
};

inline void before_switch([[maybe_unused]] Stack& from, [[maybe_unused]] const Stack& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_start_switch_fiber(&from.fake_frames, to.bottom, to.bytes);
#endif
}

/// Also learns where `from` is, which for the caller's own stack is not known otherwise.
inline void after_switch([[maybe_unused]] Stack& from, [[maybe_unused]] const Stack& to) {
#ifdef __SANITIZE_ADDRESS__
  __sanitizer_finish_switch_fiber(to.fake_frames, &from.bottom, &from.bytes);
#endif
}

}  // namespace emulator
