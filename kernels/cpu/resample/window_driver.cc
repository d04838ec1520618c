// Pooling and resizing, a row of the result at a time. The input rows of its windows are first
// folded into one, element by element; then the windows along the width are folded in that row.
// What the loops cannot use where it lies is copied a band of rows at a time. Narrow planes are
// copied too, so that several lie side by side, as channels do.

#include <algorithm>
#include <cstring>

#include "core/parallel.h"
#include "core/resource_limits.h"
#include "kernels/cpu/per_level.h"
#include "kernels/cpu/resample/resample.h"
#include "kernels/cpu/resample/window_tables.h"
#include "kernels/cpu/tile/matrix_staging.h"

OPLOOM_DECLARE_PER_LEVEL(WindowLoops, kWindowLoops)

namespace oploom::cpu {
namespace {

constexpr PerLevel<WindowLoops> kLoops = OPLOOM_PER_LEVEL(kWindowLoops);

/// A longer float32 sum could lose its fifth digit.
constexpr int64_t kLongestSum = 128;
/// Copying this many elements that no window reads costs as much as starting another band.
constexpr int64_t kWidestGap = 256;
constexpr int64_t kMostPlanes = 32;
/// This bounds the copies of planes side by side.
constexpr int64_t kWidestPlane = 1 << 15;

/// Rows of an image, each a matrix of pixels by channels.
struct Rows {
  Matrix first;
  int64_t stride;

  Rows from(int64_t row) const { return {first.shifted(row * stride), stride}; }
};

/// In as few calls as the layouts allow.
void copy_rows(const Rows& to, const Rows& from, int64_t rows, int64_t pixels, int64_t channels) {
  if (to.stride == pixels * to.first.row_stride && from.stride == pixels * from.first.row_stride) {
    return copy_matrix(to.first, from.first, rows * pixels, channels);
  }
  const auto column = [](const Rows& all, int64_t pixel, bool spans_pixels) {
    return Matrix{all.first.from(pixel, 0).data, all.first.dtype, all.stride,
                  spans_pixels ? all.first.row_stride : all.first.column_stride};
  };
  if (channels == 1) return copy_matrix(column(to, 0, true), column(from, 0, true), rows, pixels);
  for (int64_t x = 0; x < pixels && pixels < rows; ++x) {
    copy_matrix(column(to, x, false), column(from, x, false), rows, channels);
  }
  for (int64_t y = 0; y < rows && pixels >= rows; ++y) {
    copy_matrix(to.from(y).first, from.from(y).first, pixels, channels);
  }
}

/// Rows of one plane of the result, for some channels of one image.
struct Band {
  int64_t image;
  int64_t channel;
  int64_t channels;
  int64_t z;
  int64_t y;
  int64_t rows;
  /// The rows of the input that are copied for the whole band. There may be none.
  int64_t first_line = 0;
  int64_t lines = 0;

  Rows in(const Tensor& volumes, int64_t plane, int64_t line) const {
    const IntList step = volumes.strides();
    const Matrix all{volumes.data_ptr(), volumes.dtype(), step[3], step[4]};
    return {all.shifted(image * step[0] + plane * step[1] + line * step[2] + channel * step[4]),
            step[2]};
  }
};

const std::byte* end_of(const Tensor& tensor) {
  int64_t last = 0;
  for (int64_t d = 0; d < tensor.dim(); ++d) {
    last += std::max<int64_t>((tensor.sizes()[d] - 1) * tensor.strides()[d], 0);
  }
  return tensor.data_ptr() + (tensor.numel() > 0 ? last + 1 : 0) * item_size(tensor.dtype());
}

class WindowRun {
 public:
  WindowRun(const Context& context, const WindowPlan& plan)
      : context_(context),
        plan_(plan),
        depth_(context, plan.axes[0]),
        height_(context, plan.axes[1]),
        width_(context, plan.axes[2]),
        channels_(channels_in_a_row()),
        groups_(ceil_div(plan.out.sizes()[4], channels_)),
        dtype_(needs_float64() ? kFloat64 : kFloat32),
        reads_in_place_(has_usable_rows(plan.input)),
        input_end_(end_of(plan.input)),
        writes_in_place_(has_usable_rows(plan.out)),
        loop_((dtype_ == kFloat64 ? at_current_level(kLoops).float64
                                  : at_current_level(kLoops).float32)[static_cast<int>(plan.fold)]),
        columns_(context, width_, channels_, dtype_, loop_.lanes, plan.divisor == 0) {}

