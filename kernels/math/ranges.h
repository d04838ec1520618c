#pragma once

// Element `base + offset` of an arange or a linspace, computed from its position alone, so that
// errors do not add up. The position comes in two parts because only 32-bit integers convert to
// double in vectors.

#include <cmath>
#include <concepts>

#include "core/convert.h"
#include "oploom/scalar.h"

namespace oploom::math {

/// For an integer result, or integers too large for a double. Exact until the final cast.
struct IntegerRange {
  int64_t start;
  int64_t step;

  template <class T>
  OPLOOM_INLINE T at(int64_t base, int32_t offset) const {
    // Unsigned, because the distance may overflow although the sum fits.
    const auto distance = static_cast<uint64_t>(base + offset) * static_cast<uint64_t>(step);
    return convert<T>(static_cast<int64_t>(static_cast<uint64_t>(start) + distance));
  }
};

struct RealRange {
  double start;
  double step;

  template <class T>
  OPLOOM_INLINE T at(int64_t base, int32_t offset) const {
    return convert<T>(start + (static_cast<double>(base) + offset) * step);
  }
};

/// Calls `visitor` with the range that gives elements of type T. As in PyTorch, an integer result
/// truncates `start` and `step` first.
template <class T, class Visitor>
void visit_range(Scalar start, Scalar end, Scalar step, const Visitor& visitor) {
  if constexpr (kIsFloat<T>) {
    const auto small = [](Scalar bound) { return bound.float64() * bound.float64() < 0x1p104; };
    const bool floating = start.is_floating() || end.is_floating() || step.is_floating();
    if (floating || (small(start) && small(end))) {
      return visitor(RealRange{start.float64(), step.float64()});
    }
  }
  visitor(IntegerRange{start.to<int64_t>(), step.to<int64_t>()});
}

/// As in PyTorch, each half counts from its own end.
struct Interpolation {
  double start;
  double end;
  double step;
  double last_position;

  Interpolation(double from, double to, int64_t steps)
      : start(from), end(to), last_position(static_cast<double>(steps - 1)) {
    const double gaps = steps > 1 ? last_position : 1;
    step = std::isinf(end - start) ? end / gaps - start / gaps : (end - start) / gaps;
  }

  template <class T>
  OPLOOM_INLINE T at(int64_t base, int32_t offset) const {
    const double before = static_cast<double>(base) + offset;
    const double after = last_position - before;
    return convert<T>(before < after ? start + step * before : end - step * after);
  }
};

/// The ends are exact. As in PyTorch, an integer T truncates them first.
template <class T>
struct Linspace {
  T first;
  T last;
  int64_t steps;
  Interpolation inner;

  Linspace(Scalar from, Scalar to, int64_t count)
      : first(from.to<T>()),
        last(to.to<T>()),
        steps(count),
        inner(kIsFloat<T> ? from.float64() : convert<double>(first),
              kIsFloat<T> ? to.float64() : convert<double>(last), count) {}

  template <std::same_as<T>>
  OPLOOM_INLINE T at(int64_t base, int32_t offset) const {
    const int64_t position = base + offset;
    return position == 0 ? first : position == steps - 1 ? last : inner.at<T>(base, offset);
  }
};

}  // namespace oploom::math
