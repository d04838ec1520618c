#pragma once

// Depthwise convolution: each lane is a channel, and a few pixels share each load of the weights.
// Groups too narrow to fill a register run the same way, with each input spread over its group.

#include "kernels/cpu/conv/conv_loops.h"
#include "kernels/cpu/simd/row_lanes.h"

namespace oploom::cpu::OPLOOM_LEVEL {

/// The widths of most images are multiples of this.
inline constexpr int kSlidingPixels = 7;

template <int Group, int Input>
constexpr int input_lane(int lane) {
  return lane / Group * Group + Input;
}

/// Sum I is vector `I % Vectors` of pixel `I / Vectors`. Both ways of summing take the taps in
/// order.
template <class T, int Vectors, class Lanes, class Sums>
class DepthwiseTile;

template <class T, int Vectors, class Lanes, int... I>
class DepthwiseTile<T, Vectors, Lanes, std::integer_sequence<int, I...>> {
 public:
  OPLOOM_INLINE DepthwiseTile(const DepthwiseBlock& block, int64_t pixel, int64_t channel,
                              Lanes lanes)
      : block_(block), pixel_(pixel), channel_(channel), lanes_(lanes), sums_{V(I * 0)...} {}

  template <int... Input>
  OPLOOM_INLINE void sum_tap_by_tap(std::integer_sequence<int, Input...> /*group*/) {
    PixelPointers pointers = block_.pointers + pixel_;
    const std::byte* weights = block_.weights;
#pragma GCC unroll 1
    for (int64_t tap = 0; tap < block_.taps; ++tap) {
      ((add_input<sizeof...(Input), Input>(pointers, weights), weights += row_bytes()), ...);
      pointers += block_.pixels;
    }
    finish();
  }

  /// Each input is loaded once for all the windows that hold it. There are Width weights in a row
  /// of the kernel, and the tile reads the inputs X in a row.
  template <int... Width, int... X>
  OPLOOM_INLINE void sum_sliding(std::integer_sequence<int, Width...> /*taps*/,
                                 std::integer_sequence<int, X...> /*inputs*/) {
    constexpr int kLast = sizeof...(I) - 1;
#pragma GCC unroll 1
    for (int64_t tap = 0; tap < block_.taps; tap += sizeof...(Width)) {
      const PixelPointers pointers = block_.pointers + tap * block_.pixels + pixel_;
      const V weights[] = {load(block_.weights + (tap + Width) * row_bytes(), 0)...};
      (spread<X>(load(pointers[X <= kLast ? X : kLast + (X - kLast) * block_.pixels], 0), weights),
       ...);
    }
    finish();
  }

 private:
  using V = Full<T>;

  OPLOOM_INLINE int64_t row_bytes() const { return block_.channels * int64_t{sizeof(T)}; }

  OPLOOM_INLINE V load(const std::byte* row, int sum) const {
    return lanes_.load(reinterpret_cast<const T*>(row) + channel_ + sum % Vectors * V::kLanes);
  }

  /// Each lane has that input of its own group.
  template <int Group, int Input>
  OPLOOM_INLINE V load_input(const std::byte* row, int sum) const {
    if constexpr (Group >= V::kLanes) {
      const int64_t channel = channel_ + sum % Vectors * V::kLanes;
      return V(reinterpret_cast<const T*>(row)[(channel & -Group) + Input]);
    } else {
      const V channels = load(row, sum);
      return shuffle<input_lane<Group, Input>>(channels, channels);
    }
  }

  template <int Group, int Input>
  OPLOOM_INLINE void add_input(PixelPointers pointers, const std::byte* weights) {
    ((sums_[I] =
          mul_add(load_input<Group, Input>(pointers[I / Vectors], I), load(weights, I), sums_[I])),
     ...);
  }

  template <int X, int Width>
  OPLOOM_INLINE void spread(V input, const V (&weights)[Width]) {
    ((sums_[I] = X >= I && X < I + Width
                     ? mul_add(input, weights[(X + Width * 8 - I) % Width], sums_[I])
                     : sums_[I]),
     ...);
  }