  int64_t rows() const {
    return plan_.out.sizes()[0] * groups_ * depth_.axis.outputs * height_.axis.outputs;
  }
  int64_t cost_of_row() const {
    return length() * depth_.most_taps * height_.most_taps + out_length() * width_.most_taps + 64;
  }

  void run(int64_t begin, int64_t end) const {
    const int64_t parts = plan_.fold == Fold::MaxAndIndex ? 2 : 1;
    ScratchMatrix folds(context_);
    ScratchMatrix inputs(context_);
    ScratchMatrix outputs(context_);
    const Matrix folded = folds.matrix(parts, round_up(length() + spare(), kWindowLanes), dtype_);
    for (int64_t part = 0; part < parts; ++part) {
      std::memset(folded.from(part, length()).data, 0,
                  (folded.row_stride - length()) * item_size(dtype_));
    }
    const FoldedRow row{folded.data, folded.from(parts - 1, 0).data};

    while (begin < end) {
      const Band band = band_at(begin, end);
      begin += band.rows;
      const Rows copy = stage(band, inputs);
      const bool stages = !writes_in_place_ || parts == 2;
      const Rows staged = dense_rows(outputs, stages ? parts * band.rows : 0, width_.axis.outputs);
      const Rows values = writes_in_place_ ? band.in(plan_.out, band.z, band.y) : staged;
      const Rows indices = parts == 2 ? staged.from(band.rows) : values;
      for (int64_t i = 0, y = band.y; i < band.rows; ++i, ++y) {
        const FoldedRow to{values.from(i).first.data, indices.from(i).first.data};
        if (i > 0 && parts == 1 && height_.repeats(y)) {
          std::memcpy(to.values, values.from(i - 1).first.data, out_length() * item_size(dtype_));
          continue;
        }
        const FoldedRow line = fold_rows(band, y, copy, inputs, row);
        const double divisor = depth_.windows[band.z].divisor * height_.windows[y].divisor;
        loop_.across(columns_.windows(), line, plan_.divisor != 0 ? plan_.divisor : divisor, to);
      }
      const auto write = [&](const Tensor& result, const Rows& from) {
        copy_rows(band.in(result, band.z, band.y), from, band.rows, width_.axis.outputs,
                  band.channels);
      };
      if (!writes_in_place_) write(plan_.out, values);
      if (parts == 2) write(plan_.indices, indices);
    }
  }

 private:
  int64_t length() const { return width_.axis.inputs * channels_; }
  int64_t out_length() const { return width_.axis.outputs * channels_; }
  /// How far past a row the pass across it may read.
  int64_t spare() const {
    const ColumnWindows& windows = columns_.windows();
    return (windows.folds_taps ? 0 : width_.most_taps * windows.step) + kSpareElements;
  }
  int64_t volume() const { return depth_.axis.inputs * height_.axis.inputs * width_.axis.inputs; }

  int64_t channels_in_a_row() const {
    const int64_t all = plan_.out.sizes()[4];
    // A result of one pixel has both layouts.
    const bool is_a_pixel = plan_.out.numel() == plan_.out.sizes()[0] * all;
    if (plan_.out.is_contiguous() && (!is_a_pixel || plan_.input.strides()[4] == 1)) return all;
    const int64_t outputs = width_.axis.outputs;
    if (all < kWindowLanes || std::max(width_.axis.inputs, outputs) > kWidestPlane) return 1;
    if (folds_taps(width_, 1)) return 1;
    // For one row of one plane, in the time that it takes to transpose an element.
    const int64_t alone = 60 + 12 * depth_.most_taps * height_.most_taps +
                          8 * ceil_div(outputs, 8) * width_.most_taps;
    const int64_t inputs =
        depth_.most_taps * ceil_div(height_.axis.inputs * width_.axis.inputs, height_.axis.outputs);
    if (alone < 2 * (inputs + outputs)) return 1;
    return std::min(all, round_up(ceil_div(all, ceil_div(all, kMostPlanes)), 8));
  }

