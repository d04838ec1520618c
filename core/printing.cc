#include <algorithm>
#include <cmath>
#include <ostream>

#include "core/element.h"
#include "core/fail.h"
#include "core/tensor_layout.h"

namespace oploom {
namespace {

constexpr int64_t kSummariseAbove = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 80;
constexpr std::string_view kPrefix = "tensor(";

class Printer {
 public:
  explicit Printer(const Tensor& tensor)
      : tensor_(tensor), summarise_(tensor.numel() > kSummariseAbove) {
    collect(0, 0);
    choose_format();
  }

  std::string print() {
    next_ = 0;
    return nested(0);
  }

 private:
  /// The positions shown along a dim; -1 stands for the ellipsis.
  std::vector<int64_t> shown(int64_t dim) const {
    const int64_t size = tensor_.sizes()[dim];
    std::vector<int64_t> positions;
    for (int64_t i = 0; i < size; ++i) {
      if (summarise_ && i == kEdgeItems && size > 2 * kEdgeItems) {
        positions.push_back(-1);
        i = size - kEdgeItems;
      }
      positions.push_back(i);
    }
    return positions;
  }

  void collect(int64_t dim, int64_t offset) {
    if (dim == tensor_.dim())
      return values_.push_back(strided_view(tensor_, {}, {}, offset).item());
    for (const int64_t i : shown(dim)) {
      if (i >= 0) collect(dim + 1, offset + i * tensor_.strides()[dim]);
    }
  }

  void choose_format() {
    double smallest = INFINITY;
    double largest = 0;
    bool whole = true;
    for (const Scalar value : values_) {
      const double magnitude = std::abs(value.float64());
      if (!std::isfinite(magnitude) || magnitude == 0) continue;
      smallest = std::min(smallest, magnitude);
      largest = std::max(largest, magnitude);
      whole &= magnitude == std::floor(magnitude);
    }
    const bool scientific = largest > 1e8 || largest > 1000 * smallest || smallest < 1e-4;
    float_format_ = scientific ? "{:.4e}" : whole ? "{:.0f}." : "{:.4f}";
    for (const Scalar value : values_) width_ = std::max(width_, text_of(value).size());
  }

  std::string text_of(Scalar value) const {
    if (!value.is_floating()) return detail::printable(value);
    const double real = value.float64();
    return std::isnan(real) ? "nan" : format_text(std::isinf(real) ? "{}" : float_format_, real);
  }

  std::string nested(int64_t dim) {
    if (dim == tensor_.dim()) return format_text("{:>{}}", text_of(values_[next_++]), width_);
    const size_t indent = kPrefix.size() + dim + 1;
    const size_t inner_dims = tensor_.dim() - dim - 1;
    const size_t room = indent < kLineWidth ? (kLineWidth - indent + 1) / (width_ + 2) : 0;
    const size_t per_line = inner_dims > 0 ? 1 : std::max<size_t>(room, 1);
    const std::string line_break =
        "," + std::string(std::max<size_t>(inner_dims, 1), '\n') + std::string(indent, ' ');
    std::string text = "[";
    size_t count = 0;
    for (const int64_t i : shown(dim)) {
      if (count > 0) text += count % per_line == 0 ? line_break : ", ";
      text += i >= 0 ? nested(dim + 1) : inner_dims > 0 ? "..." : " ...";
      ++count;
    }
    return text + "]";
  }

  const Tensor& tensor_;
  bool summarise_;
  std::vector<Scalar> values_;
  const char* float_format_ = "";
  size_t width_ = 1;
  size_t next_ = 0;
};

}  // namespace

std::string to_string(const Tensor& tensor) {
  if (!tensor.defined()) return "tensor(undefined)";
  const bool empty = tensor.numel() == 0;
  std::string text = std::string(kPrefix) + (empty ? "[]" : Printer(tensor).print());
  if (empty && tensor.dim() != 1) {
    const std::string bracketed = detail::printable(tensor.sizes());
    text += format_text(", size=({})", bracketed.substr(1, bracketed.size() - 2));
  }
  if (!tensor.device().is_cpu()) text += format_text(", device='{}'", tensor.device());
  const ScalarType dtype = tensor.dtype();
  const bool implied = dtype == kFloat32 || (!empty && (dtype == kInt64 || dtype == kBool));
  if (!implied) text += format_text(", dtype=oploom.{}", dtype);
  return text + ")";
}

std::ostream& operator<<(std::ostream& stream, const Tensor& tensor) {
  return stream << to_string(tensor);
}

std::ostream& operator<<(std::ostream& stream, IntList sizes) {
  return stream << detail::printable(sizes);
}

std::ostream& operator<<(std::ostream& stream, Device device) { return stream << device.str(); }

}  // namespace oploom
