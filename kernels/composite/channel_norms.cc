// Batch, instance and group norm: `var_mean` over some dims, and then one pointwise pass. Their
// gradients are two sums for each channel, and then a pointwise pass.

#include "generated/composite_kernels.h"
#include "kernels/composite/fresh.h"
#include "kernels/composite/widening.h"
#include "oploom/ops.h"

namespace oploom {
namespace {

using Parameter = std::optional<Tensor>;

/// In float32 or float64, with size 1 in the dims that they summarise.
struct Statistics {
  Tensor mean;
  Tensor variance;
};

/// The view of a vector that broadcasts along dim 1 of a tensor of that rank.
Tensor along_channels(const Tensor& vector, int64_t rank) {
  Dims sizes(rank, 1);
  Dims strides(rank, 0);
  sizes[1] = vector.size(0);
  strides[1] = vector.stride(0);
  return strided_view(vector, sizes, strides);
}

/// The dims from 2 on, and perhaps the batch.
Dims summarised_dims(const Tensor& input, bool spans_batch) {
  Dims dims(spans_batch ? 1 : 0, 0);
  for (int64_t d = 2; d < input.dim(); ++d) dims.push_back(d);
  return dims;
}

Statistics statistics_of(const Context& context, const Tensor& input, bool spans_batch) {
  const Dims dims = summarised_dims(input, spans_batch);
  const Tensor wide = widened(context, input);
  if (dims.empty()) {
    Tensor zeros = context.temporary(input.sizes(), wide.dtype());
    if (zeros.numel() > 0) fill_elements(zeros, 0);
    return {wide, zeros};
  }
  Statistics statistics;
  var_mean_out(statistics.variance, statistics.mean, wide, dims, 0, true);
  return statistics;
}

Statistics given_statistics(const Context& context, const Tensor& mean, const Tensor& variance,
                            int64_t rank) {
  return {along_channels(mean, rank), along_channels(widened(context, variance), rank)};
}

Tensor one(const Context& context, ScalarType dtype) {
  Tensor number = context.temporary({}, dtype);
  fill_elements(number, 1);
  return number;
}

void normalise(const Context& context, const Tensor& input, const Statistics& statistics,
               const Parameter& weight, const Parameter& bias, double eps, Tensor& out) {
  if (out.numel() == 0) return;
  const int64_t rank = input.dim();
  Tensor scale;
  _norm_scale_out(
      scale, statistics.variance,
      weight ? along_channels(*weight, rank) : one(context, statistics.variance.dtype()), eps);
  _shift_and_scale_out(out, input, statistics.mean, scale,
                       bias ? Parameter(along_channels(*bias, rank)) : std::nullopt);
}

/// Writes the mean, and the inverse of the standard deviation.
void save_statistics(const Context& context, const Statistics& statistics, double eps,
                     const Tensor& mean, const Tensor& inverse_deviation) {
  if (mean.numel() == 0) return;
  copy_elements(reshaped(mean, statistics.mean.sizes()), statistics.mean);
  Tensor target = reshaped(inverse_deviation, statistics.variance.sizes());
  _norm_scale_out(target, statistics.variance, one(context, statistics.variance.dtype()), eps);
}

/// Moves a running statistic towards the mean of the rows of `fresh`, times `factor`.
void update(const Context& context, const Tensor& running, const Tensor& fresh, double factor,
            double momentum) {
  Tensor target = context.temporary(fresh.sizes(), fresh.dtype());
  mul_out(target, fresh, factor);
  Tensor row;
  mean_out(row, reshaped(target, {fresh.size(0), fresh.size(1)}), {0});
  Tensor updated = running;
  lerp_out(updated, widened(context, running), row, momentum);
}

struct BatchNorm {
  const Parameter& weight;
  const Parameter& bias;
  const Tensor* running_mean;
  const Tensor* running_var;
  bool training;
  double momentum;
  double eps;
  bool spans_batch = true;
};

Statistics run_batch_norm(const Context& context, const Tensor& input, const BatchNorm& norm,
                          Tensor& out) {
  Statistics statistics =
      norm.training ? statistics_of(context, input, norm.spans_batch)
                    : given_statistics(context, *norm.running_mean, *norm.running_var, input.dim());
  normalise(context, input, statistics, norm.weight, norm.bias, norm.eps, out);
  if (norm.training && norm.running_mean != nullptr && input.numel() > 0) {
    const auto count =
        static_cast<double>(input.numel()) / static_cast<double>(statistics.mean.numel());
    update(context, *norm.running_mean, statistics.mean, 1, norm.momentum);
    update(context, *norm.running_var, statistics.variance, count / (count - 1), norm.momentum);
  }
  return statistics;
}

/// The view with dim 1 as two: the groups, and the channels of each.
Tensor in_groups(const Tensor& tensor, int64_t groups) {
  Dims sizes(tensor.sizes());
  Dims strides(tensor.strides());
  sizes[1] /= groups;
  strides.insert(1, sizes[1] * strides[1]);
  sizes.insert(1, groups);
  return strided_view(tensor, sizes, strides);
}

/// A statistic of each group of `input`, repeated for the group's channels.
Tensor for_each_channel(const Context& context, const Tensor& statistic, const Tensor& input) {
  Dims sizes(input.dim(), 1);
  sizes[0] = input.size(0);
  sizes[1] = input.size(1);
  Tensor repeated = context.temporary(sizes, statistic.dtype());
  copy_elements(in_groups(repeated, statistic.size(1)), statistic);
  return repeated;
}

Statistics for_each_channel(const Context& context, const Statistics& of_groups,
                            const Tensor& input) {
  return {for_each_channel(context, of_groups.mean, input),
          for_each_channel(context, of_groups.variance, input)};
}

Statistics run_group_norm(const Context& context, const Tensor& input, int64_t groups,
                          const Parameter& weight, const Parameter& bias, double eps, Tensor& out) {
  Statistics statistics = statistics_of(context, in_groups(input, groups), false);
  if (out.numel() == 0) return statistics;
  normalise(context, input, for_each_channel(context, statistics, input), weight, bias, eps, out);
  return statistics;
}

Tensor channel_sums(const Tensor& tensor, bool spans_batch) {
  const Dims dims = summarised_dims(tensor, spans_batch);
  return dims.empty() ? clone_out(Fresh(), tensor) : sum_out(Fresh(), tensor, dims, true);
}

/// From sums for each channel, the mean over the elements that share their statistics.
Tensor mean_of_shared(const Context& context, const Tensor& sums, const Tensor& input,
                      int64_t groups) {
  Tensor means = div_out(Fresh(), sums, input.numel() / sums.numel());
  if (groups == 0) return means;
  return for_each_channel(context, mean_out(Fresh(), in_groups(means, groups), {2}, true), input);
}

}  // namespace

void composite::batch_norm(const Context& context, const Tensor& input, const Parameter& weight,
                           const Parameter& bias, const Parameter& running_mean,
                           const Parameter& running_var, bool training, double momentum, double eps,
                           bool /*cudnn_enabled*/, Tensor& out) {
  run_batch_norm(
      context, input,
      {weight, bias, address_of(running_mean), address_of(running_var), training, momentum, eps},
      out);
}

void composite::instance_norm(const Context& context, const Tensor& input, const Parameter& weight,
                              const Parameter& bias, const Parameter& running_mean,
                              const Parameter& running_var, bool use_input_stats, double momentum,
                              double eps, bool /*cudnn_enabled*/, Tensor& out) {
  run_batch_norm(context, input,
                 {weight, bias, address_of(running_mean), address_of(running_var), use_input_stats,
                  momentum, eps, /*spans_batch=*/false},
                 out);
}

void composite::native_batch_norm(const Context& context, const Tensor& input,
                                  const Parameter& weight, const Parameter& bias,
                                  const Tensor& running_mean, const Tensor& running_var,
                                  bool training, double momentum, double eps, Tensor& out0,
                                  Tensor& out1, Tensor& out2) {
  const BatchNorm norm{weight, bias, &running_mean, &running_var, training, momentum, eps};
  save_statistics(context, run_batch_norm(context, input, norm, out0), eps, out1, out2);
}

void composite::native_batch_norm(const Context& context, const Tensor& input,
                                  const Parameter& weight, const Parameter& bias, bool training,
                                  double momentum, double eps, Tensor& out0, Tensor& out1,
                                  Tensor& out2) {
  const BatchNorm norm{weight, bias, nullptr, nullptr, training, momentum, eps};
  save_statistics(context, run_batch_norm(context, input, norm, out0), eps, out1, out2);
}

void composite::native_batch_norm(const Context& context, const Tensor& input,
                                  const Parameter& weight, const Parameter& bias,
                                  const Tensor& running_mean, const Tensor& running_var,
                                  double momentum, double eps, Tensor& out0, Tensor& /*out1*/,
                                  Tensor& /*out2*/) {
  run_batch_norm(context, input, {weight, bias, &running_mean, &running_var, false, momentum, eps},
                 out0);
}

void composite::group_norm(const Context& context, const Tensor& input, int64_t num_groups,
                           const Parameter& weight, const Parameter& bias, double eps,
                           bool /*cudnn_enabled*/, Tensor& out) {
  run_group_norm(context, input, num_groups, weight, bias, eps, out);
}

void composite::native_group_norm(const Context& context, const Tensor& input,
                                  const Parameter& weight, const Parameter& bias, int64_t /*N*/,
                                  int64_t /*C*/, int64_t /*HxW*/, int64_t group, double eps,
                                  Tensor& out0, Tensor& out1, Tensor& out2) {
  save_statistics(context, run_group_norm(context, input, group, weight, bias, eps, out0), eps,
                  out1, out2);
}

void composite::batch_norm_training(const Context& context, const Tensor& input,
                                    const Parameter& weight, const Parameter& bias, double eps,
                                    Tensor& output, Tensor& mean, Tensor& variance) {
  const Statistics statistics =
      run_batch_norm(context, input, {weight, bias, nullptr, nullptr, true, 0, eps}, output);
  copy_elements(along_channels(mean, input.dim()), statistics.mean);
  copy_elements(along_channels(variance, input.dim()), statistics.variance);
}

void composite::channel_norm_backward(const Context& context, const Tensor& grad_output,
                                      const Tensor& input, const Parameter& weight,
                                      const Parameter& mean, const Parameter& variance,
                                      int64_t groups, bool fixed, double eps, Tensor& out0,
                                      Tensor& out1, Tensor& out2) {
  if (input.numel() == 0) {
    fill_elements(out1, 0);
    return fill_elements(out2, 0);
  }
  const int64_t rank = input.dim();
  const Tensor x = widened(context, input);
  const Tensor gradient = widened(context, grad_output);
  const Statistics statistics =
      mean ? given_statistics(context, *mean, *variance, rank)
      : groups == 0
          ? statistics_of(context, x, true)
          : for_each_channel(context, statistics_of(context, in_groups(x, groups), false), x);
  const Tensor inverse =
      _norm_scale_out(Fresh(), statistics.variance, one(context, x.dtype()), eps);
  const Tensor scale = weight ? mul_out(Fresh(), inverse, along_channels(*weight, rank)) : inverse;

  Tensor work = out0.dtype() == x.dtype() ? out0 : context.temporary(x.sizes(), x.dtype());
  const Tensor sums = channel_sums(gradient, groups == 0);
  const Tensor moments = mul_out(
      Fresh(), channel_sums(_shift_and_scale_out(work, x, statistics.mean, gradient), groups == 0),
      inverse);
  sum_out(out1, moments.flatten(1), {0});
  sum_out(out2, sums.flatten(1), {0});
  if (fixed) {
    mul_out(out0, gradient, scale);
    return;
  }
  Tensor slope = mean_of_shared(context, mul_out(Fresh(), moments, scale), x, groups);
  Tensor shift = mean_of_shared(context, mul_out(Fresh(), sums, scale), x, groups);
  _shift_and_scale_out(work, x, statistics.mean, neg_(mul_(slope, inverse)), neg_(shift));
  addcmul_out(out0, work, gradient, scale);
}

void composite::prelu(const Context& /*context*/, const Tensor& self, const Tensor& weight,
                      Tensor& out) {
  _prelu_kernel_out(
      out, self,
      weight.numel() == 1 ? strided_view(weight, {}, {}) : along_channels(weight, self.dim()));
}

}  // namespace oploom