  OPLOOM_INLINE void finish() {
    std::byte* out = block_.out + pixel_ * row_bytes();
    if (block_.terms.scales != nullptr) ((sums_[I] *= load(block_.terms.scales, I)), ...);
    if (block_.accumulates) {
      ((sums_[I] += load(out + I / Vectors * row_bytes(), I)), ...);
    } else if (block_.terms.shifts != nullptr) {
      ((sums_[I] += load(block_.terms.shifts, I)), ...);
    }
    (lanes_.store(sums_[I], reinterpret_cast<T*>(out + I / Vectors * row_bytes()) + channel_ +
                                I % Vectors * V::kLanes),
     ...);
  }

  const DepthwiseBlock& block_;
  int64_t pixel_;
  int64_t channel_;
  Lanes lanes_;
  V sums_[sizeof...(I)];
};

template <class T, int Group, int Pixels, int Vectors, class Lanes>
OPLOOM_INLINE void depthwise_strip(const DepthwiseBlock& block, int64_t pixel, int64_t end,
                                   int64_t channel, Lanes lanes) {
  for (; pixel + Pixels <= end; pixel += Pixels) {
    DepthwiseTile<T, Vectors, Lanes, Indices<Pixels * Vectors>>(block, pixel, channel, lanes)
        .sum_tap_by_tap(Indices<Group>());
  }
  if constexpr (Pixels > 1)
    depthwise_strip<T, Group, 1, Vectors>(block, pixel, end, channel, lanes);
}

template <class T, int Group = 1>
[[gnu::flatten, gnu::noinline]] void depthwise_by_taps(const DepthwiseBlock& given, int64_t begin,
                                                       int64_t end) {
  using V = Full<T>;
  // A copy, which the stores cannot alias.
  const DepthwiseBlock block = given;
  int64_t channel = 0;
  for (; channel + 2 * V::kLanes <= block.channels; channel += 2 * V::kLanes) {
    depthwise_strip<T, Group, 4, 2>(block, begin, end, channel, WholeLanes<V>());
  }
  along_row<V>(channel, block.channels, [&](int64_t i, auto lanes) {
    depthwise_strip<T, Group, 8, 1>(block, begin, end, i, lanes);
  });
}

/// For at least a tile of one row. The last tile repeats some pixels of the one before.
template <class T, int Width>
[[gnu::flatten, gnu::noinline]] void depthwise_sliding(const DepthwiseBlock& given, int64_t begin,
                                                       int64_t end) {
  const DepthwiseBlock block = given;
  for (int64_t pixel = begin; pixel < end; pixel += kSlidingPixels) {
    const int64_t first = pixel + kSlidingPixels <= end ? pixel : end - kSlidingPixels;
    along_row<Full<T>>(0, block.channels, [&](int64_t channel, auto lanes) {
      DepthwiseTile<T, 1, decltype(lanes), Indices<kSlidingPixels>>(block, first, channel, lanes)
          .sum_sliding(Indices<Width>(), Indices<kSlidingPixels + Width - 1>());
    });
  }
}

template <class T>
void depthwise(const DepthwiseBlock& block) {
  if (block.group == 4) return depthwise_by_taps<T, 4>(block, 0, block.pixels);
  if (block.group == 8) return depthwise_by_taps<T, 8>(block, 0, block.pixels);
  void (*slide)(const DepthwiseBlock&, int64_t, int64_t) = nullptr;
  if constexpr (sizeof(T) == 4) {
    if (block.sliding_width == 3) slide = depthwise_sliding<T, 3>;
    if (block.sliding_width == 5) slide = depthwise_sliding<T, 5>;
    if (block.sliding_width == 7) slide = depthwise_sliding<T, 7>;
  }
  if (slide == nullptr || block.row_pixels < kSlidingPixels)
    return depthwise_by_taps<T>(block, 0, block.pixels);
  for (int64_t row = -block.column; row < block.pixels; row += block.row_pixels) {
    const int64_t begin = row > 0 ? row : 0;
    const int64_t end =
        row + block.row_pixels < block.pixels ? row + block.row_pixels : block.pixels;
    (end - begin >= kSlidingPixels ? slide : depthwise_by_taps<T>)(block, begin, end);
  }
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
