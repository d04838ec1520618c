#pragma once

// The JSON that starts a .safetensors file.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "oploom/scalar_type.h"

namespace oploom::runtime::files {

/// The one key of the header that names no tensor.
inline constexpr std::string_view kMetadataKey = "__metadata__";

struct StoredTensor {
  std::string name;
  /// As the format spells it. A file may hold dtypes that oploom lacks.
  std::string dtype_code;
  std::vector<int64_t> sizes;
  /// In bytes after the header.
  size_t begin = 0;
  size_t end = 0;
};

std::string_view dtype_code(ScalarType dtype);
std::optional<ScalarType> dtype_from_code(std::string_view code);

/// Checks the header's form, but not its numbers. Throws ValueError.
std::vector<StoredTensor> parse_safetensors_header(std::string_view json);

/// Padded to a multiple of 8 bytes.
std::string safetensors_header(const std::vector<StoredTensor>& tensors);

}  // namespace oploom::runtime::files
