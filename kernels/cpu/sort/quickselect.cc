// The element of a given rank in each lane. Keys are flipped, so that the smallest element has the
// first place in the descending order of KeyLoops::rank.

#include <algorithm>
#include <functional>

#include "core/parallel.h"
#include "kernels/cpu/sort/key_loops.h"
#include "kernels/cpu/sort/rows.h"
#include "kernels/cpu/sort/sort.h"

namespace oploom::cpu {
namespace {

/// Up to here, comparing every pair beats partitioning. It is also the size of a sample.
constexpr int64_t kMostRanked = 32;
/// Short lanes are read together, up to this many elements.
constexpr int64_t kBlock = 1024;
/// An order that defeats the sample this often gets an exact pivot.
constexpr int kMostPasses = 24;
constexpr int64_t kCostOfElement = 4;

template <class Key>
class Quickselect {
 public:
  /// `work` has room for a lane and its padding.
  explicit Quickselect(Key* work) : loops_(key_loops()), work_(work) {}

  int64_t index_of(const Key* keys, int64_t length, int64_t rank) const {
    if (length <= kMostRanked) return ranked(keys, length, rank);
    const Key* left = keys;
    for (int64_t count = length, pass = 0;; ++pass) {
      const Key pivot = pass < kMostPasses ? pivot_near(left, count, rank) : exact(count, rank);
      const auto [above, equal] = loops_.tally(left, count, pivot);
      const bool is_above = rank < above;
      if (!is_above && rank < above + equal) return find_tie(keys, length, pivot, rank - above);
      if (!is_above) rank -= above + equal;
      count = loops_.keep_side(left, count, pivot, is_above, work_);
      left = work_;
    }
  }

 private:
  int64_t ranked(const Key* keys, int64_t count, int64_t rank) const {
    Key ranks[kMostRanked + kKeyPadding];
    loops_.rank(keys, count, ranks);
    int64_t index = 0;
    for (int64_t i = 0; i < count; ++i) index += ranks[i] == rank ? i : 0;
    return index;
  }

  /// It errs towards the middle, so that the wanted key is likely on the smaller side.
  Key pivot_near(const Key* keys, int64_t count, int64_t rank) const {
    if (count <= kMostRanked) return keys[ranked(keys, count, rank)];
    const int64_t size = count < 16 * kMostRanked ? kMostRanked / 2 : kMostRanked;
    // Odd, so that it does not keep to one column of the usual widths.
    const int64_t step = (count / size - 1) | 1;
    Key sample[kMostRanked + kKeyPadding] = {};
    for (int64_t i = 0; i < size; ++i) sample[i] = keys[i * step];
    const int64_t place = rank * size / count;
    return sample[ranked(sample, size, place + std::clamp<int64_t>(size / 2 - place, -2, 2))];
  }

  Key exact(int64_t count, int64_t rank) const {
    std::nth_element(work_, work_ + rank, work_ + count, std::greater());
    return work_[rank];
  }

  /// The index of the key that equals `wanted` after `earlier` others have.
  int64_t find_tie(const Key* keys, int64_t length, Key wanted, int64_t earlier) const {
    constexpr int64_t kStep = 64;
    int64_t i = 0;
    for (; i + kStep < length; i += kStep) {
      const int64_t ties = loops_.tally(keys + i, kStep, wanted).equal;
      if (ties > earlier) break;
      earlier -= ties;
    }
    while (keys[i] != wanted || earlier-- > 0) ++i;
    return i;
  }

  const KeyLoops<Key>& loops_;
  Key* work_;
};

template <class Key>
void select_in_lanes(const Context& context, const Rows& lanes, int64_t rank, int64_t* indices) {
  const KeyLoops<Key>& loops = key_loops();
  const int64_t length = lanes.width;
  const int64_t together = std::max<int64_t>(kBlock / length, 1);
  parallel_for(lanes.count, grain_for(kCostOfElement * length), [&](int64_t begin, int64_t end) {
    const int64_t room = together * length + kKeyPadding;
    const Scratch<Key> keys = context.scratch<Key>(room + length + kKeyPadding);
    const Quickselect<Key> selection(keys.data() + room);
    for (int64_t first = begin; first < end; first += together) {
      const int64_t count = std::min(together, end - first);
      loops.read[static_cast<int>(lanes.dtype)](lanes.at(first), count * length, -1, keys.data());
      for (int64_t i = 0; i < count; ++i) {
        indices[first + i] = selection.index_of(&keys[i * length], length, rank);
      }
    }
  });
}

}  // namespace

void select_rank(const Context& context, const Tensor& input, int64_t rank, const Tensor& indices) {
  const Rows lanes{input.data_ptr(), input.dtype(), indices.numel(), input.size(-1)};
  visit_key_type(lanes.dtype, [&]<class Key>() {
    select_in_lanes<Key>(context, lanes, rank, elements<int64_t>(indices));
  });
}

}  // namespace oploom::cpu
