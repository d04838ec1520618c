#pragma once

// The contract between the drivers, which are compiled once and choose how the work is laid out on
// threads, and the kernels, which are compiled for each functor and type.

#include "core/dtypes.h"
#include "kernels/cuda/tile/device_nest.h"
#include "kernels/math/parameter.h"

namespace oploom::cuda {

/// The widest access of one thread.
inline constexpr int kPackBytes = 16;

/// The output and the inputs. Those from kMaxOffsets on are always constants.
inline constexpr int kMaxPointwiseOperands = 9;

/// Operand 0 is the output. An input whose data is null is its constant, in the compute type.
struct PointwiseOperands {
  Operand operands[kMaxPointwiseOperands];
  uint64_t constants[kMaxPointwiseOperands];
};

/// Every operand is contiguous, aligned to a pack, and a bool or of the dtype `stored`.
struct DenseArguments : PointwiseOperands {
  ScalarType stored;
  int64_t packs;
};

inline constexpr int kStridedItems = 4;

/// The innermost loop has `row_length` elements, and is cut into kStridedItems parts. A position of
/// `range` stands for one element of each part.
struct StridedArguments : PointwiseOperands {
  int64_t row_length;
  LoopRange range;
  DeviceNests nests;
};

struct PointwiseKernels {
  int inputs;
  /// Bit i is set if input i is a mask.
  unsigned masks;
  bool gives_mask;
  /// By the dtype that is computed in.
  void (*dense[kScalarTypeCount])(DenseArguments);
  void (*strided[kScalarTypeCount])(StridedArguments);
};

/// The elements that a thread of a reduction or a scan loads at once.
inline constexpr int kAccumulatedItems = 8;

/// A block as `lanes` lanes with `sharers` threads each.
struct BlockShape {
  int lanes;
  int sharers;
  /// Whether neighbouring threads share a lane. Either way they should read neighbouring memory.
  bool sharers_first;

  __device__ __forceinline__ int lane() const {
    return static_cast<int>(sharers_first ? threadIdx.x / sharers : threadIdx.x % lanes);
  }
  __device__ __forceinline__ int sharer() const {
    return static_cast<int>(sharers_first ? threadIdx.x % sharers : threadIdx.x / lanes);
  }
  __device__ __forceinline__ int thread(int lane, int sharer) const {
    return sharers_first ? lane * sharers + sharer : sharer * lanes + lane;
  }
};

/// In `lanes`, offset 0 is the input's and the outputs' follow, as in AccumulationPlan.
struct AccumulationArguments {
  Operand input;
  Operand outputs[2];
  BlockShape shape;
  LoopRange lanes;
  DeviceNests nests;
};

/// What a position of ReductionArguments::batches gives, for the first element of that batch.
enum BatchOffset { kInputOffset, kPlaceInRow, kReducedIndex, kBatchOffsets };

/// Block (x, y) takes tile x of the lanes, and every gridDim.y-th group of their batches.
struct ReductionArguments : AccumulationArguments {
  /// A batch is elements of one row, `gap` places apart.
  LoopRange batches;
  int64_t row_length;
  int64_t row_stride;
  int64_t gap;
  int64_t reduced_count;
  math::Parameter parameter;
  /// If set, each block leaves its states here, by y and lane, instead of finishing them.
  void* partials_out;
  /// If set, `batches.trips` such states are merged for each lane, and no element is read.
  const void* partials_in;
};

struct ReductionKernel {
  void (*reduce)(ReductionArguments);
  int state_bytes;
  bool indexed;
  /// Unless null, gives the kernel to use instead for a value of the parameter.
  ReductionKernel (*choose)(double parameter);
};

/// The offset of ScanArguments::lanes that gives the step at which a segment starts.
inline constexpr int kFirstStep = 3;
inline constexpr int kLookBackBits = 2;
inline constexpr unsigned kLookBackRadix = 1U << kLookBackBits;

/// How many postings of a run come before the nodes of `level`: first the last state of each
/// segment, and then the complete nodes of each level.
__host__ __device__ inline int64_t scan_postings(unsigned segments, int level) {
  int64_t count = segments;
  for (int below = 0; below < level; ++below, segments >>= kLookBackBits) count += segments;
  return count;
}

/// Each segment of a scanned dim counts as a lane; the loop over segments is the outermost.
struct ScanArguments : AccumulationArguments {
  int64_t length;
  /// Of one step, for the input and the outputs.
  int64_t strides[3];
  int64_t segment_length;
  unsigned segments;
  /// The lanes before they are cut.
  int64_t runs;
  /// The rest is for several segments. The runs' postings are interleaved.
  int levels;
  int levels_per_sharer;
  void* postings;
  unsigned* started_blocks;
};

struct ScanKernel {
  void (*scan)(ScanArguments);
  int posting_bytes;
};

/// By the dtype that the call casts its input to.
struct ReductionKernels {
  ReductionKernel by_dtype[kScalarTypeCount];
};

struct ScanKernels {
  ScanKernel by_dtype[kScalarTypeCount];
};

}  // namespace oploom::cuda
