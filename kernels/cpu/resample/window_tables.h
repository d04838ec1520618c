#pragma once

// The windows of pooling and resizing, worked out once for a call.

#include "core/context.h"
#include "kernels/cpu/loops.h"
#include "kernels/cpu/resample/window_loops.h"
#include "kernels/math/window_axis.h"

namespace oploom::cpu {

/// Those of the widest register.
inline constexpr int64_t kWindowLanes = kMaxVectorBytes / sizeof(float);

struct AxisTable {
  AxisTable(const Context& context, const math::WindowAxis& given);

  double weight(int64_t output, int64_t tap) const {
    return axis.has_weights() ? weights[output * most_taps + tap] : 1;
  }

  /// Whether that output is the same as the one before it.
  bool repeats(int64_t output) const {
    const math::Window& before = windows[output - 1];
    const math::Window& own = windows[output];
    return !axis.has_weights() && own.first == before.first && own.count == before.count &&
           own.divisor == before.divisor;
  }

  const math::WindowAxis& axis;
  Scratch<math::Window> windows;
  Scratch<double> weights;
  int64_t most_taps = 0;
};

/// See ColumnWindows.
inline bool folds_taps(const AxisTable& width, int64_t channels) {
  return channels == 1 && width.most_taps >= kLongWindow && width.axis.dilation == 1 &&
         !width.axis.has_weights();
}

/// The windows along the width as the loops read them, for rows with `channels` in each pixel.
class ColumnTable {
 public:
  ColumnTable(const Context& context, const AxisTable& width, int64_t channels, ScalarType dtype,
              int64_t lanes, bool has_own_divisors);

  const ColumnWindows& windows() const { return columns_; }

 private:
  template <class T>
  void tabulate(const Context& context, const AxisTable& width, int64_t channels,
                bool has_own_divisors);

  template <class T>
  void group_entries(const Context& context, int64_t lanes);

  Scratch<std::byte> table_;
  Scratch<EntryGroup> groups_;
  Scratch<std::byte> places_;
  ColumnWindows columns_{};
};

}  // namespace oploom::cpu
