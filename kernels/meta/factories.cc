// Shape rules of the ops that make a tensor from numbers.

#include <algorithm>
#include <cmath>

#include "core/element.h"
#include "core/shape.h"
#include "generated/shape_rules.h"
#include "kernels/math/integer_bounds.h"
#include "kernels/meta/fill_value.h"

namespace oploom {
namespace {

[[noreturn]] void fail_range(const char* expected, Scalar start, Scalar end, Scalar step) {
  fail<ValueError>("expected {}, but start is {}, end is {} and step is {}", expected, start, end,
                   step);
}

/// Exact, even where `end - start` does not fit in int64.
int64_t integer_length(int64_t start, int64_t end, int64_t step) {
  if (step == 0) fail_range("a step other than 0", start, end, step);
  if (step > 0 ? end < start : end > start) fail_range("a step towards end", start, end, step);
  const auto distance = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(a > b ? a : b) - static_cast<uint64_t>(a > b ? b : a);
  };
  if (start == end) return 0;
  const uint64_t steps = (distance(start, end) - 1) / distance(step, 0);
  if (steps >= INT64_MAX) fail_range("a length that int64 holds", start, end, step);
  return static_cast<int64_t>(steps) + 1;
}

int64_t real_length(double start, double end, double step) {
  if (!std::isfinite(start) || !std::isfinite(end)) fail_range("finite bounds", start, end, step);
  if (step == 0 || !std::isfinite(step)) fail_range("a finite step other than 0", start, end, step);
  if (step > 0 ? end < start : end > start) fail_range("a step towards end", start, end, step);
  const double length = std::ceil((end - start) / step);
  if (!(length < 0x1p63)) fail_range("a length that int64 holds", start, end, step);
  return static_cast<int64_t>(length);
}

/// As in PyTorch and NumPy, fractions count towards the length even where the result drops them.
int64_t mixed_length(Scalar start, Scalar end, Scalar step, ScalarType dtype) {
  const int64_t length = real_length(start.float64(), end.float64(), step.float64());
  if (is_floating(dtype)) return length;
  check_in_range(start, kInt64, "start");
  check_in_range(end, kInt64, "end");
  check_in_range(step, kInt64, "step");
  return length;
}

void check_count(int64_t count, const char* argument) {
  if (count < 0) fail<ValueError>("expected {} to be 0 or more, but got {}", argument, count);
}

/// Unlike in_range(), this does not let a bool stand for any number.
bool holds_integer(ScalarType dtype, int64_t value) {
  return dtype == kBool ? value == 0 || value == 1 : in_range(value, dtype);
}

}  // namespace

TensorSpec meta::sized(IntList size, std::optional<ScalarType> dtype,
                       std::optional<Device> /*device*/) {
  checked_numel(size);
  return {size, dtype.value_or(kFloat32)};
}

TensorSpec meta::full(IntList size, Scalar fill_value, std::optional<ScalarType> dtype,
                      std::optional<Device> device) {
  const ScalarType result =
      dtype.value_or(fill_value.is_floating() ? kFloat32 : fill_value.dtype());
  check_fill_value(fill_value, result, "fill_value");
  return sized(size, result, device);
}

TensorSpec meta::empty_strided(IntList size, IntList stride, std::optional<ScalarType> dtype,
                               std::optional<Device> device) {
  TensorSpec spec = sized(size, dtype, device);
  if (stride.size() != size.size() ||
      std::ranges::any_of(stride, [](int64_t step) { return step < 0; })) {
    fail<ValueError>("expected a stride of 0 or more for each of the sizes {}, but got {}", size,
                     stride);
  }
  spec.strides = stride.data();
  spec.span = checked_numel(size) > 0 ? extent_of(size, stride).high + 1 : 0;
  return spec;
}

TensorSpec meta::sized_like(const Tensor& self, std::optional<ScalarType> dtype,
                            std::optional<Device> /*device*/) {
  TensorSpec spec(self.sizes(), dtype.value_or(self.dtype()));
  spec.like = &self;
  return spec;
}

