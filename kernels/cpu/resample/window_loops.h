#pragma once

// The two passes over a row of pooling or resizing, which are compiled for each SIMD level.
// Elements, weights and indices all have the loop's type.

#include <cstddef>
#include <cstdint>

namespace oploom::cpu {

/// A row of elements, and for maxima with indices, a row of those.
struct FoldedRow {
  std::byte* values;
  std::byte* indices;
};

/// Rows of the input, to be folded element by element.
struct RowBatch {
  static constexpr int kMostRows = 16;

  const std::byte* rows[kMostRows];
  /// For a sum, each row's weight. For a maximum, the index of its first pixel.
  double factors[kMostRows];
  int count = 0;
  /// Whether the target already holds the fold of earlier rows.
  bool resumes = false;
};

/// The entries that share a register.
struct EntryGroup {
  /// The lowest of their offsets, and how far the highest lies beyond it.
  int64_t base;
  int64_t span;
  int64_t fewest_taps;
  /// Whether each offset is one more than the last.
  bool is_run;
};

/// The windows along the width. An entry is an output pixel, or with few channels, an element: then
/// each lane picks its own inputs, and the arrays are padded to whole registers.
struct ColumnWindows {
  int64_t entries;
  /// The elements of an entry.
  int64_t channels;
  /// From a tap to the next, in elements and in pixels.
  int64_t step;
  int64_t dilation;
  /// Of the first tap of each entry: its offset in the row, and its pixel.
  const std::byte* offsets;
  const std::byte* pixels;
  const std::byte* counts;
  int64_t most_taps;
  /// For the entries that pick: their groups, and as integers their offsets from the group's base.
  const EntryGroup* groups;
  const std::byte* places;
  bool has_unit_divisors;
  /// Each lane takes a tap of one long window instead. Nothing past the row is read then.
  bool folds_taps;
  /// Each may be null. The weights have a row of `pitch` for each tap.
  const std::byte* divisors;
  const std::byte* weights;
  int64_t pitch;
};

/// A loop may read this far beyond the taps of a FoldedRow, but ignores what it finds.
inline constexpr int64_t kSpareElements = 32;

/// A window of this many taps pays for folding the lanes of a register.
inline constexpr int64_t kLongWindow = 16;

struct WindowLoop {
  int64_t lanes;
  void (*down)(const RowBatch& batch, int64_t length, const FoldedRow& to);
  /// Sums that have divisors are divided by `divisor` too.
  void (*across)(const ColumnWindows& windows, const FoldedRow& from, double divisor,
                 const FoldedRow& to);
};

/// By Fold.
struct WindowLoops {
  WindowLoop float32[3];
  WindowLoop float64[3];
};

}  // namespace oploom::cpu
