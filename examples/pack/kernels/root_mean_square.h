#pragma once
#include <oploom/pack/functor.h>

namespace signal_ops {
template <class V>
struct RootMeanSquare {
  V squares = 0;
  V count = 0;

  OPLOOM_INLINE void step(V x) {
    squares += x * x;
    count += 1;
  }
  OPLOOM_INLINE void merge(const RootMeanSquare& other) {
    squares += other.squares;
    count += other.count;
  }
  OPLOOM_INLINE V finish() const { return sqrt(squares / count); }
};
}  // namespace signal_ops
