#pragma once

// The two kernels of a pointwise functor and compute type.

#include "kernels/cuda/tile/elements.h"
#include "kernels/cuda/tile/kernel_arguments.h"
#include "kernels/math/functor.h"

namespace oploom::cuda {

using math::Signature;

/// A functor on Items elements of type T. The signature is spelled out, because nvcc cannot launch
/// a kernel that has an object among its template arguments.
template <class Functor, int Inputs, unsigned Masks, bool GivesMask, class T>
struct Applied {
  using Compute = T;
  using Result = std::conditional_t<GivesMask, bool, T>;
  template <int K>
  using Input = std::conditional_t<(Masks >> K & 1) != 0, bool, T>;
  using Indices = std::make_integer_sequence<int, Inputs>;
  static constexpr bool kGivesMask = GivesMask;

  template <int K>
  __device__ __forceinline__ static auto argument(Stored<Input<K>> x) {
    using V = math::Vec<T, 1>;
    if constexpr ((Masks >> K & 1) != 0) {
      return math::MaskOf<V>{x != 0};
    } else {
      return V::of(x);
    }
  }

  template <int... K>
  __device__ __forceinline__ static Stored<Result> on(Stored<Input<K>>... inputs) {
    const Stored<Result> result = Functor()(argument<K>(inputs)...).raw;
    if constexpr (std::is_floating_point_v<Result> && Inputs > 1 && Masks == 0) {
      // Which of two NaNs a sum or a product keeps depends on the order that the compiler gave its
      // operands, which may differ between the two kernels. A functor with a mask only selects.
      // With three inputs, two others can make the second NaN, as 0 * inf does.
      const int nans = (int{inputs != inputs} + ...);
      if (nans > (Inputs > 2 ? 0 : 1) && result != result)
        return std::numeric_limits<T>::quiet_NaN();
    }
    return result;
  }
};

template <class T, int Items>
struct alignas(sizeof(T) * Items) Pack {
  T values[Items];
};

/// One access for each operand. All are loaded before any is used.
template <class Op, class Memory, int... K>
__device__ __forceinline__ void map_packs(const DenseArguments& args,
                                          std::integer_sequence<int, K...> /*indices*/) {
  constexpr int kItems = kPackBytes / sizeof(Memory);
  using Out = std::conditional_t<Op::kGivesMask, bool, Memory>;
  const auto load = [&]<int Index>(int64_t pack) {
    using In = std::conditional_t<std::is_same_v<typename Op::template Input<Index>, bool>, uint8_t,
                                  Stored<Memory>>;
    const auto* packs = reinterpret_cast<const Pack<In, kItems>*>(args.operands[1 + Index].data);
    Pack<In, kItems> loaded{};
    if (packs != nullptr) loaded = packs[pack];
    return loaded;
  };
  const auto value = [&]<int Index, class In>(In stored) {
    using Input = Stored<typename Op::template Input<Index>>;
    return args.operands[1 + Index].data != nullptr ? cast_element<Input, In>(stored)
                                                    : from_word<Input>(args.constants[1 + Index]);
  };
  const auto map = [&](const auto... packs) {
    Pack<Stored<Out>, kItems> results;
    OPLOOM_UNROLLED
    for (int i = 0; i < kItems; ++i) {
      results.values[i] = cast_element<Out, typename Op::Result>(
          Op::template on<K...>(value.template operator()<K>(packs.values[i])...));
    }
    return results;
  };
  auto* out = reinterpret_cast<Pack<Stored<Out>, kItems>*>(args.operands[0].data);
  // The driver gives each pack a thread.
  const int64_t pack = grid_thread();
  if (pack < args.packs) out[pack] = map(load.template operator()<K>(pack)...);
}

template <class Op>
__global__ void __launch_bounds__(kBlockThreads, kFewestResidentBlocks)
    pointwise_dense(const __grid_constant__ DenseArguments args) {
  if constexpr (std::is_same_v<typename Op::Compute, float>) {
    if (args.stored == kFloat16) return map_packs<Op, Half>(args, typename Op::Indices());
    if (args.stored == kBFloat16) return map_packs<Op, BFloat16>(args, typename Op::Indices());
  }
  map_packs<Op, typename Op::Compute>(args, typename Op::Indices());
}

template <class T>
struct Items {
  Stored<T> values[kStridedItems];
};

template <class T>
__device__ __forceinline__ Items<T> load_input(const PointwiseOperands& args, int k, Batch batch) {
  Items<T> items;
  if (args.operands[k].data != nullptr) {
    load_batch<T>(args.operands[k], batch, items.values);
  } else {
    OPLOOM_UNROLLED
    for (auto& value : items.values) value = from_word<Stored<T>>(args.constants[k]);
  }
  return items;
}

template <class Op, int... K>
__device__ __forceinline__ void map_strided(const StridedArguments& args,
                                            std::integer_sequence<int, K...> /*indices*/) {
  const int64_t position = grid_thread();
  if (position >= args.range.trips) return;
  constexpr int kOffsets = sizeof...(K) < kMaxOffsets ? 1 + sizeof...(K) : kMaxOffsets;
  int64_t offsets[kOffsets];
  const int64_t place = args.nests.locate(args.range, position, offsets);
  const DeviceLoop& row = args.nests.loops[0];
  const int count = items_before<kStridedItems>(args.row_length - place, row.size.divisor);
  const auto batch = [&](int k) {
    return k < kOffsets ? Batch{offsets[k], row.stride[k] * row.size.divisor, count} : Batch{};
  };
  const auto map = [&](const auto... inputs) {
    Items<typename Op::Result> results;
    OPLOOM_UNROLLED
    for (int i = 0; i < kStridedItems; ++i) {
      results.values[i] = Op::template on<K...>(inputs.values[i]...);
    }
    store_batch<typename Op::Result>(args.operands[0], batch(0), results.values);
  };
  map(load_input<typename Op::template Input<K>>(args, 1 + K, batch(1 + K))...);
}

template <class Op>
__global__ void __launch_bounds__(kBlockThreads, kFewestResidentBlocks)
    pointwise_strided(const __grid_constant__ StridedArguments args) {
  map_strided<Op>(args, typename Op::Indices());
}

/// The kernels of a functor for the dtypes in `DTypes`.
template <class Functor, Signature Form, DTypeSet DTypes>
constexpr PointwiseKernels pointwise_kernels() {
  PointwiseKernels kernels{Form.operands, Form.masks, Form.gives_mask, {}, {}};
  for_each_dtype([&]<class T>() {
    if constexpr (contains(DTypes, dtype_of<T>())) {
      using Compute = std::conditional_t<kIs16BitFloat<T>, float, T>;
      using Op = Applied<Functor, Form.operands, Form.masks, Form.gives_mask, Compute>;
      kernels.dense[static_cast<int>(dtype_of<Compute>())] = pointwise_dense<Op>;
      kernels.strided[static_cast<int>(dtype_of<Compute>())] = pointwise_strided<Op>;
    }
  });
  return kernels;
}

}  // namespace oploom::cuda
