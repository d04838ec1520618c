// Dense casts between every pair of dtypes. The compiler vectorises convert(); only for the
// 16-bit floats are there instructions that it does not find.

#include "kernels/cpu/simd/narrow_doubles.h"
#include "kernels/cpu/simd/narrow_floats.h"
#include "kernels/cpu/transfer.h"

namespace oploom::cpu::OPLOOM_LEVEL {
namespace {

template <class To, class From>
[[gnu::flatten, gnu::noinline]] void cast_directly(void* destination, const void* source,
                                                   int64_t count) {
  // 16-bit floats are moved as integers, because the vectoriser gives up on structs.
  using Read = std::conditional_t<kIs16BitFloat<From>, uint16_t, Stored<From>>;
  using Write = std::conditional_t<kIs16BitFloat<To>, uint16_t, Stored<To>>;
  auto* to = static_cast<Write*>(destination);
  const auto* from = static_cast<const Read*>(source);
  int64_t done = 0;
  constexpr int kLanes = Full<float>::kLanes;
  if constexpr (kHasNarrowFloats && std::is_same_v<To, float> && kIs16BitFloat<From>) {
    for (; done + kLanes <= count; done += kLanes) load_narrow<From>(from + done).store(to + done);
  } else if constexpr (kHasNarrowFloats && kIs16BitFloat<To> && std::is_same_v<From, float>) {
    for (; done + 2 * kLanes <= count; done += 2 * kLanes) {
      store_narrow(static_cast<To*>(destination) + done, Full<float>::load(from + done),
                   Full<float>::load(from + done + kLanes));
    }
  }
  for (int64_t i = done; i < count; ++i) {
    Stored<From> element;
    if constexpr (kIs16BitFloat<From>) {
      element.bits = from[i];
    } else {
      element = from[i];
    }
    if constexpr (kIs16BitFloat<To>) {
      to[i] = convert_stored<To, From>(element).bits;
    } else {
      to[i] = convert_stored<To, From>(element);
    }
  }
}

template <class From>
[[gnu::flatten, gnu::noinline]] void prepare_narrowing(float* to, const void* source,
                                                       int64_t count) {
  const auto* from = static_cast<const From*>(source);
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<From, int64_t>) {
      to[i] = float_for_narrowing(from[i]);
    } else {
      to[i] = floats_for_narrowing(Single<double>(from[i])).raw;
    }
  }
}

/// A 16-bit float comes from and goes to float32, so the other pairs take two steps.
template <class To, class From>
void cast_through_float(void* to, const void* from, int64_t count) {
  alignas(kMaxVectorBytes) float middle[kTileElements];
  if constexpr (kIs16BitFloat<To> && sizeof(From) >= 4) {
    prepare_narrowing<From>(middle, from, count);
  } else {
    cast_directly<float, From>(middle, from, count);
  }
  cast_directly<To, float>(to, middle, count);
}

consteval CastLoops make_cast_loops() {
  CastLoops loops{};
  for_each_dtype([&]<class From>() {
    for_each_dtype([&]<class To>() {
      CastLoop& loop =
          loops.from_to[static_cast<int>(dtype_of<From>())][static_cast<int>(dtype_of<To>())];
      constexpr bool kHasFloat = std::is_same_v<To, float> || std::is_same_v<From, float>;
      if constexpr (std::is_same_v<To, From>) {
        loop = nullptr;
      } else if constexpr ((kIs16BitFloat<To> || kIs16BitFloat<From>)&&!kHasFloat) {
        loop = cast_through_float<To, From>;
      } else {
        loop = cast_directly<To, From>;
      }
    });
  });
  return loops;
}

}  // namespace

extern const CastLoops kCastLoops = make_cast_loops();

}  // namespace oploom::cpu::OPLOOM_LEVEL
