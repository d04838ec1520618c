// The micro-kernel, which keeps a tile of the result in registers for a chunk of the depth, and the
// two loops round it. A few rows of `a` stay in the L1 cache while the panels of `b` pass by.

#include "core/resource_limits.h"
#include "kernels/cpu/matmul/operands.h"

namespace oploom::cpu::OPLOOM_LEVEL {
namespace {

#if defined(__AVX512F__) || defined(__aarch64__)
constexpr int kRegisters = 32;
#else
constexpr int kRegisters = 16;
#endif

/// SSE2 waits for its multipliers, so far unrolling would only make a program larger.
constexpr bool kUnrollsFar = kRegisters == 32 || kVectorBytes > 16;

/// With a row of `b` and an element of `a`, a float tile nearly fills the registers. Integer
/// products need spare ones.
template <class B>
constexpr int kMostRows = std::is_integral_v<B> ? 4 : kTileRows;

/// With few rows, only a wide tile has enough sums to hide the latency of a multiply-add.
template <class B>
constexpr int widest_tile(int rows) {
  if (std::is_integral_v<B>) return 2;
  return rows == 1 ? 8 : rows == 2 || kRegisters == 32 ? 4 : 2;
}

// A core that shares its issue slots with another thread is slowed by every instruction that is not
// a load or a multiply-add, so the micro-kernel is unrolled far, and prefetches only once in this
// many steps.
constexpr int kStepsPerTurn = 32;
constexpr int kPrefetchLines = 4;
constexpr int64_t kPrefetchBytes = kPrefetchLines * kPanelBytes;

/// Fetches a Lookahead a few lines at a time, since a burst would stall the multiply-adds.
class Prefetcher {
 public:
  Prefetcher() = default;
  OPLOOM_INLINE Prefetcher(const Lookahead& memory, int64_t turns)
      : memory_(memory),
        per_turn_(memory.runs > 0 && turns > 0
                      ? (memory.runs * ((memory.bytes - 1) / kPrefetchBytes + 1) - 1) / turns + 1
                      : 0) {}

  OPLOOM_INLINE void take_turn() {
    for (int64_t i = 0; i < per_turn_; ++i) {
      unrolled<kPrefetchLines>(
          [&](auto line) { prefetch(memory_.data, at_ + line * kPanelBytes); });
      at_ += kPrefetchBytes;
      if (at_ < start_ + memory_.bytes) continue;
      at_ = start_ += memory_.stride;
      if (--memory_.runs == 0) per_turn_ = 0;
    }
  }

