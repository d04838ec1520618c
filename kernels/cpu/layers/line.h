#pragma once

// Passes over a dense line, in the registers of one SIMD level.

#include "kernels/cpu/layers/line_loops.h"
#include "kernels/cpu/simd/row_lanes.h"

/// For use at global scope: see kernels/shared/lines.h.
#define OPLOOM_DEFINE_LINE_KERNEL(name, Arithmetic)                    \
  namespace oploom::cpu::OPLOOM_LEVEL {                                \
  extern const LineLoops name{{apply_along_rows<Arithmetic, float>},   \
                              {apply_along_rows<Arithmetic, double>}}; \
  }

namespace oploom::cpu::OPLOOM_LEVEL {

OPLOOM_INLINE int64_t least(int64_t a, int64_t b) { return a < b ? a : b; }

/// The maximum, in every lane. It passes over NaN, which then shows in a softmax's sum.
template <class T>
OPLOOM_INLINE Full<T> peak_of(const T* row, int64_t length) {
  using V = Full<T>;
  V even = V::lowest();
  V odd = V::lowest();
  int64_t at = 0;
  for (; at + 2 * V::kLanes <= length; at += 2 * V::kLanes) {
    even = at_least(even, V::load(row + at));
    odd = at_least(odd, V::load(row + at + V::kLanes));
  }
  along_row<V>(at, length, [&](int64_t i, auto lanes) {
    even = at_least(even, lanes.load(row + i, V::lowest()));
  });
  return fold_lanes(at_least(even, odd), [](V a, V b) { return at_least(a, b); });
}

/// The sum of `term(i, lanes)` over a row.
template <class V, class Term>
OPLOOM_INLINE double sum_along(int64_t length, const Term& term) {
  // So many terms are added in a lane before their sum joins the float64 total.
  constexpr int64_t kRun = 32;
  double total = 0;
  for (int64_t begin = 0; begin < length; begin += kRun * V::kLanes) {
    V sum = 0;
    along_row<V>(begin, least(length, begin + kRun * V::kLanes),
                 [&](int64_t i, auto lanes) { sum += term(i, lanes); });
    total += sum_of_lanes(sum)[0];
  }
  return total;
}

/// One row of a block, with the members that kernels/shared/lines.h describes.
template <class T>
class Line {
 public:
  using V = Full<T>;

  OPLOOM_INLINE Line(const LineBlock& block, int64_t row, const LineParameters& parameters)
      : from_(reinterpret_cast<const T*>(block.from) + row * block.from_stride),
        to_(reinterpret_cast<T*>(block.to) + row * block.to_stride),
        length_(block.columns),
        row_(row),
        parameters_(parameters) {}

  OPLOOM_INLINE int64_t length() const { return length_; }

  template <class F>
  OPLOOM_INLINE double sum(const F& f) const {
    return sum_along<V>(length_, [&](int64_t i, auto lanes) { return term(f, i, lanes, 0); });
  }

  template <class F>
  OPLOOM_INLINE double max(const F& f) const {
    V peak = V::lowest();
    along_row<V>(0, length_, [&](int64_t i, auto lanes) {
      peak = at_least(peak, term(f, i, lanes, V::lowest()));
    });
    return fold_lanes(peak, [](V a, V b) { return at_least(a, b); })[0];
  }

  /// Meanwhile it prefetches the input that lies `ahead` bytes on.
  template <class F>
  OPLOOM_INLINE void write(const F& f, int64_t ahead = 0) const {
    const auto* weight = reinterpret_cast<const T*>(parameters_.weight);
    const auto* bias = reinterpret_cast<const T*>(parameters_.bias);
    along_row<V>(0, length_, [&](int64_t i, auto lanes) {
      prefetch(from_ + i, ahead);
      V result = f(lanes.load(from_ + i));
      if (weight != nullptr) result *= lanes.load(weight + i);
      if (bias != nullptr) result += lanes.load(bias + i);
      lanes.store(result, to_ + i);
    });
  }

  OPLOOM_INLINE void set_statistic(int k, double value) const {
    parameters_.statistics[k][row_] = value;
  }

  template <class F>
  OPLOOM_INLINE double sum_pairs(const F& f) const {
    return sum_along<V>(length_, [&](int64_t i, auto lanes) {
      return term([&](V x) { return f(x, paired(i, lanes)); }, i, lanes, 0);
    });
  }

  template <class F>
  OPLOOM_INLINE void write_pairs(const F& f) const {
    along_row<V>(0, length_, [&](int64_t i, auto lanes) {
      lanes.store(f(lanes.load(from_ + i), paired(i, lanes)), to_ + i);
    });
  }

 private:
  template <class Lanes>
  OPLOOM_INLINE V paired(int64_t i, Lanes lanes) const {
    const auto* weight = reinterpret_cast<const T*>(parameters_.weight);
    const auto* rows = reinterpret_cast<const T*>(parameters_.paired);
    const V value = lanes.load(rows + row_ * parameters_.paired_stride + i);
    return weight != nullptr ? value * lanes.load(weight + i) : value;
  }

  /// f(x), with `identity` in the lanes past the end.
  template <class F, class Lanes>
  OPLOOM_INLINE V term(const F& f, int64_t i, Lanes lanes, V identity) const {
    const V value = f(lanes.load(from_ + i));
    if constexpr (std::is_same_v<Lanes, WholeLanes<V>>) return value;
    return select(first_lanes<V>(length_ - i), value, identity);
  }

  const T* from_;
  T* to_;
  int64_t length_;
  int64_t row_;
  const LineParameters& parameters_;
};

template <class Arithmetic, class T>
[[gnu::flatten]] void apply_along_rows(const LineBlock& block, const LineParameters& parameters) {
  for (int64_t row = 0; row < block.rows; ++row) {
    Arithmetic::apply(Line<T>(block, row, parameters), parameters.scalar);
  }
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
