#pragma once

// What the loops of matrix products share: typed operands, and how they are loaded and stored.

#include "kernels/cpu/matmul/matmul_loops.h"
#include "kernels/cpu/simd/narrow_floats.h"
#include "kernels/cpu/simd/row_lanes.h"
#include "kernels/cpu/simd/selected_dtypes.h"

namespace oploom::cpu::OPLOOM_LEVEL {

/// `sum = mul_add(a, b, sum)`. Left to itself, GCC moves the sums of a full tile from register to
/// register, and spills some.
template <class V>
OPLOOM_INLINE void accumulate(V& sum, V a, V b) {
#ifdef __FMA__
  if constexpr (V::kIsFloat) {
    auto raw = sum.raw;
    if constexpr (sizeof(typename V::Lane) == 4) {
      asm volatile("vfmadd231ps %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
    } else {
      asm volatile("vfmadd231pd %2, %1, %0" : "+v"(raw) : "v"(a.raw), "v"(b.raw));
    }
    sum.raw = raw;
    return;
  }
#endif
  sum = mul_add(a, b, sum);
}

/// A DenseProduct whose `b` has elements of type B.
template <class B>
struct Operands {
  /// The type of the sums.
  using T = std::conditional_t<sizeof(B) == 2, float, B>;
  using V = Full<T>;
  static constexpr int64_t kPanelColumns = kPanelBytes / sizeof(T);

  OPLOOM_INLINE explicit Operands(const DenseProduct& product)
      : shape(product),
        a(reinterpret_cast<const T*>(product.a)),
        a_stride(product.a_stride),
        b(reinterpret_cast<const B*>(product.b)),
        c(reinterpret_cast<const T*>(product.c)),
        out(reinterpret_cast<T*>(product.out)),
        alpha(value_of(product.alpha)),
        beta(value_of(product.beta)) {}

  OPLOOM_INLINE static T value_of(Scalar factor) {
    if constexpr (std::is_floating_point_v<T>) return static_cast<T>(factor.float64());
    return static_cast<T>(factor.int64());
  }

  /// The distance from the first column of `b` to another.
  OPLOOM_INLINE int64_t offset_of(uint64_t column) const {
    return column / kPanelColumns * shape.panel_stride + column % kPanelColumns;
  }

  /// The length of the chunk of the depth that starts there.
  OPLOOM_INLINE int64_t chunk_from(int64_t first) const {
    return shape.depth - first < shape.chunk ? shape.depth - first : shape.chunk;
  }

  OPLOOM_INLINE static V load(const B* from, WholeLanes<V> /*lanes*/ = {}) {
    if constexpr (sizeof(B) == 2) {
      return load_narrow<B>(from);
    } else {
      return V::load(from);
    }
  }

  OPLOOM_INLINE static V load(const B* from, FirstLanes<V> lanes) {
    if constexpr (sizeof(B) == 2) {
      uint16_t padded[V::kLanes] = {};
      __builtin_memcpy(padded, from, lanes.count * sizeof(B));
      return load_narrow<B>(padded);
    } else {
      return lanes.load(from);
    }
  }

  /// What a chunk's scaled sums are added to: `c` for the first, and `out` for the others.
  struct Base {
    const T* data;
    int64_t stride;
    T factor;
  };

  OPLOOM_INLINE Base base(bool is_first) const {
    return is_first ? Base{c, shape.c_stride, beta} : Base{out, shape.out_stride, 1};
  }

  const DenseProduct& shape;
  const T* a;
  int64_t a_stride;
  const B* b;
  const T* c;
  T* out;
  T alpha;
  T beta;
};

/// The table of `make<B>()` for each type of `b` that this level can read.
template <class Loop, class Make>
consteval LoopsByDType<Loop> loops_by_dtype(Make make) {
  LoopsByDType<Loop> loops{};
  const auto add_one = [&]<class B>() {
    if constexpr (kIsSelected<B>) {
      loops.by_dtype[static_cast<int>(dtype_of<B>())] = make.template operator()<B>();
    }
  };
  const auto add = [&]<class... Types>() { (add_one.template operator()<Types>(), ...); };
  add.template operator()<int32_t, int64_t, float, double>();
  if constexpr (kHasNarrowFloats) add.template operator()<Half, BFloat16>();
  return loops;
}

}  // namespace oploom::cpu::OPLOOM_LEVEL
