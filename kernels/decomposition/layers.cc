// The layers of nn.functional whose arguments differ from those of ATen's ops.

#include <algorithm>

#include "generated/decomposition_kernels.h"
#include "kernels/decomposition/checks.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

/// Its position among the choices.
int64_t choice_of(std::string_view given, std::array<const char*, 3> choices, const char* name) {
  const int64_t position = std::ranges::find(choices, given) - choices.begin();
  if (position < 3) return position;
  fail<ValueError>("expected {} to be '{}', '{}' or '{}', but got '{}'", name, choices[0],
                   choices[1], choices[2], given);
}

/// Scales down those of the rows at `indices` whose norm is over the limit.
void limit_norms(const Tensor& weight, const Tensor& indices, double max_norm, double norm_type) {
  Tensor table = weight.detach();
  const Tensor used = std::get<0>(_unique2(indices)).to(kInt64);
  const Tensor rows = widened(table.index_select(0, used));
  const Tensor norms = linalg_vector_norm(rows, norm_type, {1}, true);
  const Tensor scaled = rows.mul(norms.add(1e-7).reciprocal_().mul_(max_norm));
  table.index_copy_(0, used, oploom::where(norms.gt(max_norm), scaled, rows).to(table.dtype()));
}

}  // namespace

Tensor decomposition::functional_logsigmoid(const Tensor& input) {
  // Past this threshold, the result is the input even in float64.
  return softplus(input, -1, 40);
}

Tensor decomposition::functional_embedding(const Tensor& input, const Tensor& weight,
                                           std::optional<int64_t> padding_idx,
                                           std::optional<double> max_norm, double norm_type,
                                           bool scale_grad_by_freq, bool sparse) {
  check_rank(weight, 2, "weight");
  const int64_t rows = weight.size(0);
  if (padding_idx && (*padding_idx < -rows || *padding_idx >= rows)) {
    fail<IndexError>("expected padding_idx in [{}, {}), but got {}", -rows, rows, *padding_idx);
  }
  if (max_norm) limit_norms(weight, input, *max_norm, norm_type);
  const int64_t padding = padding_idx ? (*padding_idx + rows) % rows : -1;
  return embedding(weight, input, padding, scale_grad_by_freq, sparse);
}

Tensor decomposition::functional_batch_norm(const Tensor& input,
                                            const std::optional<Tensor>& running_mean,
                                            const std::optional<Tensor>& running_var,
                                            const std::optional<Tensor>& weight,
                                            const std::optional<Tensor>& bias, bool training,
                                            double momentum, double eps) {
  if (training && input.dim() > 1 && input.numel() == input.size(1) && input.numel() > 0) {
    fail<ValueError>("training needs several values for a channel, but got shape {}",
                     input.sizes());
  }
  return batch_norm(input, weight, bias, running_mean, running_var, training, momentum, eps, false);
}

Tensor decomposition::functional_instance_norm(const Tensor& input,
                                               const std::optional<Tensor>& running_mean,
                                               const std::optional<Tensor>& running_var,
                                               const std::optional<Tensor>& weight,
                                               const std::optional<Tensor>& bias,
                                               bool use_input_stats, double momentum, double eps) {
  if (use_input_stats && input.dim() > 1 && input.numel() > 0 &&
      input.numel() == input.size(0) * input.size(1)) {
    fail<ValueError>("expected several values for a channel, but got shape {}", input.sizes());
  }
  return instance_norm(input, weight, bias, running_mean, running_var, use_input_stats, momentum,
                       eps, false);
}

Tensor decomposition::functional_unfold(const Tensor& input, IntList kernel_size, IntList dilation,
                                        IntList padding, IntList stride) {
  return im2col(input, kernel_size, dilation, padding, stride);
}

Tensor decomposition::functional_fold(const Tensor& input, IntList output_size, IntList kernel_size,
                                      IntList dilation, IntList padding, IntList stride) {
  return col2im(input, output_size, kernel_size, dilation, padding, stride);
}

Tensor decomposition::functional_grid_sample(const Tensor& input, const Tensor& grid,
                                             std::string_view mode, std::string_view padding_mode,
                                             std::optional<bool> align_corners) {
  return grid_sampler(input, grid, choice_of(mode, {"bilinear", "nearest", "bicubic"}, "mode"),
                      choice_of(padding_mode, {"zeros", "border", "reflection"}, "padding_mode"),
                      align_corners.value_or(false));
}

}  // namespace oploom
