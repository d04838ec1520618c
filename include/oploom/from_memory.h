#pragma once

#include <initializer_list>
#include <type_traits>
#include <vector>

#include "oploom/tensor.h"

namespace oploom {

struct BlobOptions {
  /// In elements; row-major when absent.
  OptionalIntList strides = std::nullopt;
  Device device = kCPU;
  /// Ops refuse to write to the tensor and to its views.
  bool read_only = false;
  /// Called with `owner`, once, when the last view is gone. Not called if from_blob throws.
  void (*release)(void* owner) = nullptr;
  void* owner = nullptr;
};

/// A tensor over the caller's memory, with no copy. `data` is the first element, and must be
/// aligned for the dtype. The memory must stay valid while the tensor or any view of it lives.
OPLOOM_API Tensor from_blob(void* data, IntList sizes, ScalarType dtype,
                            const BlobOptions& options = {});

/// As above, with the dtype of T. A pointer to const gives a read-only tensor.
template <class T>
requires(!std::is_void_v<T>) Tensor from_blob(T* data, IntList sizes, BlobOptions options = {}) {
  using Element = std::remove_const_t<T>;
  options.read_only |= std::is_const_v<T>;
  return from_blob(const_cast<Element*>(data), sizes, dtype_of<Element>(), options);
}

namespace detail {
OPLOOM_API Tensor copy_values(const void* values, size_t count, ScalarType dtype,
                              OptionalIntList sizes);
}

/// A new CPU tensor with a copy of `values`, in row-major order; one-dimensional without `sizes`.
template <class T>
Tensor tensor(std::initializer_list<T> values, OptionalIntList sizes = std::nullopt) {
  return detail::copy_values(values.begin(), values.size(), dtype_of<T>(), sizes);
}

template <class T>
Tensor tensor(const std::vector<T>& values, OptionalIntList sizes = std::nullopt) {
  if constexpr (std::is_same_v<T, bool>) {
    const std::vector<uint8_t> bytes(values.begin(), values.end());
    return detail::copy_values(bytes.data(), bytes.size(), kBool, sizes);
  } else {
    return detail::copy_values(values.data(), values.size(), dtype_of<T>(), sizes);
  }
}

template <class T, size_t Extent>
Tensor tensor(std::span<T, Extent> values, OptionalIntList sizes = std::nullopt) {
  const ScalarType dtype = dtype_of<std::remove_const_t<T>>();
  return detail::copy_values(values.data(), values.size(), dtype, sizes);
}

namespace detail {

template <class T>
using Braces = std::initializer_list<T>;

[[noreturn]] OPLOOM_API void refuse_ragged(size_t expected, size_t length);

template <class T, class Rows>
void flatten_rows(const Rows& rows, size_t depth, Dims& sizes, std::vector<T>& values) {
  if (depth == sizes.size()) sizes.push_back(static_cast<int64_t>(rows.size()));
  if (std::cmp_not_equal(sizes[depth], rows.size())) refuse_ragged(sizes[depth], rows.size());
  for (const auto& row : rows) {
    if constexpr (requires { row.size(); }) {
      flatten_rows(row, depth + 1, sizes, values);
    } else {
      values.push_back(row);
    }
  }
}

template <class T, class Rows>
Tensor from_rows(const Rows& rows) {
  Dims sizes;
  std::vector<T> values;
  flatten_rows(rows, 0, sizes, values);
  return tensor(values, sizes);
}

}  // namespace detail

/// With a dim for each level of braces, as in `tensor({{1, 2}, {3, 4}})`.
template <class T>
Tensor tensor(detail::Braces<detail::Braces<T>> rows) {
  return detail::from_rows<T>(rows);
}
template <class T>
Tensor tensor(detail::Braces<detail::Braces<detail::Braces<T>>> rows) {
  return detail::from_rows<T>(rows);
}
template <class T>
Tensor tensor(detail::Braces<detail::Braces<detail::Braces<detail::Braces<T>>>> rows) {
  return detail::from_rows<T>(rows);
}
template <class T>
Tensor tensor(const std::vector<std::vector<T>>& rows) {
  return detail::from_rows<T>(rows);
}

}  // namespace oploom
