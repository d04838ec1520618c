#pragma once

// The RowFold that sums floats. A few columns of a few rows at a time are added in registers, so a
// short sum never stores its totals.

#include "kernels/cpu/index/index_loops.h"
#include "kernels/cpu/simd/narrow_doubles.h"
#include "kernels/cpu/simd/narrow_floats.h"

namespace oploom::cpu::OPLOOM_LEVEL {

/// The totals of this many columns stay in the L1 cache.
inline constexpr int64_t kFoldedColumns = 512;
inline constexpr int64_t kRowsPerPass = 8;

/// The rows to prefetch while adding the `count` rows from `row` on; those themselves at the end.
OPLOOM_INLINE const int64_t* rows_after(const RowFold& fold, int64_t row, int64_t count) {
  // Narrow rows are added before the next pass's could arrive.
  const int64_t ahead = fold.width <= 32 ? 4 * kRowsPerPass : kRowsPerPass;
  return fold.rows + row + (row + count + ahead <= fold.readable ? ahead : 0);
}

/// Rows come from memory, so wider registers would gain little.
using Doubles = math::Vec<double, (kVectorBytes > 16 ? 4 : 2)>;

template <class V, bool Dense, class T>
OPLOOM_INLINE V load_doubles(const T* from, int64_t stride) {
  if constexpr (Dense && !kIs16BitFloat<T>) {
    return math::cast<double>(math::Like<T, V>::load(from));
#ifdef __AVX2__
  } else if constexpr (Dense && V::kLanes == 4) {
    return V::of(_mm256_cvtps_pd(load_narrow<T, 4>(from).raw));
#endif
  } else {
    using Lane = std::conditional_t<kIs16BitFloat<T>, float, T>;
    return math::cast<double>(
        math::from_lanes<math::Like<Lane, V>>([&](int i) -> Lane { return from[i * stride]; }));
  }
}

template <bool Dense, class T, class V>
OPLOOM_INLINE void store_doubles(T* to, int64_t stride, V x) {
  if constexpr (Dense && !kIs16BitFloat<T>) {
    math::cast<T>(x).store(to);
#ifdef __AVX2__
  } else if constexpr (Dense && V::kLanes == 4) {
    const auto floats = floats_for_narrowing(x);
    auto* target = reinterpret_cast<__m128i*>(to);
    if constexpr (std::is_same_v<T, Half>) {
      _mm_storel_epi64(target, _mm_cvtps_ph(floats.raw, _MM_FROUND_NO_EXC));
    } else {
      const auto all = math::bits(floats);
      const auto nearest = select(is_nan(floats), all, all + 0x7fff + ((all >> 16) & 1));
      const auto rounded = (__m128i)(nearest >> 16).raw;
      _mm_storel_epi64(target, _mm_packus_epi32(rounded, rounded));
    }
#endif
  } else {
    for (int i = 0; i < V::kLanes; ++i) to[i * stride] = convert<T>(x[i]);
  }
}

template <class T, bool Dense>
struct RowPass {
  T* to;
  int64_t to_stride;
  const T* from;
  int64_t from_stride;
  const int64_t* rows;
  const int64_t* later_rows;
  int64_t row_stride;
  const double* weights;
  int64_t weight_stride;
  int64_t count;
  /// Where the sums wait between passes.
  double* totals;
  bool is_first;
  bool is_last;
  bool include_self;
  /// What a mean divides by; else 1.
  int64_t terms;

