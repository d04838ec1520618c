#pragma once

namespace oploom::test {

/// Of this thread.
int allocations_so_far();

template <class Body>
int allocations_in(const Body& body) {
  const int before = allocations_so_far();
  body();
  return allocations_so_far() - before;
}

}  // namespace oploom::test
