#pragma once

// A .safetensors file is the length of its header, the header, and the tensors' bytes end to end.

#include <set>
#include <string>

#include "oploom/runtime/files.h"
#include "runtime/files/draft_file.h"
#include "runtime/files/input_file.h"

namespace oploom::runtime::files {

/// Reads the tensors that are `wanted`, or all if that is null, and leaves the file at its end.
NamedTensors read_safetensors(InputFile& file, const std::set<std::string>* wanted = nullptr);

void write_safetensors(DraftFile& file, const NamedTensors& tensors);

}  // namespace oploom::runtime::files