TensorSpec meta::full_like(const Tensor& self, Scalar fill_value, std::optional<ScalarType> dtype,
                           std::optional<Device> device) {
  check_fill_value(fill_value, dtype.value_or(self.dtype()), "fill_value");
  return sized_like(self, dtype, device);
}

TensorSpec meta::random_like(const Tensor& self, std::optional<ScalarType> dtype,
                             std::optional<Device> device) {
  const ScalarType result = dtype.value_or(self.dtype());
  if (!is_floating(result)) fail<TypeError>("expected a floating dtype, but got {}", result);
  return sized(self.sizes(), result, device);
}

TensorSpec meta::scalar_tensor(Scalar s, std::optional<ScalarType> dtype,
                               std::optional<Device> device) {
  TensorSpec spec = sized({}, dtype, device);
  check_fill_value(s, spec.dtype, "s");
  return spec;
}

TensorSpec meta::eye(int64_t n, std::optional<ScalarType> dtype, std::optional<Device> device) {
  return eye(n, n, dtype, device);
}

TensorSpec meta::eye(int64_t n, int64_t m, std::optional<ScalarType> dtype,
                     std::optional<Device> device) {
  check_count(n, "n");
  check_count(m, "m");
  return sized({n, m}, dtype, device);
}

TensorSpec meta::arange(Scalar end, std::optional<ScalarType> dtype, std::optional<Device> device) {
  return arange(0, end, 1, dtype, device);
}

TensorSpec meta::arange(Scalar start, Scalar end, std::optional<ScalarType> dtype,
                        std::optional<Device> device) {
  return arange(start, end, 1, dtype, device);
}

TensorSpec meta::arange(Scalar start, Scalar end, Scalar step, std::optional<ScalarType> dtype,
                        std::optional<Device> device) {
  const bool floating = start.is_floating() || end.is_floating() || step.is_floating();
  const ScalarType result = dtype.value_or(floating ? kFloat32 : kInt64);
  const int64_t length = floating ? mixed_length(start, end, step, result)
                                  : integer_length(start.int64(), end.int64(), step.int64());
  return sized(length, result, device);
}

TensorSpec meta::linspace(Scalar start, Scalar end, int64_t steps, std::optional<ScalarType> dtype,
                          std::optional<Device> device) {
  check_count(steps, "steps");
  TensorSpec spec = sized(steps, dtype, device);
  check_in_range(start, spec.dtype, "start");
  check_in_range(end, spec.dtype, "end");
  return spec;
}

TensorSpec meta::randint(int64_t high, IntList size, std::optional<ScalarType> dtype,
                         std::optional<Device> device) {
  return randint(0, high, size, dtype, device);
}

TensorSpec meta::randint(int64_t low, int64_t high, IntList size, std::optional<ScalarType> dtype,
                         std::optional<Device> device) {
  const ScalarType result = dtype.value_or(kInt64);
  if (low >= high) fail<ValueError>("expected low below high, but got {} and {}", low, high);
  if (!holds_integer(result, low) || !holds_integer(result, high - 1)) {
    fail<ValueError>("expected low and high - 1 to fit in {}, but got {} and {}", result, low,
                     high - 1);
  }
  if (math::round_down(high - 1, result) < low) {
    fail<ValueError>("{} has no number from low, {}, up to high, {}", result, low, high);
  }
  return sized(size, result, device);
}

TensorSpec meta::randperm(int64_t n, std::optional<ScalarType> dtype,
                          std::optional<Device> device) {
  const ScalarType result = dtype.value_or(kInt64);
  check_count(n, "n");
  const bool rounds = is_floating(result) && n - 1 > int64_t{1} << math::digits_of(result);
  if (n > 0 && (rounds || !in_range(n - 1, result))) {
    fail<ValueError>("expected {} to hold every integer below n, but n is {}", result, n);
  }
  return sized(n, result, device);
}

}  // namespace oploom