  /// Offsets and indices are floats too, which must be exact.
  bool needs_float64() const {
    const int64_t longest = std::max(depth_.most_taps * height_.most_taps, width_.most_taps);
    return plan_.out.dtype() == kFloat64 || (plan_.fold == Fold::Sum && longest > kLongestSum) ||
           std::max(length(), plan_.fold == Fold::MaxAndIndex ? volume() : 0) > int64_t{1} << 24;
  }

  bool has_usable_rows(const Tensor& volumes) const {
    return volumes.dtype() == dtype_ && volumes.sizes()[4] % channels_ == 0 &&
           (channels_ == 1 || volumes.strides()[4] == 1) &&
           (volumes.sizes()[3] == 1 || volumes.strides()[3] == channels_);
  }

  Rows dense_rows(ScratchMatrix& scratch, int64_t rows, int64_t pixels) const {
    return {scratch.matrix(rows * pixels, channels_, dtype_), pixels * channels_};
  }

  /// Room for rows of the input. Lanes with no channel must not hold slow subnormals.
  Rows room_for(const Band& band, ScratchMatrix& scratch, int64_t rows) const {
    const Rows room = dense_rows(scratch, rows, width_.axis.inputs);
    if (band.channels < channels_) {
      std::memset(room.first.data, 0, rows * length() * item_size(dtype_));
    }
    return room;
  }

  /// The longest from that row of the result on.
  Band band_at(int64_t index, int64_t end) const {
    const int64_t y = index % height_.axis.outputs;
    const int64_t plane = index / height_.axis.outputs;
    const int64_t group = plane / depth_.axis.outputs;
    const int64_t channel = group % groups_ * channels_;
    Band band{.image = group / groups_,
              .channel = channel,
              .channels = std::min(channels_, plan_.out.sizes()[4] - channel),
              .z = plane % depth_.axis.outputs,
              .y = y,
              .rows = std::min(
                  {end - index, height_.axis.outputs - y, ceil_div(band_elements_, out_length())})};
    if (reads_in_place_) return band;
    // Even long rows are worth keeping for the next windows that overlap them.
    const int64_t most_lines = std::max(band_elements_ / length(), int64_t{RowBatch::kMostRows}) /
                               std::max<int64_t>(depth_.most_taps, 1);
    int64_t low = height_.windows[y].first;
    int64_t high = low;
    int64_t rows = 0;
    for (; rows < band.rows; ++rows) {
      const math::Window& window = height_.windows[y + rows];
      if (window.count == 0) continue;
      const int64_t first = std::min(low, window.first);
      const int64_t last =
          std::max(high, window.first + (window.count - 1) * height_.axis.dilation + 1);
      if (last - first > most_lines || window.first - high > kWidestGap / length()) break;
      low = first;
      high = last;
    }
    band.rows = std::max<int64_t>(rows, 1);
    band.first_line = low;
    band.lines = rows > 1 ? high - low : 0;
    return band;
  }

  int64_t plane_of(const Band& band, int64_t tap) const {
    return depth_.windows[band.z].first + tap * depth_.axis.dilation;
  }

  /// The band's lines of each plane in its window, one plane after another.
  Rows stage(const Band& band, ScratchMatrix& scratch) const {
    const int64_t planes = band.lines > 0 ? depth_.windows[band.z].count : 0;
    const Rows copy = room_for(band, scratch, planes * band.lines);
    for (int64_t i = 0; i < planes; ++i) {
      copy_rows(copy.from(i * band.lines), band.in(plan_.input, plane_of(band, i), band.first_line),
                band.lines, width_.axis.inputs, band.channels);
    }
    return copy;
  }

