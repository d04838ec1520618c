// Brings a convolution's operands into the form that the loops read, a few images at a time:
// channels-last, and in the type of the sums. Operands that are so already are not copied.

#include <algorithm>
#include <cstring>

#include "core/resource_limits.h"
#include "kernels/cpu/conv/conv.h"
#include "kernels/cpu/conv/dense_convolution.h"
#include "kernels/cpu/conv/packed_filters.h"
#include "kernels/cpu/per_level.h"

OPLOOM_DECLARE_PER_LEVEL(ConvolutionLoops, kConvolutionLoops)

namespace oploom::cpu {
namespace {

constexpr PerLevel<ConvolutionLoops> kLoops = OPLOOM_PER_LEVEL(kConvolutionLoops);

/// The copies of a few images should stay in the last level of the cache.
constexpr int64_t kStagedElements = int64_t{1} << 20;
/// With fewer channels, a pointer for each tap would cost as much as its multiply-adds.
constexpr int64_t kFewChannels = 16;

/// See selected_dtypes.h.
const ConvolutionLoop& loop_for(ScalarType dtype) {
  const ConvolutionLoops& loops = at_current_level(kLoops);
  if (dtype != kFloat64) return loops.float32;
  return loops.float64.point != nullptr ? loops.float64 : kLoops[0]->float64;
}

ScaleAndShift channel_terms(const ConvolutionPlan& plan, const ConvolutionLoop& loop,
                            ScratchMatrix& scratch) {
  const ChannelTerms& terms = plan.terms;
  const ScalarType dtype = compute_dtype(plan.out.dtype());
  const int64_t channels = plan.out.sizes()[4];
  if (terms.mean == nullptr) {
    if (terms.bias == nullptr) return {};
    return {nullptr, with_dense_rows(matrix_of(*terms.bias), 1, channels, dtype, scratch).data};
  }
  const Tensor* given[] = {terms.bias, terms.norm_weight, terms.norm_bias, terms.mean,
                           terms.variance};
  const Matrix rows = scratch.matrix(std::ssize(given), channels, dtype);
  for (int64_t row = 0; row < std::ssize(given); ++row) {
    float absent = row == 1 ? 1 : 0;
    const Matrix from = given[row] != nullptr
                            ? matrix_of(*given[row])
                            : Matrix{reinterpret_cast<std::byte*>(&absent), kFloat32, 0, 0};
    copy_matrix(rows.from(row, 0), from, 1, channels);
  }
  loop.fold_norm(rows.data, channels, terms.eps);
  return {rows.from(1, 0).data, rows.data};
}

/// How the input is copied, if it is.
class InputStaging {
 public:
  InputStaging(const ConvolutionPlan& plan, bool by_winograd)
      : plan_(plan), dtype_(compute_dtype(plan.out.dtype())), sizes_(plan.input.sizes()) {
    const meta::ConvolutionAxis& along = plan.axes[2];
    const int64_t channels = sizes_[4];
    const IntList strides = plan.input.strides();
    copies_ = plan.input.dtype() != dtype_ || (channels > 1 && strides[4] != 1);
    // Each output channel of a depthwise layer gets its own copy of its input.
    if (is_depthwise(plan.filters) && plan.outputs() > plan.inputs()) {
      sizes_[4] *= plan.outputs();
      copies_ = true;
    }
    if (by_winograd || plan.groups() > 1 || plan.kernel(2) == 1 || along.dilation > 1) return;
    const int64_t reach = (plan.out.sizes()[3] - 1) * along.stride + plan.kernel(2);
    const bool is_inside = along.padding == 0 && reach <= sizes_[3];
    const bool can_pad =
        channels < kFewChannels && along.padding >= 0 && along.padding < plan.kernel(2);
    merges_taps_ = is_inside || can_pad;
    if (!merges_taps_) return;
    copies_ |= !is_inside || strides[3] != channels;
    sizes_[3] = std::max(reach, sizes_[3] + along.padding);
  }

  /// Whether the taps along the width are one run of memory, with any padding written out.
  bool merges_taps() const { return merges_taps_; }
  int64_t elements_per_image() const { return copies_ ? checked_numel(sizes_) / sizes_[0] : 0; }

  Tensor images(const Context& context, int64_t first, int64_t count) const {
    Tensor from = narrowed(plan_.input, 0, first, count);
    if (!copies_) return from;
    Tensor staged = context.temporary({count, sizes_[1], sizes_[2], sizes_[3], sizes_[4]}, dtype_);
    const int64_t before = merges_taps_ ? plan_.axes[2].padding : 0;
    const int64_t after = before + from.sizes()[3];
    if (before > 0) fill_elements(narrowed(staged, 3, 0, before), 0);
    if (after < sizes_[3]) fill_elements(narrowed(staged, 3, after, sizes_[3] - after), 0);
    const int64_t repeats = sizes_[4] / from.sizes()[4];
    const auto with_repeats = [&](const Tensor& tensor, int64_t channel_stride, int64_t stride) {
      Dims sizes(from.sizes());
      Dims strides(tensor.strides());
      strides[4] = channel_stride;
      sizes.push_back(repeats);
      strides.push_back(stride);
      return strided_view(tensor, sizes, strides);
    };
    copy_elements(with_repeats(narrowed(staged, 3, before, from.sizes()[3]), repeats, 1),
                  with_repeats(from, from.strides()[4], 0));
    return staged;
  }