  /// Sums the columns from `column` on, `Count` V's at a time, and returns the first one left.
  template <class V, int Count>
  OPLOOM_INLINE int64_t run(int64_t column, int64_t width) const {
    const int64_t to_step = Dense ? 1 : to_stride;
    const int64_t from_step = Dense ? 1 : from_stride;
    for (; column + Count * V::kLanes <= width; column += Count * V::kLanes) {
      V sums[Count];
      const auto each = [&](const auto& body) {
        unrolled<Count>([&](auto k) { body(sums[k], column + k * V::kLanes); });
      };
      if (!is_first) {
        each([&](V& sum, int64_t i) { sum = V::load(totals + i); });
      } else if (include_self) {
        each([&](V& sum, int64_t i) { sum = load_doubles<V, Dense>(to + i * to_step, to_step); });
      } else {
        each([&](V& sum, int64_t /*i*/) { sum = 0; });
      }
      for (int64_t r = 0; r < count; ++r) {
        const T* row = from + rows[r] * row_stride;
        // Spread over the work, since the processor drops prefetches that come in a burst.
        const T* later = from + later_rows[r] * row_stride;
        if (column == 0) prefetch(later, 0);
        if (Count > 1) prefetch(later + column, Count * V::kLanes * sizeof(T) - 1);
        const V weight = weights[r * weight_stride];
        each([&](V& sum, int64_t i) {
          sum = mul_add(load_doubles<V, Dense>(row + i * from_step, from_step), weight, sum);
        });
      }
      if (!is_last) {
        each([&](V& sum, int64_t i) { sum.store(totals + i); });
        continue;
      }
      if (terms > 1) each([&](V& sum, int64_t /*i*/) { sum = sum / terms; });
      each([&](V& sum, int64_t i) { store_doubles<Dense>(to + i * to_step, to_step, sum); });
    }
    return column;
  }
};

/// Adds the rows from `done` to `done + count`, in the columns from `first` to `first + width`.
template <class T, bool Dense>
OPLOOM_INLINE void sum_pass(const RowFold& fold, int64_t first, int64_t width, int64_t done,
                            int64_t count, double* totals) {
  static constexpr double kOne = 1;
  const auto* weights = static_cast<const double*>(fold.weights);
  const RowPass<T, Dense> pass{
      .to = reinterpret_cast<T*>(fold.to) + first * fold.to_stride,
      .to_stride = fold.to_stride,
      .from = reinterpret_cast<const T*>(fold.from) + first * fold.from_stride,
      .from_stride = fold.from_stride,
      .rows = fold.rows + done,
      .later_rows = rows_after(fold, done, count),
      .row_stride = fold.row_stride,
      .weights = weights != nullptr ? weights + done * fold.weight_stride : &kOne,
      .weight_stride = weights != nullptr ? fold.weight_stride : 0,
      .count = count,
      .totals = totals,
      .is_first = done == 0,
      .is_last = done + count == fold.count,
      .include_self = fold.include_self,
      .terms = fold.mean ? fold.count + (fold.include_self ? 1 : 0) : 1};
  int64_t column = 0;
  if constexpr (Dense) column = pass.template run<Doubles, 4>(column, width);
  column = pass.template run<Doubles, 1>(column, width);
  pass.template run<Single<double>, 1>(column, width);
}

template <class T, bool Dense>
[[gnu::flatten, gnu::noinline]] void sum_in_passes(const RowFold& fold) {
  alignas(kMaxVectorBytes) double totals[kFoldedColumns];
  for (int64_t first = 0; first < fold.width; first += kFoldedColumns) {
    const int64_t width = fold.width - first < kFoldedColumns ? fold.width - first : kFoldedColumns;
    for (int64_t done = 0; done < fold.count; done += kRowsPerPass) {
      const int64_t count = fold.count - done < kRowsPerPass ? fold.count - done : kRowsPerPass;
      sum_pass<T, Dense>(fold, first, width, done, count, totals);
    }
  }
}

template <class T, bool Dense>
[[gnu::flatten, gnu::noinline]] void sum_rows_as(const RowFold& fold) {
  if (fold.count > kRowsPerPass) return sum_in_passes<T, Dense>(fold);
  sum_pass<T, Dense>(fold, 0, fold.width, 0, fold.count, nullptr);
}

template <class T>
void sum_rows(const RowFold& fold) {
  const bool dense = fold.to_stride == 1 && fold.from_stride == 1;
  dense ? sum_rows_as<T, true>(fold) : sum_rows_as<T, false>(fold);
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
