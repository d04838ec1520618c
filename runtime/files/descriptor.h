#pragma once

#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <new>
#include <system_error>
#include <utility>

#include "core/fail.h"

namespace oploom::runtime::files {

namespace fs = std::filesystem;

/// Owns a file descriptor, or holds -1.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

/// Files move in pieces of this size, so that each is still in cache for its checksum.
inline constexpr size_t kPieceBytes = size_t{256} << 10;

[[noreturn]] inline void fail_to(const char* verb, const fs::path& path, int error = errno) {
  if (error == ENOMEM) throw std::bad_alloc();
  fail<FileError>("cannot {} '{}': {}", verb, path.string(),
                  std::generic_category().message(error));
}

/// How each public function ends on std::bad_alloc.
[[noreturn]] inline void fail_for_memory(const char* verb, const fs::path& path) {
  fail<OutOfMemoryError>("cannot {} '{}': out of host memory", verb, path.string());
}

/// The system would take a null byte for the end of the path.
inline void check_path(const fs::path& path) {
  if (path.empty() || path.native().find('\0') != std::string::npos) {
    fail<ValueError>("expected a path, not empty and with no null byte");
  }
}

/// Runs `body`, and puts the path before the message of a ValueError that it throws.
template <class Body>
auto about_file(const fs::path& path, const Body& body) {
  try {
    return body();
  } catch (ValueError& error) {
    error.add_context(path.string());
    throw;
  }
}

}  // namespace oploom::runtime::files
