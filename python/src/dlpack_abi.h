#pragma once

// The structs of DLPack 1.x. nanobind has the inner ones; Debian's dlpack.h is 0.6, which lacks the
// versioned struct and so the read-only flag.

#include <nanobind/ndarray.h>

#include <cstdint>

#include "oploom/scalar_type.h"

namespace oploom::python::dlpack {

using Device = nanobind::dlpack::device;
using DType = nanobind::dlpack::dtype;
using Layout = nanobind::dlpack::dltensor;

inline constexpr uint32_t kMajorVersion = 1;
inline constexpr uint32_t kMinorVersion = 0;
inline constexpr uint64_t kReadOnly = 1;
inline constexpr uint64_t kIsCopied = 2;

/// DLManagedTensor.
struct Legacy {
  static constexpr const char* kName = "dltensor";
  static constexpr const char* kUsedName = "used_dltensor";

  Layout layout;
  void* context = nullptr;
  void (*deleter)(Legacy*) = nullptr;
};

/// DLManagedTensorVersioned.
struct Versioned {
  static constexpr const char* kName = "dltensor_versioned";
  static constexpr const char* kUsedName = "used_dltensor_versioned";

  uint32_t major = kMajorVersion;
  uint32_t minor = kMinorVersion;
  void* context = nullptr;
  void (*deleter)(Versioned*) = nullptr;
  uint64_t flags = 0;
  Layout layout;
};

/// The start of DLPackExchangeAPI, which a producer's type may offer since DLPack 1.2.
struct ExchangeApi {
  static constexpr const char* kName = "dlpack_exchange_api";

  uint32_t major;
  uint32_t minor;
  const ExchangeApi* older;
  void (*allocate)();
  /// Returns 0, or sets a Python error. It synchronises no stream.
  int (*export_object)(void* object, Versioned** managed);
};

constexpr DType describe(ScalarType dtype) {
  using Code = nanobind::dlpack::dtype_code;
  const Code code = dtype == kBool       ? Code::Bool
                    : dtype == kUInt8    ? Code::UInt
                    : dtype == kBFloat16 ? Code::Bfloat
                    : is_floating(dtype) ? Code::Float
                                         : Code::Int;
  return {static_cast<uint8_t>(code), static_cast<uint8_t>(8 * item_size(dtype)), 1};
}

}  // namespace oploom::python::dlpack
