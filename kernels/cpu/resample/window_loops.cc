#include "kernels/cpu/resample/window_loops.h"

#include <algorithm>
#include <array>

#include "kernels/cpu/simd/row_lanes.h"

namespace oploom::cpu::OPLOOM_LEVEL {
namespace {

// A fold is the state of some outputs. `factor` is a weight or an index.

template <class V>
struct WeightedSum {
  static constexpr bool kIsSum = true;
  static constexpr bool kHasIndex = false;
  V value = 0;
  V index = 0;

  OPLOOM_INLINE void step(V x, V factor) { value = mul_add(x, factor, value); }
};

template <class V>
struct Maximum {
  static constexpr bool kIsSum = false;
  static constexpr bool kHasIndex = false;
  V value = V::lowest();
  V index = 0;

  OPLOOM_INLINE void step(V x, V /*factor*/) { value = select(is_nan(x), x, at_least(value, x)); }
};

/// As in PyTorch, the first of equal maxima wins, but the last NaN.
template <class V>
struct MaximumAndIndex {
  static constexpr bool kIsSum = false;
  static constexpr bool kHasIndex = true;
  V value = V::lowest();
  V index = V::highest();

  OPLOOM_INLINE void step(V x, V factor) {
    const auto wins = (is_nan(x) & ((value == value) | (factor > index))) | (x > value) |
                      ((x == value) & (factor < index));
    value = select(wins, x, value);
    index = select(wins, factor, index);
  }
};

template <class T>
OPLOOM_INLINE T* typed(const std::byte* data) {
  return reinterpret_cast<T*>(const_cast<std::byte*>(data));
}

template <template <class> class Fold, class T>
[[gnu::flatten]] void down(const RowBatch& batch, int64_t length, const FoldedRow& to) {
  using V = Full<T>;
  T* values = typed<T>(to.values);
  T* indices = typed<T>(to.indices);
  const int count = batch.count;
  T factors[RowBatch::kMostRows];
  for (int k = 0; k < count; ++k) factors[k] = static_cast<T>(batch.factors[k]);
  // The target has room for whole registers.
  along_row<V>(0, length, [&](int64_t i, auto lanes) {
    Fold<V> fold;
    if (batch.resumes) fold.value = V::load(values + i);
    if (batch.resumes && Fold<V>::kHasIndex) fold.index = V::load(indices + i);
    for (int k = 0; k < count; ++k) fold.step(lanes.load(typed<T>(batch.rows[k]) + i), factors[k]);
    fold.value.store(values + i);
    if constexpr (Fold<V>::kHasIndex) fold.index.store(indices + i);
  });
}

template <class Fold, class V, class Lanes, class T = typename V::Lane>
OPLOOM_INLINE void finish(Fold fold, const ColumnWindows& windows, V divisor, const FoldedRow& to,
                          int64_t at, Lanes lanes) {
  if (Fold::kIsSum && windows.divisors != nullptr) fold.value = fold.value / divisor;
  lanes.store(fold.value, typed<T>(to.values) + at);
  // With a dilation, a window may hold nothing but padding.
  if constexpr (Fold::kHasIndex) {
    lanes.store(select(fold.index == V::highest(), -1, fold.index), typed<T>(to.indices) + at);
  }
}

/// Each lane is a channel.
template <template <class> class Fold, class T>
OPLOOM_INLINE void across_channels(const ColumnWindows& windows, const FoldedRow& from, T divisor,
                                   const FoldedRow& to) {
  using V = Full<T>;
  const T* weights = typed<T>(windows.weights);
  for (int64_t x = 0; x < windows.entries; ++x) {
    const auto offset = static_cast<int64_t>(typed<T>(windows.offsets)[x]);
    const auto count = static_cast<int64_t>(typed<T>(windows.counts)[x]);
    const T own = windows.divisors != nullptr ? typed<T>(windows.divisors)[x] * divisor : 1;
    along_row<V>(0, windows.channels, [&](int64_t i, auto lanes) {
      Fold<V> fold;
      for (int64_t k = 0, at = offset + i; k < count; ++k, at += windows.step) {
        V factor = Fold<V>::kIsSum && weights != nullptr ? weights[k * windows.pitch + x] : 1;
        if constexpr (Fold<V>::kHasIndex) {
          factor = V::load(typed<T>(from.indices) + at) +
                   (typed<T>(windows.pixels)[x] + static_cast<T>(k * windows.dilation));
        }
        fold.step(V::load(typed<T>(from.values) + at), factor);
      }
      finish(fold, windows, V(own), to, x * windows.channels + i, lanes);
    });
  }
}

/// Picks an element for each lane, by a permutation where they lie within two registers.
template <class V>
class Picker {
 public:
  using T = typename V::Lane;

