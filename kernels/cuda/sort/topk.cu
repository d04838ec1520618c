// topk. A block finds the k-th best key of a segment of a lane, a digit at a time, and keeps the k
// best in order of index. Rounds of that shorten the lanes until they are cheap to sort. The host
// never waits.

#include "kernels/cuda/sort/sort.h"
#include "kernels/cuda/tile/any_elements.h"

namespace oploom::cuda {
namespace {

constexpr int kDigitBits = 8;
constexpr int kDigits = 1 << kDigitBits;
constexpr int kWarps = kBlockThreads / kWarp;
static_assert(kDigits == kBlockThreads);
// Lanes up to this long are sorted whole.
constexpr int64_t kShortLane = 256;
constexpr int64_t kShortestSegment = 8192;
// The counts within a segment are 32-bit.
constexpr int64_t kLongestSegment = int64_t{1} << 30;

/// Contiguous lanes, each cut into segments, and the shorter lanes that their best elements make.
struct Round {
  AnyElements input;
  /// Each element's index in its first lane; null in the first round.
  const int64_t* sources;
  int64_t length;
  int64_t segment_length;
  int64_t segments;
  int k;
  int key_bits;
  /// XORed with a key, it makes the best the smallest.
  uint64_t flipped;
  std::byte* kept;
  int64_t* kept_sources;
  int64_t kept_length;
};

/// The k best keys are those below `key`, and the first `ties` that equal it.
struct Bound {
  uint64_t key;
  int ties;
};

__device__ Bound find_bound(const Round& round, int64_t first, int count, int k) {
  __shared__ int counts[kDigits];
  __shared__ Bound found;
  Bound bound{0, k};
  uint64_t known = 0;
  for (int shift = (round.key_bits - 1) / kDigitBits * kDigitBits; shift >= 0;
       shift -= kDigitBits) {
    counts[threadIdx.x] = 0;
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += kBlockThreads) {
      const uint64_t key = round.input.key(first + i) ^ round.flipped;
      if ((key & known) == bound.key) atomicAdd(&counts[(key >> shift) % kDigits], 1);
    }
    __syncthreads();
    int before = 0;
    for (unsigned digit = 0; digit < threadIdx.x; ++digit) before += counts[digit];
    if (before < bound.ties && bound.ties <= before + counts[threadIdx.x]) {
      found = {bound.key | uint64_t{threadIdx.x} << shift, bound.ties - before};
    }
    __syncthreads();
    bound = found;
    known |= uint64_t{kDigits - 1} << shift;
  }
  return bound;
}

__global__ void __launch_bounds__(kBlockThreads, kFewestResidentBlocks)
    keep_best(const __grid_constant__ Round round) {
  __shared__ int better_in[kWarps];
  __shared__ int ties_in[kWarps];
  const int64_t lane = blockIdx.x / round.segments;
  const int64_t segment = blockIdx.x % round.segments;
  const int64_t start = segment * round.segment_length;
  const int64_t first = lane * round.length + start;
  const int count = static_cast<int>(std::min(round.segment_length, round.length - start));
  const Bound bound = find_bound(round, first, count, std::min(round.k, count));

  const int warp = static_cast<int>(threadIdx.x / kWarp);
  const unsigned earlier_lanes = (1U << threadIdx.x % kWarp) - 1;
  int better_so_far = 0;
  int ties_so_far = 0;
  for (int done = 0; done < count; done += kBlockThreads) {
    const int i = done + static_cast<int>(threadIdx.x);
    const uint64_t key = i < count ? round.input.key(first + i) ^ round.flipped : 0;
    const bool is_better = i < count && key < bound.key;
    const bool is_tie = i < count && key == bound.key;
    const unsigned better = __ballot_sync(kAllLanes, is_better);
    const unsigned ties = __ballot_sync(kAllLanes, is_tie);
    if (earlier_lanes == 0) {
      better_in[warp] = __popc(better);
      ties_in[warp] = __popc(ties);
    }
    __syncthreads();
    int better_before = better_so_far + __popc(better & earlier_lanes);
    int ties_before = ties_so_far + __popc(ties & earlier_lanes);
    for (int other = 0; other < kWarps; ++other) {
      better_before += other < warp ? better_in[other] : 0;
      ties_before += other < warp ? ties_in[other] : 0;
      better_so_far += better_in[other];
      ties_so_far += ties_in[other];
    }
    __syncthreads();
    if (is_better || (is_tie && ties_before < bound.ties)) {
      const int64_t place = lane * round.kept_length + segment * round.k + better_before +
                            std::min(ties_before, bound.ties);
      round.input.copy(first + i, round.kept, place);
      round.kept_sources[place] = round.sources ? round.sources[first + i] : start + i;
    }
  }
}

/// Lanes of `length` in sorted order, of which the first k are wanted.
struct Candidates {
  AnyElements sorted;
  const int64_t* order;
  const int64_t* sources;
  int64_t length;
  int64_t k;
};

__global__ void write_first(Candidates from, int64_t count, std::byte* values, int64_t* indices) {
  for (int64_t i = grid_thread(); i < count; i += grid_threads()) {
    const int64_t first = i / from.k * from.length;
    const int64_t place = first + i % from.k;
    from.sorted.copy(place, values, i);
    indices[i] = from.sources ? from.sources[first + from.order[place]] : from.order[place];
  }
}

}  // namespace

