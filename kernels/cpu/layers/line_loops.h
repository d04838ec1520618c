#pragma once

// The contract between the line driver and an op's loops, which are compiled for each SIMD level.

#include <cstddef>
#include <cstdint>

namespace oploom::cpu {

/// Dense rows of the loop's type; strides are in elements. The two sides may be the same.
struct LineBlock {
  const std::byte* from;
  int64_t from_stride;
  std::byte* to;
  int64_t to_stride;
  int64_t rows;
  int64_t columns;
};

/// LineArguments, as a loop sees them.
struct LineParameters {
  double scalar;
  /// Null, or dense and of the loop's type.
  const std::byte* weight;
  const std::byte* bias;
  /// Never null. Each has an element for each row.
  double* statistics[2];
  /// Null, or rows like those of the block.
  const std::byte* paired;
  int64_t paired_stride;
};

/// What is known of a line, or of a chunk of it. For softmax: the maximum, and the lifted sum of
/// exponentials about it. For a norm: the mean in two parts, and the variance.
struct LineSummary {
  int64_t length;
  double centre;
  double residue;
  double spread;
};

/// Only the first is required.
struct LineLoop {
  void (*along_rows)(const LineBlock& block, const LineParameters& parameters);
  /// For an op with no weight, bias or statistics. The lines are the block's columns.
  void (*down_columns)(const LineBlock& block) = nullptr;
  /// along_rows in three steps, so that threads can share the chunks of a long line.
  LineSummary (*summarise)(const LineBlock& block, int64_t row) = nullptr;
  LineSummary (*merge)(const LineSummary* chunks, int64_t count) = nullptr;
  void (*finish)(const LineBlock& block, int64_t row, const LineSummary& line,
                 const LineParameters& parameters) = nullptr;
};

struct LineLoops {
  LineLoop float32;
  LineLoop float64;
};

}  // namespace oploom::cpu
