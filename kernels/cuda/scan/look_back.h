#pragma once

// How the segments of a scanned run learn the state before them, within one launch.
//
// They publish their totals as the leaves of a tree with kLookBackRadix children to a node, and a
// node's last segment publishes the node. What lies before a segment is then, at each level, its
// ancestor's earlier siblings. Unlike a look-back that takes whatever is ready, this merges the
// same totals in the same order on every run.

#include "kernels/cuda/tile/reducer_states.h"

namespace oploom::cuda {

template <class State>
__device__ __forceinline__ bool can_regroup(const State& total) {
  if constexpr (requires { total.can_regroup(); }) {
    return total.can_regroup().raw;
  } else {
    return true;
  }
}

/// The effect of some consecutive segments. If their total cannot be regrouped, it covers only
/// those from `restart` on, and follows the state that the segment before those really ends with.
template <class State>
struct Aggregate {
  State total;
  unsigned restart = 0;

  /// `later` ends before the segment `end`.
  __device__ __forceinline__ void append(const Aggregate& later, unsigned end) {
    if (later.restart != 0) {
      *this = later;
      return;
    }
    total.merge(later.total);
    if (!can_regroup(later.total) || !can_regroup(total)) *this = {State(), end};
  }
};

/// An aggregate in device memory, which starts as zeros.
template <class State>
struct Posting {
  Parked<State> total;
  unsigned restart;
  unsigned is_ready;

  __device__ __forceinline__ void publish(const Aggregate<State>& aggregate) {
    total.set(aggregate.total);
    restart = aggregate.restart;
    __threadfence();
    atomicExch(&is_ready, 1U);
  }

  /// The reads are volatile, since a multiprocessor's own cache may hold the zeros.
  __device__ __forceinline__ Aggregate<State> wait() const volatile {
    while (is_ready == 0) __nanosleep(20);
    __threadfence();
    Parked<State> copy;
    OPLOOM_UNROLLED
    for (size_t i = 0; i < sizeof(State) / alignof(State); ++i) copy.words[i] = total.words[i];
    return {copy.get(), restart};
  }
};

/// One segment's view of its run's postings: see scan_postings().
template <class State>
class LookBack {
 public:
  __device__ __forceinline__ LookBack(const ScanArguments& args, int64_t lane)
      : args_(args),
        segment_(static_cast<unsigned>(lane / args.runs)),
        postings_(static_cast<Posting<State>*>(args.postings) + (lane - segment_ * args.runs)) {}

  /// The segment after this one's ancestor's earlier siblings at `level`.
  __device__ __forceinline__ unsigned end_of_siblings(int level) const {
    return segment_ >> level * kLookBackBits << level * kLookBackBits;
  }
  __device__ __forceinline__ unsigned end() const { return segment_ + 1; }

  __device__ __forceinline__ void publish_total(const Aggregate<State>& total) const {
    node(0, segment_).publish(total);
  }
  __device__ __forceinline__ void publish_last_state(const State& state) const {
    postings_[segment_ * args_.runs].publish({state});
  }

  /// What the levels from `low` up to `high` put before the segment. It publishes the parents that
  /// the segment completes, each before it waits for anything higher.
  __device__ __forceinline__ Aggregate<State> climb(int low, int high) const {
    Aggregate<State> lower;
    OPLOOM_ROLLED
    for (int level = low; level < high; ++level) {
      const int shift = level * kLookBackBits;
      const unsigned own = segment_ >> shift;
      Aggregate<State> siblings;
      OPLOOM_ROLLED
      for (unsigned index = own & ~(kLookBackRadix - 1); index < own; ++index) {
        siblings.append(node(level, index).wait(), (index + 1) << shift);
      }
      if ((end() & ((uint64_t{kLookBackRadix} << shift) - 1)) == 0) {
        Aggregate<State> parent = siblings;
        parent.append(node(level, own).wait(), end());
        node(level + 1, own / kLookBackRadix).publish(parent);
      }
      siblings.append(lower, end_of_siblings(low));
      lower = siblings;
    }
    return lower;
  }

  /// The state after `before`, which starts with the run.
  __device__ __forceinline__ State state_after(const Aggregate<State>& before) const {
    if (before.restart == 0) return before.total;
    State state = postings_[(before.restart - 1) * args_.runs].wait().total;
    state.merge(before.total);
    return state;
  }

 private:
  __device__ __forceinline__ Posting<State>& node(int level, unsigned index) const {
    return postings_[(scan_postings(args_.segments, level) + index) * args_.runs];
  }

  const ScanArguments& args_;
  unsigned segment_;
  Posting<State>* postings_;
};

}  // namespace oploom::cuda