void select_top(const Context& context, const Tensor& input, bool largest, const Tensor& values,
                const Tensor& indices) {
  const int64_t k = values.size(-1);
  const int64_t lanes = values.numel() / k;
  const int64_t segment_length = std::max(kShortestSegment, 16 * k);
  Tensor candidates = input;
  Tensor sources;
  const auto sources_or_null = [&] {
    return sources.defined() ? elements<int64_t>(sources) : nullptr;
  };
  while (candidates.size(-1) > std::max(kShortLane, 2 * k) && segment_length <= kLongestSegment) {
    const int64_t length = candidates.size(-1);
    const int64_t segments = ceil_div(length, segment_length);
    const int64_t kept_length =
        (segments - 1) * k + std::min(k, length - (segments - 1) * segment_length);
    Tensor kept = context.temporary({lanes, kept_length}, candidates.dtype());
    Tensor kept_sources = context.temporary({lanes, kept_length}, kInt64);
    const AnyElements keys(candidates);
    launch(keep_best, Grid{dim3(checked_blocks(lanes * segments)), dim3(kBlockThreads)},
           Round{keys, sources_or_null(), length, segment_length, segments, static_cast<int>(k),
                 keys.key_bits(), largest ? UINT64_MAX >> (64 - keys.key_bits()) : 0,
                 kept.data_ptr(), elements<int64_t>(kept_sources), kept_length});
    candidates = std::move(kept);
    sources = std::move(kept_sources);
  }
  const Tensor sorted = context.temporary(candidates.sizes(), candidates.dtype());
  const Tensor order = context.temporary(candidates.sizes(), kInt64);
  sort_lanes(context, candidates, candidates.dim() - 1, largest, sorted, order);
  launch(write_first, grid_for(values.numel()),
         Candidates{AnyElements(sorted), elements<int64_t>(order), sources_or_null(),
                    candidates.size(-1), k},
         values.numel(), values.data_ptr(), elements<int64_t>(indices));
}

void select_rank(const Context& context, const Tensor& input, int64_t rank, const Tensor& indices) {
  const int64_t last = input.dim() - 1;
  const Tensor sorted = context.temporary(input.sizes(), input.dtype());
  const Tensor order = context.temporary(input.sizes(), kInt64);
  sort_lanes(context, input, last, /*descending=*/false, sorted, order);
  const Tensor chosen = narrowed(order, last, rank, 1);
  copy_elements(reshaped(indices, chosen.sizes()), chosen);
}

}  // namespace oploom::cuda