 private:
  const ConvolutionPlan& plan_;
  ScalarType dtype_;
  /// Of a copy of the whole input.
  Dims sizes_;
  bool copies_;
  bool merges_taps_ = false;
};

/// Only the matrix engine widens 16-bit filters in registers.
Tensor filters_for(const Context& context, const ConvolutionPlan& plan, bool may_be_narrow) {
  const ScalarType dtype = compute_dtype(plan.out.dtype());
  const Tensor& packed = context.packed();
  if (!packed.defined()) return pack_for_call(context, plan.filters, dtype);
  if (may_be_narrow || packed.dtype() == dtype) return packed;
  Tensor widened = context.temporary(packed.sizes(), dtype);
  copy_elements(widened, packed);
  return widened;
}

/// Whether the pixels of each channel of an image lie one after another.
bool has_dense_planes(const Tensor& volumes) {
  return narrowed(narrowed(volumes, 0, 0, 1), 4, 0, 1).is_contiguous();
}

/// The result of a convolution that has no inputs.
void fill_with_shifts(const Context& context, const Tensor& out, const std::byte* shifts) {
  if (shifts == nullptr) return fill_elements(out, 0);
  const Tensor row = context.temporary({out.sizes()[4]}, compute_dtype(out.dtype()));
  std::memcpy(row.data_ptr(), shifts, row.numel() * item_size(row.dtype()));
  copy_elements(out, row);
}

/// Returns whether it ran the epilogue. Its buffers must be off the stack before the next of a
/// merged group starts.
[[gnu::noinline]] bool convolve_images(const Context& context, const ConvolutionPlan& plan) {
  const ScalarType dtype = compute_dtype(plan.out.dtype());
  const ConvolutionLoop& loop = loop_for(dtype);
  ScratchMatrix term_rows(context);
  const ScaleAndShift terms = channel_terms(plan, loop, term_rows);
  if (plan.inputs() == 0) {
    fill_with_shifts(context, plan.out, terms.shifts);
    return false;
  }

  const bool by_winograd = suits_winograd(plan);
  const bool depthwise = is_depthwise(plan.filters);
  const Tensor filters = filters_for(context, plan, !by_winograd && !depthwise);
  const InputStaging staging(plan, by_winograd);
  const IntList sizes = plan.out.sizes();
  const int64_t channels = sizes[4];
  const int64_t inputs = plan.inputs() * (staging.merges_taps() ? plan.kernel(2) : 1);
  ScratchMatrix zero_row(context);
  const Matrix zeros = zero_row.matrix(1, depthwise ? channels : inputs, dtype);
  std::memset(zeros.data, 0, zeros.row_stride * item_size(dtype));
  Windows windows{{},
                  {sizes[1], sizes[2], sizes[3]},
                  {plan.kernel(0), plan.kernel(1), plan.kernel(2)},
                  plan.axes,
                  zeros.data,
                  &loop};
  if (staging.merges_taps()) {
    windows.kernel[2] = 1;
    windows.axes[2].padding = 0;
  }

  const int64_t area = plan.positions() / sizes[0];
  const bool is_dense = plan.out.dtype() == dtype && plan.out.is_contiguous();
  // The matrix engine can transpose each block of an image while that is in the cache. A
  // result that fits in the L2 cache is there anyway.
  const bool by_blocks = !is_dense && !by_winograd && !depthwise && windows.taps() <= kChunkDepth &&
                         area * channels > l2_cache_bytes() / item_size(dtype) &&
                         has_dense_planes(plan.out);
  const bool is_direct = is_dense || by_blocks;
  const Epilogue* epilogue = context.fused() != nullptr ? context.fused()->epilogue.get() : nullptr;
  if (!is_dense || (epilogue != nullptr && epilogue->width() != channels)) epilogue = nullptr;
  const int64_t staged = staging.elements_per_image() + (is_direct ? 0 : area * channels);
  const int64_t most = by_blocks    ? 1
                       : staged > 0 ? std::max<int64_t>(kStagedElements / staged, 1)
                                    : sizes[0];
  const int64_t step = ceil_div(sizes[0], ceil_div(sizes[0], most));
  for (int64_t first = 0; first < sizes[0]; first += step) {
    const Tensor part = narrowed(plan.out, 0, first, std::min(step, sizes[0] - first));
    const Tensor out = is_direct ? part : context.temporary(part.sizes(), dtype);
    DenseConvolution dense{.windows = windows,
                           .groups = depthwise ? channels : plan.groups(),
                           .inputs = inputs,
                           .outputs = depthwise ? 1 : plan.outputs(),
                           .filters = filters,
                           .terms = terms,
                           .out = by_blocks
                                      ? Matrix{out.data_ptr(), out.dtype(), 1, out.strides()[4]}
                                      : Matrix{out.data_ptr(), dtype, channels, 1},
                           .positions = part.sizes()[0] * area,
                           .epilogue = epilogue,
                           .first_position = first * area};
    dense.windows.input = staging.images(context, first, part.sizes()[0]);
    (by_winograd ? convolve_by_winograd
     : depthwise ? convolve_depthwise
                 : convolve_directly)(context, dense);
    if (!is_direct) copy_elements(part, out);
  }
  return epilogue != nullptr;
}

}  // namespace

void run_convolution(const Context& context, const ConvolutionPlan& plan) {
  finish_product(context, plan.out, convolve_images(context, plan));
}

}  // namespace oploom::cpu
