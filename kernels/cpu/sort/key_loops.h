#pragma once

// The loops of selection and search that are compiled for each SIMD level. They work on signed
// keys, which order as the elements do (math::sort_key), since AVX2 compares only signed integers.

#include <cstdint>
#include <type_traits>

#include "core/dtypes.h"

namespace oploom::cpu {

/// A loop may read this many keys past the end of an array, and `rank` may write as many.
inline constexpr int64_t kKeyPadding = 16;

/// How many keys are above a pivot, and how many equal it.
struct Tally {
  int64_t above;
  int64_t equal;
};

/// Key is int64_t for the dtypes of 8 bytes, and int32_t for the others.
template <class Key>
struct KeyLoops {
  /// Writes the keys of dense elements, each XORed with `flip`: -1 reverses the order.
  void (*read[kScalarTypeCount])(const void* elements, int64_t count, Key flip, Key* keys);
  /// Sets `maxima[g]` to the largest key in column g of `rows` rows. `width` is a multiple of
  /// kKeyPadding.
  void (*column_maxima)(const Key* keys, int64_t rows, int64_t width, Key* maxima);
  /// Lists the positions of the keys that are at least `least`, in order, and returns their count.
  int64_t (*find_at_least)(const Key* keys, int64_t count, Key least, int64_t* positions);
  /// Gives each key its place in a stable, descending sort, in a time that is quadratic.
  void (*rank)(const Key* keys, int64_t count, Key* ranks);
  /// Adds `step` to each position whose probe is below its needle, or with `or_equal` not above it.
  void (*advance)(const Key* probes, const Key* needles, int64_t count, bool or_equal, int64_t step,
                  int64_t* positions);
  Tally (*tally)(const Key* keys, int64_t count, Key pivot);
  /// Copies the keys above `pivot`, or else those below it, and counts them. `to` may be `keys`.
  int64_t (*keep_side)(const Key* keys, int64_t count, Key pivot, bool above, Key* to);
};

struct AllKeyLoops : KeyLoops<int32_t>, KeyLoops<int64_t> {};

const AllKeyLoops& key_loops();

/// Calls `visit.operator()<Key>()` with the type of the keys of `dtype`.
template <class Visit>
void visit_key_type(ScalarType dtype, const Visit& visit) {
  if (item_size(dtype) == 8) return visit.template operator()<int64_t>();
  visit.template operator()<int32_t>();
}

}  // namespace oploom::cpu