 private:
  Lookahead memory_;
  int64_t per_turn_ = 0;
  int64_t start_ = 0;
  int64_t at_ = 0;
};

/// Where a tile's rows start in the result, and in `a`, with runs as in RowPointers.
struct TileRows {
  int64_t first;
  const std::byte* const* starts;
};

struct Prefetchers {
  Prefetcher next_rows;
  Prefetcher next_panels;
};

/// Hides a pointer's origin from GCC, which would keep more values derived from it than it has
/// registers.
template <class T>
OPLOOM_INLINE T* hidden(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

/// The micro-kernel, for R rows, C vectors and I sums. GCC keeps an array in registers only if no
/// lambda captures it, and its indices are constants from the start.
template <class B, class Rows, class Vectors, class Sums>
class Tile;

template <class B, int... R, int... C, int... I>
class Tile<B, std::integer_sequence<int, R...>, std::integer_sequence<int, C...>,
           std::integer_sequence<int, I...>> {
 public:
  /// One chunk of the depth, from `first` on. The last vector may pass the last column, if `b` is
  /// padded or it is the only one.
  [[gnu::flatten, gnu::noinline]] static void multiply(const Operands<B>& in, const TileRows& rows,
                                                       int64_t column, int64_t first,
                                                       Prefetchers& prefetchers) {
    Tile tile(in, column, first);
    if (kVectors == 1 && !in.shape.is_padded && in.shape.columns - column < V::kLanes) {
      tile.sum(in, rows, column, first, prefetchers, FirstLanes<V>{in.shape.columns - column});
    } else {
      tile.sum(in, rows, column, first, prefetchers, WholeLanes<V>());
    }
    // Otherwise the addresses of the stores are worked out early, and spilled.
    const Operands<B>& late = *hidden(&in);
    const int64_t left = late.shape.columns - column - (kVectors - 1) * V::kLanes;
    left < V::kLanes ? tile.finish(late, rows.first, column, first, FirstLanes<V>{left})
                     : tile.finish(late, rows.first, column, first, WholeLanes<V>());
  }

 private:
  using T = typename Operands<B>::T;
  using V = Full<T>;
  static constexpr int kVectors = sizeof...(C);
  /// The tiles that do most of the work, and the tall ones of a product with few columns.
  static constexpr bool kIsWidest = V::kIsFloat && kVectors == widest_tile<B>(sizeof...(R));
  static constexpr bool kIsUnrolled = kIsWidest || (V::kIsFloat && sizeof...(R) == kTileRows);
  static constexpr int kUnroll = !kUnrollsFar                            ? 2
                                 : !kIsWidest                            ? 4
                                 : sizeof...(I) > 12 || sizeof...(R) < 5 ? 8
                                                                         : 16;
  static constexpr int64_t kPanelColumns = Operands<B>::kPanelColumns;

  OPLOOM_INLINE Tile(const Operands<B>& in, int64_t column, int64_t first)
      : sums_{V(I * 0)...},
        b_{(in.b + in.offset_of(column + C * V::kLanes) + first * in.shape.b_stride)...} {}

  /// Where a sum lies in a matrix with that row stride.
  template <int Sum>
  OPLOOM_INLINE static int64_t place(int64_t stride) {
    return Sum / kVectors * stride + Sum % kVectors * V::kLanes;
  }

  template <int Sum>
  OPLOOM_INLINE static void prefetch_line(const T* out, int64_t stride) {
    if (Sum % kVectors * kVectorBytes % kPanelBytes == 0) prefetch(out + place<Sum>(stride), 0);
  }

  template <class Lanes>
  OPLOOM_INLINE void step(int64_t a_offset, int64_t b_offset, Lanes lanes) {
    const V line[] = {Operands<B>::load(b_[C] + b_offset, lanes)...};
    (accumulate(sums_[I], V(a_[I / kVectors][a_offset]), line[I % kVectors]), ...);
  }

  template <int... Step>
  OPLOOM_INLINE void take_packed_steps(std::integer_sequence<int, Step...> /*steps*/) {
    (step(Step, Step * kPanelColumns, WholeLanes<V>()), ...);
    ((a_[R] = hidden(a_[R] + kUnroll)), ...);
    ((b_[C] = hidden(b_[C] + kUnroll * kPanelColumns)), ...);
  }

  template <class Lanes>
  OPLOOM_INLINE void take_steps(int64_t steps, int64_t b_stride, Prefetchers& prefetchers,
                                Lanes lanes) {
    if constexpr (kIsUnrolled && std::is_same_v<Lanes, WholeLanes<V>>) {
      if (b_stride == kPanelColumns) {
#pragma GCC unroll 1
        for (; steps >= kUnroll; steps -= kUnroll) {
          if (kIsWidest && (steps & (kStepsPerTurn - kUnroll)) == 0) {
            prefetchers.next_rows.take_turn();
            prefetchers.next_panels.take_turn();
          }
          take_packed_steps(Indices<kUnroll>());
        }
      }
    }
#pragma GCC unroll 1
    for (int64_t at = 0; at < steps; ++at) step(at, at * b_stride, lanes);
    ((b_[C] += steps * b_stride), ...);
  }

  template <class Lanes>
  OPLOOM_INLINE void sum(const Operands<B>& in, const TileRows& rows, int64_t column, int64_t first,
                         Prefetchers& prefetchers, Lanes lanes) {
    int64_t left = in.chunk_from(first);
    if (kIsWidest && left >= kStepsPerTurn) {
      const T* out = in.out + rows.first * in.shape.out_stride + column;
      (prefetch_line<I>(out, in.shape.out_stride), ...);
    }
    const int64_t length = in.shape.pointers.length;
    const std::byte* const* starts = rows.starts;
    int64_t at = first + in.shape.pointers.skipped;
    for (; at >= length; at -= length) starts += in.shape.rows;
#pragma GCC unroll 1
    while (left > 0) {
      ((a_[R] = reinterpret_cast<const T*>(starts[R]) + at), ...);
      const int64_t steps = left < length - at ? left : length - at;
      take_steps(steps, in.shape.b_stride, prefetchers, lanes);
      left -= steps;
      if (left == 0) break;
      starts += in.shape.rows;
      at = 0;
    }
  }

  template <int Sum, class Lanes>
  OPLOOM_INLINE static auto lanes_of(Lanes last) {
    if constexpr (Sum % kVectors == kVectors - 1) {
      return last;
    } else {
      return WholeLanes<V>();
    }
  }

  template <class Lanes>
  OPLOOM_INLINE void finish(const Operands<B>& in, int64_t row, int64_t column, int64_t first,
                            Lanes last) {
    if (in.alpha != 1) ((sums_[I] *= in.alpha), ...);
    if (const auto* scales = reinterpret_cast<const T*>(in.shape.scales); scales != nullptr) {
      const V factors[] = {lanes_of<C>(last).load(scales + column + C * V::kLanes)...};
      ((sums_[I] *= factors[I % kVectors]), ...);
    }
    if (const auto base = in.base(first == 0); base.data != nullptr) {
      const T* c = base.data + row * base.stride + column;
      (accumulate(sums_[I], lanes_of<I>(last).load(c + place<I>(base.stride)), V(base.factor)),
       ...);
    }
    const int64_t stride = in.shape.out_stride;
    T* out = in.out + row * stride + column;
    (lanes_of<I>(last).store(sums_[I], out + place<I>(stride)), ...);
  }

  V sums_[sizeof...(I)];
  const T* a_[sizeof...(R)];
  const B* b_[kVectors];
};

template <class B, int Rows, int Vectors>
constexpr auto kMultiplyTile =
    Tile<B, Indices<Rows>, Indices<Vectors>, Indices<Rows * Vectors>>::multiply;

/// Some rows of the result, in the widest tiles that fit in `vectors` from `column` on.
template <class B, int Rows, int Vectors>
OPLOOM_INLINE void multiply_rows(const Operands<B>& in, const TileRows& rows, int64_t column,
                                 int64_t vectors, Prefetchers& prefetchers) {
  // Five vectors go faster as three and two than as four and one.
  constexpr bool kHasThrees = Vectors == 4 && Rows > 2;
  for (; vectors >= Vectors && !(kHasThrees && vectors == 5); vectors -= Vectors) {
    int64_t first = 0;
    do {
      kMultiplyTile<B, Rows, Vectors>(in, rows, column, first, prefetchers);
    } while ((first += in.shape.chunk) < in.shape.depth);
    column += Vectors * Operands<B>::V::kLanes;
  }
  if constexpr (Vectors > 1) {
    // A part of a vector that cannot be read whole is a tile of its own.
    constexpr int kNext = kHasThrees ? 3 : (Vectors + 1) / 2;
    const bool adds_part =
        kNext == 1 && column + vectors * Operands<B>::V::kLanes < in.shape.columns;
    multiply_rows<B, Rows, kNext>(in, rows, column, vectors + (adds_part ? 1 : 0), prefetchers);
  }
}

/// The memory of some rows of `a`. With pointers, it guesses that they are evenly spaced.
template <class T>
OPLOOM_INLINE Lookahead rows_from(const DenseProduct& product, int64_t first, int64_t count) {
  constexpr int64_t kSize = sizeof(T);
  const auto& [starts, length, skipped] = product.pointers;
  if (starts == nullptr) {
    return {product.a + first * product.a_stride * kSize, product.depth * kSize,
            product.a_stride * kSize, count};
  }
  const int64_t elements = product.depth < length - skipped ? product.depth : length - skipped;
  const auto address = [&](int64_t row) {
    return reinterpret_cast<intptr_t>(product.pointers.starts[row]);
  };
  return {starts[first] + skipped * kSize, elements * kSize, address(first + 1) - address(first),
          count};
}

template <class B>
void multiply_tiles(const DenseProduct& product) {
  using T = typename Operands<B>::T;
  constexpr int kRows = kMostRows<B>;
  const Operands<B> in(product);
  const bool is_strided = product.pointers.starts == nullptr;
  // Rows that are a multiple of 2 KiB apart fall into the same sets of the L1 cache. The wider
  // tiles of 32 registers lose more by a copy than by that.
  constexpr int64_t kPitch = kChunkDepth + Operands<B>::kPanelColumns;
  const int64_t row_bytes = product.a_stride * int64_t{sizeof(T)};
  const bool copies_rows = kRegisters < 32 && is_strided && row_bytes % 2048 == 0 &&
                           product.depth <= kChunkDepth &&
                           product.columns >= 8 * Operands<B>::kPanelColumns;
  alignas(kPanelBytes) T copy[kRows * kPitch];
  const std::byte* starts[kRows];
  const int64_t vectors =
      (product.columns + (product.is_padded ? Full<T>::kLanes - 1 : 0)) / Full<T>::kLanes;
  const int64_t turns_per_row =
      product.columns / (widest_tile<B>(kRows) * Full<T>::kLanes) * (product.depth / kStepsPerTurn);
  // So few rows of `a` are still in the L2 cache from the previous block.
  const bool rows_are_cached =
      product.rows * product.depth * int64_t{sizeof(T)} <= l2_cache_bytes() / 4;
  Prefetchers prefetchers{{}, {product.next, turns_per_row * ((product.rows - 1) / kRows + 1)}};
  for (int64_t row = 0; row < product.rows;) {
    // The last two tiles share their rows evenly, since a low tile leaves the multipliers idle.
    const int64_t left = product.rows - row;
    const int64_t rows = left <= kRows ? left : left < 2 * kRows ? (left + 1) / 2 : kRows;
    if (left > rows + 1 && !rows_are_cached) {
      prefetchers.next_rows = {rows_from<T>(product, row + rows, kRows), turns_per_row};
    }
    for (int r = 0; r < rows && is_strided; ++r) {
      starts[r] = product.a + (row + r) * row_bytes;
      if (!copies_rows) continue;
      __builtin_memcpy(copy + r * kPitch, starts[r], product.depth * sizeof(T));
      starts[r] = reinterpret_cast<const std::byte*>(copy + r * kPitch);
    }
    const TileRows tile{row, is_strided ? starts : product.pointers.starts + row};
    unrolled<kRows>([&](auto r) {
      constexpr int kCount = decltype(r)::value + 1;
      if (rows == kCount)
        multiply_rows<B, kCount, widest_tile<B>(kCount)>(in, tile, 0, vectors, prefetchers);
    });
    row += rows;
  }
}

/// A few rows at a time, so that both the reads and the writes move through memory in order.
template <class B>
[[gnu::flatten]] void pack(const DenseProduct& product, std::byte* to, int64_t panel_stride) {
  using In = Operands<B>;
  using V = typename In::V;
  constexpr int64_t kRows = 8;
  const In in(product);
  const int64_t b_stride = product.b_stride;
  for (int64_t first = 0; first < product.depth; first += kRows) {
    const int64_t rows = product.depth - first < kRows ? product.depth - first : kRows;
    along_row<V>(0, product.columns, [&](uint64_t column, auto lanes) {
      const B* from = in.b + in.offset_of(column) + first * b_stride;
      auto* panel = reinterpret_cast<typename In::T*>(to) + first * In::kPanelColumns +
                    column / In::kPanelColumns * panel_stride + column % In::kPanelColumns;
      for (int64_t row = 0; row < rows; ++row) {
        in.load(from + row * b_stride, lanes).store(panel + row * In::kPanelColumns);
      }
    });
  }
}

}  // namespace

extern const TileLoops kTileLoops = loops_by_dtype<TileLoop>([]<class B>() {
  return TileLoop{multiply_tiles<B>, pack<B>};
});

}  // namespace oploom::cpu::OPLOOM_LEVEL