  using Places = math::Like<Signed<sizeof(T)>, V>;

  OPLOOM_INLINE Picker(const EntryGroup& group, const std::byte* places)
      : base_(group.base), span_(group.span), places_(Places::load(places)) {}

  static constexpr bool kPermutes = kVectorBytes == 64 || (kVectorBytes == 32 && sizeof(T) == 4);

  OPLOOM_INLINE V operator()(const T* row) const {
    if constexpr (kPermutes) {
      if (span_ < 2 * V::kLanes) return near(row);
    }
    return math::from_lanes<V>([&](int lane) { return row[base_ + places_[lane]]; });
  }

  OPLOOM_INLINE V near(const T* row) const requires kPermutes {
    return this->permuted(V::load(row + base_), V::load(row + base_ + V::kLanes));
  }

 private:
#ifdef __AVX512F__
  OPLOOM_INLINE V permuted(V low, V high) const {
    const auto places = (__m512i)places_.raw;
    if constexpr (sizeof(T) == 4) {
      return V::of(_mm512_permutex2var_ps(low.raw, places, high.raw));
    } else {
      return V::of(_mm512_permutex2var_pd(low.raw, places, high.raw));
    }
  }
#elif defined(__AVX2__)
  OPLOOM_INLINE V permuted(V low, V high) const {
    const auto from = [&](V half) {
      return V::of(_mm256_permutevar8x32_ps((__m256)half.raw, (__m256i)places_.raw));
    };
    return select(places_ < V::kLanes, from(low), from(high));
  }
#else
  V permuted(V low, V high) const;
#endif

