#pragma once

// The contract between the drivers, which are compiled once and know about strides, casts and
// threads, and the loops, which are compiled for each op, type and SIMD level and know none of
// that.

#include <cstddef>
#include <cstdint>

#include "core/dtypes.h"
#include "kernels/math/parameter.h"

namespace oploom::cpu {

/// The widest register of any level.
inline constexpr int64_t kMaxVectorBytes = 64;

/// What a pointwise loop's count is a multiple of: whole registers, of the operands and the result.
constexpr int64_t pointwise_chunk(ScalarType produces) {
  return kMaxVectorBytes >> __builtin_ctzll(item_size(produces));
}

/// Applies a functor to dense elements of the compute type. A mask comes as integers of that width.
/// An input whose bit is set in `repeated` is one register, which is read again and again.
/// With `bypass`, `out` starts a cache line, and the loop may write it past the caches.
using PointwiseLoop = void (*)(void* out, const void* const* in, unsigned repeated, int64_t count,
                               bool bypass);

struct PointwiseLoops {
  PointwiseLoop by_dtype[kScalarTypeCount];
};

inline constexpr int kMaxStateMembers = 6;

/// Reducer states, one for each lane, with each member in its own array.
struct States {
  std::byte* data;
  /// Bytes from one member's array to the next.
  int64_t pitch;
};

// Note [Streams]: a core reads memory fastest as a few streams, each in rising order and in a page
// of its own. One stream is about a third slower, and streams that share a page defeat the
// prefetcher: they take twice as long, with software prefetches or without.
inline constexpr int kStreams = 4;
inline constexpr int64_t kPageBytes = 4096;

/// Rows of dense elements of the loop's input type. Distances are in elements.
struct DenseRows {
  const void* data;
  int64_t stride;
  int64_t count;
  int64_t length;
  /// For reductions: unless 0, there are kStreams such blocks, this far apart, for the same states.
  int64_t stream_gap = 0;
  /// The distance between the indices of those blocks.
  int64_t index_gap = 0;
};

/// The types and the identity of one instance of a reducer.
struct ReducerInfo {
  ScalarType input;
  ScalarType results[2];
  int members;
  int member_bytes;
  void (*reset)(States states, int64_t lanes);
};

struct ReductionLoop : ReducerInfo {
  bool indexed;
  /// Steps state c through column c. Row r has the index `first + r`; there are no streams then.
  void (*columns)(States states, DenseRows rows, int64_t first, math::Parameter parameter);
  /// Steps state r through row r. Column c has the index `first + c`.
  void (*rows)(States states, DenseRows rows, int64_t first, math::Parameter parameter);
  void (*merge)(States into, States from, int64_t lanes);
  void (*finish)(States states, int64_t lanes, int64_t count, math::Parameter parameter,
                 void* const* results);
  /// Unless null, gives the loop to use instead for a value of the parameter.
  const ReductionLoop* (*choose)(double parameter);
};

struct ScanLoop : ReducerInfo {
  /// Steps state c through column c, and writes every result to rows with those strides, unless
  /// `results` is null.
  void (*columns)(States states, DenseRows rows, void* const* results, const int64_t* strides);
  /// The same, with state r along row r. It always writes.
  void (*rows)(States states, DenseRows rows, void* const* results, const int64_t* strides);
  /// Replaces the states of `count` successive segments, `stride` lanes apart, by the state at each
  /// one's start, and moves `running` past them all. False if the reducer cannot regroup them.
  bool (*carry)(States running, States segments, int64_t stride, int64_t count);
};

/// By the dtype that the call casts its input to.
struct ReductionLoops {
  const ReductionLoop* by_dtype[kScalarTypeCount];
};

struct ScanLoops {
  const ScanLoop* by_dtype[kScalarTypeCount];
};

}  // namespace oploom::cpu
