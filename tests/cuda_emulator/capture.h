#pragma once

// Stream capture. Callers hold the Lock.

#include <functional>

#include "emulator/runtime_api.h"

namespace emulator {

/// Runs `work`, or adds it to the graph if the stream is being captured, and tells which.
bool run_unless_captured(cudaStream_t stream, const std::function<void()>& work);

/// For a call that cannot be captured: spoils the stream's capture, or those of the current
/// device, and tells if there was one.
bool spoil_capture(cudaStream_t stream);
bool spoil_captures();

/// If the stream is being captured, these make the graph the owner of the allocation, which it
/// must free. The second tells whether it is.
void note_allocation(cudaStream_t stream, void* address, size_t bytes);
bool defer_release(cudaStream_t stream, void* address);

}  // namespace emulator
