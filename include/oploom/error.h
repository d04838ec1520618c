#pragma once

#include <exception>
#include <string>
#include <utility>

#include "oploom/export.h"

namespace oploom {

/// The base of every error that oploom throws. A call that is refused has written nothing; one that
/// runs out of memory may have written part of `out`.
class OPLOOM_API Error : public std::exception {
 public:
  explicit Error(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

  /// Puts `where` and a colon before the message.
  void add_context(const std::string& where) { message_ = where + ": " + message_; }

 private:
  std::string message_;
};

/// A dim or an index is out of range.
class OPLOOM_API IndexError : public Error {
  using Error::Error;
};

/// An argument has the wrong type or dtype.
class OPLOOM_API TypeError : public Error {
  using Error::Error;
};

/// An argument has the right type but a wrong value, shape, layout or device.
class OPLOOM_API ValueError : public Error {
  using Error::Error;
};

/// Host or device memory ran out.
class OPLOOM_API OutOfMemoryError : public Error {
  using Error::Error;
};

/// The op, form or backend does not exist in this build.
class OPLOOM_API NotImplementedError : public Error {
  using Error::Error;
};

/// A file cannot be read or written. One whose contents are wrong gives a ValueError.
class OPLOOM_API FileError : public Error {
  using Error::Error;
};

/// A device or its driver is missing or has failed.
class OPLOOM_API DeviceError : public Error {
  using Error::Error;
};

}  // namespace oploom
