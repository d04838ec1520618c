#pragma once

// The contract between the core and a pack's generated table, and the registry of packs.

#include <string_view>

#include "core/cuda_backend.h"
#include "core/derivatives.h"
#include "core/op.h"
#include "oploom/packs.h"

/// The section of a pack's library that holds the version of oploom that it was built for. It is
/// read before any of the library's code runs, and keeps this name in every release.
#define OPLOOM_PACK_SECTION ".oploom_pack"

namespace oploom {

/// An in-place form whose overload has another name than its entry's.
struct InPlaceName {
  const Op* op;
  const char* name;
};

struct OpPack {
  /// Stays first in every release, since nothing else may be read until it is known to match.
  const char* version;
  /// The namespace, with which the name and the signature of each op start.
  const char* name;
  /// builtin_ops() of the copy of oploom that the pack's code calls.
  ArrayRef<const Op*> (*host)();
  /// Sorted by name.
  ArrayRef<const Op*> ops;
  /// One for each op.
  ArrayRef<const char*> docs;
  ArrayRef<InPlaceName> in_place_names;
  /// As builtin_derivatives().
  ArrayRef<Derivatives> (*derivatives)();
  /// Null in a pack that was built without CUDA.
  ArrayRef<CudaKernel> (*cuda_kernels)();
};

/// Generated.
ArrayRef<InPlaceName> builtin_in_place_names();

/// Null unless a pack has that namespace.
OPLOOM_API const OpPack* find_pack(std::string_view name);

/// "fast" for "fast::softsign", and empty for the name of a built-in op.
inline std::string_view namespace_of(std::string_view op_name) {
  const size_t end = op_name.find("::");
  return end == std::string_view::npos ? std::string_view() : op_name.substr(0, end);
}

/// Throws ValueError unless `version` is this library's.
void check_pack_version(std::string_view version);

/// The name that a call by name gives for the op's in-place form, such as "add_.Tensor".
OPLOOM_API std::string in_place_name(const Op& op);

/// The CUDA kernel of a pack's op, or null.
const Kernel* pack_cuda_kernel(const Op& op);

}  // namespace oploom
