// The gradients of softmax and of the norms over the last dims. `g` is the result's gradient.

#include "kernels/math/functors/exp.h"
#include "kernels/shared/lines.h"

namespace {

struct SoftmaxBackward {
  template <class Line>
  OPLOOM_INLINE static void apply(const Line& line, double /*scalar*/) {
    using V = typename Line::V;
    const V mean = line.sum_pairs([](V y, V g) { return y * g; });
    line.write_pairs([&](V y, V g) { return y * (g - mean); });
  }
};

struct LogSoftmaxBackward {
  template <class Line>
  OPLOOM_INLINE static void apply(const Line& line, double /*scalar*/) {
    using V = typename Line::V;
    const V total = line.sum_pairs([](V /*y*/, V g) { return g; });
    line.write_pairs([&](V y, V g) { return g - oploom::math::exp(y) * total; });
  }
};

/// It takes the statistics again, which costs less than keeping them.
template <bool Centred>
struct NormBackward {
  template <class Line>
  OPLOOM_INLINE static void apply(const Line& line, double eps) {
    using V = typename Line::V;
    const double share = 1 / static_cast<double>(line.length());
    // The mean is `high + low`, so that subtracting it loses nothing far from zero.
    const V high = Centred ? line.sum([](V x) { return x; }) * share : 0;
    const V low = Centred ? line.sum([&](V x) { return x - high; }) * share : 0;
    const auto gap = [&](V x) { return x - high - low; };
    const double variance = line.sum([&](V x) { return gap(x) * gap(x); }) * share + eps;
    const V shift = Centred ? line.sum_pairs([](V /*x*/, V g) { return g; }) * share : 0;
    const V slope = line.sum_pairs([&](V x, V g) { return gap(x) * g; }) * share / variance;
    const V scale = 1 / sqrt(V(variance));
    line.write_pairs([&](V x, V g) { return (g - shift - gap(x) * slope) * scale; });
  }
};

}  // namespace

OPLOOM_DEFINE_LINE_KERNEL(kSoftmaxBackward, SoftmaxBackward)
OPLOOM_DEFINE_LINE_KERNEL(kLogSoftmaxBackward, LogSoftmaxBackward)
OPLOOM_DEFINE_LINE_KERNEL(kLayerNormBackward, NormBackward<true>)
OPLOOM_DEFINE_LINE_KERNEL(kRmsNormBackward, NormBackward<false>)
