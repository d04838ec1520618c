#pragma once

#include <cstdint>

#include "oploom/export.h"

namespace oploom {

/// Names the random bits of one call. The bits of an element are a pure function of this and of
/// the element's position, so they depend neither on the threads nor on the backend.
struct RandomStream {
  uint64_t seed;
  uint64_t call;
};

/// A stream that no other call since manual_seed() has had.
OPLOOM_API RandomStream next_random_stream();

/// Lets a graph take its random numbers from a seed in its state.
class SeedScope {
 public:
  SeedScope() = default;
  SeedScope(const SeedScope&) = delete;
  SeedScope& operator=(const SeedScope&) = delete;
  ~SeedScope();

  /// From now until this object ends, the thread's streams come from `seed` alone.
  void start(uint64_t seed);

 private:
  RandomStream next_{};
  RandomStream* outer_ = nullptr;
  bool is_started_ = false;
};

}  // namespace oploom
