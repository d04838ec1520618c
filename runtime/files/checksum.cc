#include "runtime/files/checksum.h"

// Compiled into this file, so the library needs no libxxhash at run time.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "core/fail.h"

static_assert(XXH_VERSION_NUMBER >= 800, "XXH3 gave other values before xxHash 0.8");

namespace oploom::runtime::files {

struct Checksum::State {
  XXH3_state_t xxh3;
};

Checksum::Checksum() : state_(std::make_unique<State>()) { XXH3_64bits_reset(&state_->xxh3); }

Checksum::~Checksum() = default;

void Checksum::add(const void* data, size_t bytes) {
  XXH3_64bits_update(&state_->xxh3, data, bytes);
}

std::string Checksum::digits() const {
  return format_text("{:016x}", XXH3_64bits_digest(&state_->xxh3));
}

}  // namespace oploom::runtime::files
