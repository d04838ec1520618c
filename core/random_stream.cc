#include "core/random_stream.h"

#include <pthread.h>

#include <atomic>
#include <random>
#include <utility>

#include "oploom/settings.h"

namespace oploom {
namespace {

uint64_t seed_from_system() {
  std::random_device device;
  return uint64_t{device()} << 32 | device();
}

/// The finaliser of SplitMix64.
uint64_t mix(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

struct Generator {
  static Generator& instance() {
    static Generator generator;
    return generator;
  }

  Generator() {
    pthread_atfork([] { ++instance().forks; }, nullptr, [] { instance().branch(); });
  }

  void restart(uint64_t new_seed) {
    seed = new_seed;
    calls = 0;
    forks = 0;
  }

  /// Forked workers must not repeat their parent or each other. A child's seed comes from the
  /// parent's and from the order of the forks, so a seeded program is still reproducible.
  void branch() { restart(mix(mix(seed) + forks)); }

  std::atomic<uint64_t> seed{seed_from_system()};
  std::atomic<uint64_t> calls{0};
  std::atomic<uint64_t> forks{0};
};

thread_local RandomStream* own_stream = nullptr;

}  // namespace

SeedScope::~SeedScope() {
  if (is_started_) own_stream = outer_;
}

void SeedScope::start(uint64_t seed) {
  next_ = {mix(seed), 0};
  if (!std::exchange(is_started_, true)) outer_ = std::exchange(own_stream, &next_);
}

void manual_seed(uint64_t seed) { Generator::instance().restart(seed); }

RandomStream next_random_stream() {
  if (own_stream != nullptr) return {own_stream->seed, own_stream->call++};
  Generator& generator = Generator::instance();
  return {generator.seed, generator.calls++};
}

}  // namespace oploom
