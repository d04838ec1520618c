#include "core/parallel.h"
#include "generated/cpu_kernels.h"
#include "kernels/cpu/fill/random_loops.h"
#include "kernels/cpu/per_level.h"
#include "kernels/cpu/tile/transfer.h"
#include "kernels/math/random/shuffle.h"

OPLOOM_DECLARE_PER_LEVEL(RandomLoops, kRandomLoops)

namespace oploom::cpu {
namespace {

constexpr PerLevel<RandomLoops> kLoops = OPLOOM_PER_LEVEL(kRandomLoops);

constexpr int64_t kWorkPerElement = 4;
constexpr int64_t kBatchesPerGrain = grain_for(kRandomBatch * kWorkPerElement);

/// Fills `out` from a new stream, with a loop that writes numbers of the dtype `drawn`. They are
/// cast to `via` on the way.
template <class Loop, class... Parameters>
void draw_into(const Tensor& out, ScalarType drawn, ScalarType via, Loop loop,
               Parameters... parameters) {
  const RandomStream stream = next_random_stream();
  const Operand target{out.data_ptr(), out.dtype(), out.dtype()};
  parallel_for(
      ceil_div(out.numel(), kRandomBatch), kBatchesPerGrain, [&](int64_t begin, int64_t end) {
        TileBuffer buffer;
        for (int64_t batch = begin; batch < end; ++batch) {
          const int64_t first = batch * kRandomBatch;
          const TileShape shape{1, std::min(kRandomBatch, out.numel() - first)};
          loop(buffer.data, stream, batch, parameters...);
          transfer(tile_of(target, first, 0, 1), dense_tile(buffer, drawn, shape), shape, via);
        }
      });
}

/// See Note [One shuffle for all backends]. Only the swaps are sequential, so each step's target is
/// drawn beforehand, and waits in the step's own place.
template <class T>
void shuffle_into(T* order, int64_t count) {
  const RandomStream stream = next_random_stream();
  const auto draw_words = at_current_level(kLoops).words;
  parallel_for(ceil_div(count, kRandomBatch), kBatchesPerGrain, [&](int64_t begin, int64_t end) {
    uint64_t words[kRandomBatch];
    for (int64_t batch = begin; batch < end; ++batch) {
      const int64_t first = batch * kRandomBatch;
      draw_words(words, stream, batch);
      for (int64_t i = first; i < std::min(first + kRandomBatch, count); ++i) {
        order[i] = static_cast<T>(math::shuffle_target(words[i - first], i));
      }
    }
  });
  constexpr int64_t kStepsAhead = 32;
  for (int64_t i = 0; i < count; ++i) {
    __builtin_prefetch(order + order[std::min(i + kStepsAhead, count - 1)]);
    const T target = order[i];
    order[i] = order[target];
    order[target] = static_cast<T>(i);
  }
}

}  // namespace
}  // namespace oploom::cpu

namespace oploom {

void cpu::randn(const Context& /*context*/, IntList /*size*/, std::optional<ScalarType> /*dtype*/,
                std::optional<Device> /*device*/, Tensor& out) {
  const RandomLoops& loops = at_current_level(kLoops);
  if (out.dtype() == kFloat64) return draw_into(out, kFloat64, kFloat64, loops.normal_float64);
  draw_into(out, kFloat32, kFloat32, loops.normal_float32);
}

void cpu::rand(const Context& /*context*/, IntList /*size*/, std::optional<ScalarType> /*dtype*/,
               std::optional<Device> /*device*/, Tensor& out) {
  const RandomLoops& loops = at_current_level(kLoops);
  if (out.dtype() == kFloat64) {
    return draw_into(out, kFloat64, kFloat64, loops.uniform_float64, math::UniformDouble());
  }
  draw_into(out, kFloat32, kFloat32, loops.uniform_float32, math::UniformFloat(out.dtype()));
}

void cpu::randint(const Context& /*context*/, int64_t low, int64_t high, IntList /*size*/,
                  std::optional<ScalarType> /*dtype*/, std::optional<Device> /*device*/,
                  Tensor& out) {
  const RandomLoops& loops = at_current_level(kLoops);
  const math::IntegerBounds bounds(low, high, out.dtype());
  // Below AVX-512, only int32 becomes a float in vectors.
  const bool small = is_floating(out.dtype()) && low >= INT32_MIN && high <= INT32_MAX;
  const ScalarType via = small ? kInt32 : kInt64;
  if (math::NarrowIntegers::takes(bounds)) {
    return draw_into(out, kInt64, via, loops.narrow_integers, math::NarrowIntegers{bounds});
  }
  draw_into(out, kInt64, via, loops.wide_integers, math::WideIntegers{bounds});
}

void cpu::randperm(const Context& context, int64_t n, std::optional<ScalarType> /*dtype*/,
                   std::optional<Device> /*device*/, Tensor& out) {
  // The narrower the numbers, the more of them stay in cache.
  const ScalarType dtype = n <= INT32_MAX ? kInt32 : kInt64;
  const Tensor order = out.dtype() == dtype ? out : context.temporary({n}, dtype);
  dtype == kInt32 ? shuffle_into(elements<int32_t>(order), n)
                  : shuffle_into(elements<int64_t>(order), n);
  copy_elements(out, order);
}

}  // namespace oploom