  int64_t base_;
  int64_t span_;
  Places places_;
};

/// The whole registers from entry `x` on whose windows all have `Taps` taps, and lie near each
/// other. Gives the entry after them. This is most of a row, so nothing else is decided in it.
template <template <class> class Fold, class T, int Taps>
[[gnu::noinline, gnu::flatten]] int64_t across_even_lanes(ColumnWindows windows, const T* from,
                                                          T divisor, FoldedRow to, int64_t x) {
  using V = Full<T>;
  const T* weights = Fold<V>::kIsSum ? typed<T>(windows.weights) : nullptr;
  const EntryGroup* group = windows.groups + x / V::kLanes;
  for (; x + V::kLanes <= windows.entries; x += V::kLanes, ++group) {
    if (group->fewest_taps < Taps || group->span >= 2 * V::kLanes) break;
    const Picker<V> pick(*group, windows.places + x * sizeof(T));
    Fold<V> fold;
    unrolled<Taps>([&](auto k) {
      const T* row = from + k * windows.step;
      const V value = group->is_run ? V::load(row + group->base) : pick.near(row);
      if (k == 0 && !Fold<V>::kIsSum) {
        fold.value = value;
      } else {
        fold.step(value, weights != nullptr ? V::load(weights + k * windows.pitch + x) : V(1));
      }
    });
    const bool divides = Fold<V>::kIsSum && windows.divisors != nullptr;
    finish(fold, windows, divides ? V::load(typed<T>(windows.divisors) + x) * divisor : V(1), to, x,
           WholeLanes<V>());
  }
  return x;
}

/// Each lane is an output with a window of its own.
template <template <class> class Fold, class T>
OPLOOM_INLINE void across_lanes(const ColumnWindows& windows, const FoldedRow& from, T divisor,
                                const FoldedRow& to) {
  using V = Full<T>;
  const T* weights = typed<T>(windows.weights);
  const auto any_register = [&](int64_t x, auto lanes) {
    const EntryGroup group = windows.groups[static_cast<uint64_t>(x) / V::kLanes];
    const Picker<V> pick(group, windows.places + x * sizeof(T));
    Fold<V> fold;
    for (int64_t k = 0; k < windows.most_taps; ++k) {
      V value = pick(typed<T>(from.values) + k * windows.step);
      V factor =
          Fold<V>::kIsSum && weights != nullptr ? V::load(weights + k * windows.pitch + x) : V(1);
      if constexpr (Fold<V>::kHasIndex) {
        factor = pick(typed<T>(from.indices) + k * windows.step) +
                 (V::load(typed<T>(windows.pixels) + x) + k * windows.dilation);
      }
      if (k >= group.fewest_taps) {
        const auto has_tap = V::load(typed<T>(windows.counts) + x) > static_cast<T>(k);
        value = select(has_tap, value, Fold<V>().value);
        if constexpr (Fold<V>::kHasIndex) factor = select(has_tap, factor, V::highest());
      }
      fold.step(value, factor);
    }
    const V own =
        windows.divisors != nullptr ? V::load(typed<T>(windows.divisors) + x) * divisor : V(1);
    finish(fold, windows, own, to, x, lanes);
  };
  for (int64_t x = 0; x < windows.entries; x += V::kLanes) {
    if constexpr (!Fold<V>::kHasIndex && sizeof(T) == 4 && Picker<V>::kPermutes) {
      constexpr std::array kEven{across_even_lanes<Fold, T, 1>, across_even_lanes<Fold, T, 2>,
                                 across_even_lanes<Fold, T, 3>};
      const int64_t taps = windows.most_taps;
      const EntryGroup& group = windows.groups[x / V::kLanes];
      if (taps >= 1 && taps <= std::ssize(kEven) && x + 2 * V::kLanes <= windows.entries &&
          group.fewest_taps == taps && group.span < 2 * V::kLanes) {
        x = kEven[taps - 1](windows, typed<T>(from.values), divisor, to, x);
      }
    }
    along_row<V>(x, std::min(x + V::kLanes, windows.entries), any_register);
  }
}

/// Each lane is a tap of one long window, which has no gaps and no weights.
template <template <class> class Fold, class T>
OPLOOM_INLINE void across_taps(const ColumnWindows& windows, const FoldedRow& from, T divisor,
                               const FoldedRow& to) {
  using V = Full<T>;
  const V lane_numbers = math::from_lanes<V>([](int lane) { return lane; });
  for (int64_t x = 0; x < windows.entries; ++x) {
    const auto first = static_cast<int64_t>(typed<T>(windows.offsets)[x]);
    const auto end = first + static_cast<int64_t>(typed<T>(windows.counts)[x]);
    // Several, so that a step need not wait for the one before.
    constexpr int kFolds = Fold<V>::kHasIndex ? 2 : 4;
    Fold<V> folds[kFolds];
    const auto step = [&](Fold<V>& fold, int64_t at, auto lanes) {
      V factor = 1;
      if constexpr (Fold<V>::kHasIndex) {
        factor = lanes.load(typed<T>(from.indices) + at, V::highest()) +
                 (lane_numbers + static_cast<T>(at));
      }
      fold.step(lanes.load(typed<T>(from.values) + at, Fold<V>().value), factor);
    };
    int64_t next = first;
    for (; next + kFolds * V::kLanes <= end; next += kFolds * V::kLanes) {
      unrolled<kFolds>([&](auto k) { step(folds[k], next + k * V::kLanes, WholeLanes<V>()); });
    }
    Fold<V> fold;
    unrolled<kFolds>(
        [&](auto k) { fold.step(folds[k].value, Fold<V>::kHasIndex ? folds[k].index : 1); });
    along_row<V>(next, end, [&](int64_t at, auto lanes) { step(fold, at, lanes); });
    unrolled<__builtin_ctz(V::kLanes)>([&](auto round) {
      constexpr auto kPartner = partner_lane<(V::kLanes / 2 >> decltype(round)::value)>;
      fold.step(shuffle<kPartner>(fold.value, fold.value),
                Fold<V>::kHasIndex ? shuffle<kPartner>(fold.index, fold.index) : 1);
    });
    const T own = windows.divisors != nullptr ? typed<T>(windows.divisors)[x] * divisor : 1;
    finish(fold, windows, V(own), to, x, FirstLanes<V>{1});
  }
}

template <template <class> class Fold, class T>
[[gnu::flatten]] void across(const ColumnWindows& given, const FoldedRow& from, double divisor,
                             const FoldedRow& to) {
  // Copies, which the stores cannot alias.
  ColumnWindows windows = given;
  if (windows.has_unit_divisors && divisor == 1) windows.divisors = nullptr;
  if (windows.channels > 1)
    return across_channels<Fold, T>(windows, FoldedRow(from), divisor, FoldedRow(to));
  if (windows.folds_taps) {
    return across_taps<Fold, T>(windows, FoldedRow(from), divisor, FoldedRow(to));
  }
  across_lanes<Fold, T>(windows, FoldedRow(from), divisor, FoldedRow(to));
}

template <template <class> class Fold, class T>
constexpr WindowLoop kLoop{Full<T>::kLanes, down<Fold, T>, across<Fold, T>};

}  // namespace

extern const WindowLoops kWindowLoops{
    {kLoop<WeightedSum, float>, kLoop<Maximum, float>, kLoop<MaximumAndIndex, float>},
    {kLoop<WeightedSum, double>, kLoop<Maximum, double>, kLoop<MaximumAndIndex, double>}};

}  // namespace oploom::cpu::OPLOOM_LEVEL
