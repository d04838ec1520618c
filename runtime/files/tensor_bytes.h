#pragma once

// A tensor's elements as files hold them: row-major, with no gaps.

#include "oploom/tensor.h"
#include "runtime/files/draft_file.h"
#include "runtime/files/input_file.h"

namespace oploom::runtime::files {

/// Throws ValueError for a negative size, or past the limits on rank and bytes.
size_t checked_bytes(IntList sizes, ScalarType dtype);

/// The tensor itself if it is contiguous and on the CPU, else a copy that is.
Tensor dense_on_host(const Tensor& tensor);

/// The caller has checked that the file is long enough.
Tensor read_tensor(InputFile& file, IntList sizes, ScalarType dtype);
void write_tensor(DraftFile& file, const Tensor& tensor);

}  // namespace oploom::runtime::files
