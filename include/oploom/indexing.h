#pragma once

// `x[...]`, with the rules of PyTorch's indexing in Python.

#include <concepts>

#include "oploom/tensor.h"

namespace oploom {

// NOLINTBEGIN(readability-identifier-naming): libtorch's names.
inline constexpr std::nullopt_t None = std::nullopt;
inline constexpr struct EllipsisType {
} Ellipsis;
// NOLINTEND(readability-identifier-naming)

/// Python's `start:stop:step`, so `Slice()` is all of a dim, and `Slice(None, 3)` its first three.
struct Slice {
  explicit Slice(std::optional<int64_t> from = None, std::optional<int64_t> to = None,
                 int64_t by = 1)
      : start(from.value_or(0)), stop(to.value_or(INT64_MAX)), step(by) {}

  int64_t start;
  int64_t stop;
  int64_t step;
};

/// One item between the brackets. It borrows a tensor, so use it only as an argument.
class TensorIndex {
 public:
  enum class Kind : uint8_t { Integer, Range, NewDim, Rest, Array };

  TensorIndex() : TensorIndex(Slice()) {}
  template <std::integral T>
  requires(!std::same_as<T, bool>) TensorIndex(T position)
      : kind_(Kind::Integer), slice_(Scalar(position).int64()) {}
  TensorIndex(Slice slice) : kind_(Kind::Range), slice_(slice) {}
  TensorIndex(std::nullopt_t /*none*/) : kind_(Kind::NewDim) {}
  TensorIndex(EllipsisType /*ellipsis*/) : kind_(Kind::Rest) {}
  /// Positions, or a mask.
  TensorIndex(const Tensor& array) : kind_(Kind::Array), array_(&array) {}

  Kind kind() const { return kind_; }
  int64_t position() const { return slice_.start; }
  const Slice& slice() const { return slice_; }
  const Tensor& array() const { return *array_; }

 private:
  Kind kind_;
  Slice slice_;
  const Tensor* array_ = nullptr;
};

/// What `x[...]` gives: a view, or a copy if an index is a tensor. Either way, `x[...] = y` and
/// `x[...] += y` write to `x`. Store it as a Tensor.
class OPLOOM_API Indexed : public Tensor {
 public:
  Indexed(const Indexed& other) = default;
  ~Indexed() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator)
  /// Broadcasts and casts the value.
  void operator=(const Tensor& value) &&;
  void operator=(const Indexed& value) && { std::move(*this) = static_cast<const Tensor&>(value); }
  void operator=(Scalar value) &&;
  /// As with any Tensor, assigning to a variable writes no element.
  Tensor& operator=(const Tensor& other) &;
  Tensor& operator=(const Indexed& other) & { return *this = static_cast<const Tensor&>(other); }
  // NOLINTEND(misc-unconventional-assign-operator)

  /// Ends `+=` and its like, which have changed only the copy if this is one.
  void write_back(const Tensor& value);

 private:
  friend class Tensor;
  Indexed(const Tensor& base, ArrayRef<TensorIndex> items);

  /// What this is a copy from, if there are `indices_`.
  Tensor source_;
  std::vector<Tensor> indices_;
};

}  // namespace oploom
