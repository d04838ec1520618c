#pragma once

#include <functional>

namespace oploom::test {

/// Something to do while memory runs short. Only `act` is denied any.
struct Trial {
  std::function<void()> set_up = [] {};
  std::function<void()> act;
  std::function<void()> expect_done = [] {};
  std::function<void()> expect_nothing_changed = [] {};
  /// Frees what `set_up` and `act` have left.
  std::function<void()> tear_down = [] {};
};

/// Makes each allocation of `act` fail in turn: alone, and with all that follow it. It must then
/// finish anyway, or throw OutOfMemoryError, change nothing, and work when it is called again.
/// Where even the message gets no memory, the error may be std::bad_alloc. Nothing may leak.
void fail_each_allocation(const Trial& trial);

}  // namespace oploom::test
