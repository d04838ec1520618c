#pragma once

#include <cstddef>
#include <memory>
#include <string>

namespace oploom::runtime::files {

/// The 64-bit XXH3 of a stream of bytes. It finds damage, not tampering.
class Checksum {
 public:
  static constexpr size_t kDigits = 16;

  Checksum();
  ~Checksum();

  void add(const void* data, size_t bytes);
  /// In lower-case hex, as `xxhsum -H3` prints it.
  std::string digits() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace oploom::runtime::files
