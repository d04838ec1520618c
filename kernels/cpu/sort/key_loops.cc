#include "kernels/cpu/sort/key_loops.h"

#include "kernels/cpu/simd/level.h"
#include "kernels/math/sort_key.h"

namespace oploom::cpu::OPLOOM_LEVEL {
namespace {

template <class T, class Key>
[[gnu::flatten]] void read(const void* elements, int64_t count, Key flip, Key* keys) {
  // 16-bit floats are read as integers, because the vectoriser gives up on structs.
  using Bits = std::conditional_t<kIs16BitFloat<T>, uint16_t, Stored<T>>;
  const auto* from = static_cast<const Bits*>(elements);
  flip ^= std::numeric_limits<Key>::min();
  for (int64_t i = 0; i < count; ++i) {
    keys[i] = static_cast<Key>(math::sort_key<T>(__builtin_bit_cast(Stored<T>, from[i]))) ^ flip;
  }
}

template <class Key>
[[gnu::flatten]] void column_maxima(const Key* keys, int64_t rows, int64_t width, Key* maxima) {
  using V = Full<Key>;
  for (int64_t column = 0; column < width; column += kKeyPadding) {
    constexpr int kRegisters = kKeyPadding / V::kLanes;
    V best[kRegisters];
    unrolled<kRegisters>([&](auto k) { best[k] = V::lowest(); });
    for (int64_t row = 0; row < rows; ++row) {
      unrolled<kRegisters>([&](auto k) {
        best[k] = math::at_least(best[k], V::load(keys + row * width + column + k * V::kLanes));
      });
    }
    unrolled<kRegisters>([&](auto k) { best[k].store(maxima + column + k * V::kLanes); });
  }
}

/// A bit for each lane of `keys` that is at least `least`.
template <class V>
OPLOOM_INLINE uint64_t lanes_at_least(V keys, V least) {
  [[maybe_unused]] constexpr bool kNarrow = sizeof(typename V::Lane) == 4;
  [[maybe_unused]] constexpr uint64_t kEveryLane = (uint64_t{1} << V::kLanes) - 1;
#if defined(__AVX512F__)
  return kNarrow ? _mm512_cmpge_epi32_mask((__m512i)keys.raw, (__m512i)least.raw)
                 : _mm512_cmpge_epi64_mask((__m512i)keys.raw, (__m512i)least.raw);
#elif defined(__AVX2__)
  const auto below = (keys < least).raw;
  return kEveryLane ^
         (kNarrow ? _mm256_movemask_ps((__m256)below) : _mm256_movemask_pd((__m256d)below));
#elif defined(__SSE2__)
  const auto below = (keys < least).raw;
  return kEveryLane ^ (kNarrow ? _mm_movemask_ps((__m128)below) : _mm_movemask_pd((__m128d)below));
#else
  uint64_t found = 0;
  for (int i = 0; i < V::kLanes; ++i) found |= uint64_t{keys[i] >= least[i]} << i;
  return found;
#endif
}

template <class Key>
[[gnu::flatten]] int64_t find_at_least(const Key* keys, int64_t count, Key least,
                                       int64_t* positions) {
  using V = Full<Key>;
  constexpr int64_t kBlock = 64;
  int64_t* next = positions;
  for (int64_t first = 0; first < count; first += kBlock) {
    uint64_t found = 0;
    if (first + kBlock <= count) {
      unrolled<kBlock / V::kLanes>([&](auto k) {
        found |= lanes_at_least(V::load(keys + first + k * V::kLanes), V(least)) << k * V::kLanes;
      });
    } else {
      for (int64_t i = 0; first + i < count; i += V::kLanes) {
        found |= lanes_at_least(V::load(keys + first + i), V(least)) << i;
      }
      found &= (uint64_t{1} << (count - first)) - 1;
    }
    for (; found != 0; found &= found - 1) *next++ = first + __builtin_ctzll(found);
  }
  return next - positions;
}

template <class Key>
[[gnu::flatten]] void rank(const Key* keys, int64_t count, Key* ranks) {
  using V = Full<Key>;
  const V lanes = math::from_lanes<V>([](int lane) { return lane; });
  for (int64_t first = 0; first < count; first += V::kLanes) {
    const V own = V::load(keys + first);
    const int64_t last = first + V::kLanes < count ? first + V::kLanes : count;
    // A set mask is -1 in each lane. An earlier key comes first unless it is smaller.
    V ahead = first;
    for (int64_t i = 0; i < first; ++i) ahead += V::of((own > keys[i]).raw);
    for (int64_t i = first; i < last; ++i) {
      ahead -= V::of(((own < keys[i]) | ((own == keys[i]) & (lanes > i - first))).raw);
    }
    for (int64_t i = last; i < count; ++i) ahead -= V::of((own < keys[i]).raw);
    ahead.store(ranks + first);
  }
}

template <class Key>
void advance(const Key* probes, const Key* needles, int64_t count, bool or_equal, int64_t step,
             int64_t* positions) {
  if (or_equal) {
    for (int64_t i = 0; i < count; ++i) positions[i] += step & -int64_t{probes[i] <= needles[i]};
  } else {
    for (int64_t i = 0; i < count; ++i) positions[i] += step & -int64_t{probes[i] < needles[i]};
  }
}

template <class Key>
Tally tally(const Key* keys, int64_t count, Key pivot) {
  // Counters as wide as the keys need no widening, but may hold no more than this.
  constexpr int64_t kRun = int64_t{1} << 30;
  Tally total{0, 0};
  for (int64_t first = 0; first < count; first += kRun) {
    const int64_t end = first + kRun < count ? first + kRun : count;
    Key above = 0;
    Key equal = 0;
    for (int64_t i = first; i < end; ++i) {
      above += keys[i] > pivot ? 1 : 0;
      equal += keys[i] == pivot ? 1 : 0;
    }
    total = {total.above + above, total.equal + equal};
  }
  return total;
}

template <class Key>
int64_t keep_side(const Key* keys, int64_t count, Key pivot, bool above, Key* to) {
  const Key flip = above ? 0 : -1;
  const Key bound = pivot ^ flip;
  int64_t kept = 0;
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    const Key key = keys[i];
    to[kept] = key;
    kept += (key ^ flip) > bound ? 1 : 0;
  }
  return kept;
}

template <class Key>
consteval KeyLoops<Key> make_loops() {
  KeyLoops<Key> loops{{},           column_maxima<Key>, find_at_least<Key>, rank<Key>,
                      advance<Key>, tally<Key>,         keep_side<Key>};
  for_each_dtype([&]<class T>() {
    if constexpr ((sizeof(T) == 8) == (sizeof(Key) == 8)) {
      loops.read[static_cast<int>(dtype_of<T>())] = read<T, Key>;
    }
  });
  return loops;
}

}  // namespace

extern const AllKeyLoops kKeyLoops{make_loops<int32_t>(), make_loops<int64_t>()};

}  // namespace oploom::cpu::OPLOOM_LEVEL