  /// A window whose rows are neither in place nor in the band's `copy` goes through `scratch`.
  /// Gives `to`, or the window's only row if that needs no folding.
  FoldedRow fold_rows(const Band& band, int64_t y, const Rows& copy, ScratchMatrix& scratch,
                      const FoldedRow& to) const {
    const math::Window& high = height_.windows[y];
    const int64_t planes = high.count > 0 ? depth_.windows[band.z].count : 0;
    const int64_t pixels = width_.axis.inputs;
    const int64_t dilation = high.count > 1 ? height_.axis.dilation : 1;
    const bool copies = !reads_in_place_ && band.lines == 0;
    const Rows room = copies ? room_for(band, scratch,
                                        std::min<int64_t>(planes * high.count, RowBatch::kMostRows))
                             : copy;
    RowBatch batch;
    for (int64_t i = 0; i < planes; ++i) {
      const int64_t plane = plane_of(band, i);
      Rows window = band.lines > 0 ? copy.from(i * band.lines + high.first - band.first_line)
                                   : band.in(plan_.input, plane, high.first);
      window.stride *= dilation;
      for (int64_t j = 0; j < high.count;) {
        if (batch.count == RowBatch::kMostRows) {
          loop_.down(batch, length(), to);
          batch.count = 0;
          batch.resumes = true;
        }
        const int64_t count = std::min<int64_t>(high.count - j, RowBatch::kMostRows - batch.count);
        const Rows some = copies ? room.from(batch.count) : window.from(j);
        if (copies) copy_rows(some, window.from(j), count, pixels, band.channels);
        for (int64_t k = 0; k < count; ++k, ++j) {
          const int64_t line = high.first + j * dilation;
          batch.rows[batch.count] = some.from(k).first.data;
          batch.factors[batch.count++] =
              plan_.fold == Fold::Sum
                  ? depth_.weight(band.z, i) * height_.weight(y, j)
                  : static_cast<double>((plane * height_.axis.inputs + line) * pixels);
        }
      }
    }
    const bool is_as_it_lies =
        batch.count == 1 && !batch.resumes &&
        (plan_.fold == Fold::Max || (plan_.fold == Fold::Sum && batch.factors[0] == 1));
    if (is_as_it_lies && may_read_past(batch.rows[0])) {
      return {const_cast<std::byte*>(batch.rows[0]), nullptr};
    }
    loop_.down(batch, length(), to);
    return to;
  }

  bool may_read_past(const std::byte* row) const {
    return columns_.windows().folds_taps ||
           (reads_in_place_ && input_end_ - row >= (length() + spare()) * item_size(dtype_));
  }

  const Context& context_;
  const WindowPlan& plan_;
  AxisTable depth_;
  AxisTable height_;
  AxisTable width_;
  /// Those in a row: all, one, or some planes side by side, with room to spare in the last group.
  int64_t channels_;
  int64_t groups_;
  ScalarType dtype_;
  bool reads_in_place_;
  const std::byte* input_end_;
  bool writes_in_place_;
  const WindowLoop& loop_;
  ColumnTable columns_;
  /// The copies of a band stay in the L2 cache.
  int64_t band_elements_ = l2_cache_bytes() / 32;
};

/// Whether the image is one row, whose long windows of channels are better folded as they stream
/// by.
bool is_better_upright(const WindowPlan& plan) {
  const auto& [depth, height, width] = plan.axes;
  return height.inputs == 1 && height.outputs == 1 && width.inputs / kLongWindow >= width.outputs &&
         plan.input.strides()[4] == 1 && plan.input.sizes()[4] >= kWindowLanes;
}

WindowPlan upright(WindowPlan plan) {
  for (Tensor* volumes : {&plan.input, &plan.out, &plan.indices}) {
    if (!volumes->defined()) continue;
    Dims sizes(volumes->sizes());
    Dims strides(volumes->strides());
    std::swap(sizes[2], sizes[3]);
    std::swap(strides[2], strides[3]);
    *volumes = strided_view(*volumes, sizes, strides);
  }
  std::swap(plan.axes[1], plan.axes[2]);
  return plan;
}

}  // namespace

void fold_windows(const Context& context, const WindowPlan& plan) {
  if (plan.out.numel() == 0) return;
  if (is_better_upright(plan)) return fold_windows(context, upright(plan));
  const WindowRun run(context, plan);
  parallel_for(run.rows(), grain_for(run.cost_of_row()),
               [&](int64_t begin, int64_t end) { run.run(begin, end); });
}

}  // namespace oploom::cpu
